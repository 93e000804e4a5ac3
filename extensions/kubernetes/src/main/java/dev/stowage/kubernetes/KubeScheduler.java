package dev.stowage.kubernetes;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.stowage.core.Cluster;
import dev.stowage.kubernetes.internal.control.Rules;
import dev.stowage.kubernetes.internal.live.Session;
import dev.stowage.kubernetes.internal.live.Setup;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.scheduler.QueueSpec;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Schedules the pods of a Kubernetes cluster whose {@code schedulerName} is its own. Several may
 * run under one name: a Lease lets one lead. It keeps no state outside the API server.
 */
public final class KubeScheduler {
  private final Session session;
  private final AtomicBoolean started = new AtomicBoolean();

  private final Setup setup;
  private final AtomicReference<List<QueueSpec>> queues;

  private KubeScheduler(Setup setup, AtomicReference<List<QueueSpec>> queues) {
    this.setup = setup;
    this.queues = queues;
    session = new Session(setup);
  }

  /** Starts a scheduler for the pods that name it. Its Lease has the same name. */
  public static Builder builder(String schedulerName) {
    return new Builder(schedulerName);
  }

  /**
   * Schedules until {@link #stop}. Once it has begun, it rides out whatever the API server does. It
   * can be called once.
   *
   * @throws KubeException if at the start the kubeconfig is wrong, the API server is out of reach,
   *     a permission is missing, or the address is taken
   * @throws InterruptedException if the thread is interrupted; the Lease is then left to run out
   */
  public void run() throws InterruptedException {
    checkState(!started.getAndSet(true), "a scheduler runs only once");
    session.run();
  }

  /**
   * Replaces the queues. Bound pods stay, even above a new ceiling or if their queue has gone. Any
   * thread may call it.
   *
   * @throws IllegalArgumentException if they are not valid; nothing then changes
   */
  public void reconfigure(List<QueueSpec> others) {
    checkArgument(!others.isEmpty(), "there must be a queue");
    others.forEach(Builder::checkShared);
    check(setup.rules().withQueues(others), setup.clusters());
    queues.set(List.copyOf(others));
  }

  private static void check(Rules rules, Supplier<Cluster.Builder> clusters) {
    rules.scheduler(clusters.get().build(), InstantSource.system(), event -> {});
  }

  /**
   * Makes {@link #run} return, once the requests under way are answered and the Lease is given up.
   * Any thread may call it.
   */
  public void stop() {
    session.stop();
  }

  /** Builds a {@link KubeScheduler}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final String schedulerName;
    private @Nullable Path kubeconfig;
    private String policy = "kubernetes";
    private Supplier<Cluster.Builder> clusters = Cluster::builder;
    private List<QueueSpec> queues = List.of();
    private boolean preemption = true;
    private boolean podGroups;
    private Duration volumeTimeout = ofMinutes(10);
    private boolean dryRun;
    private double requestsPerSecond = 200;
    private @Nullable String leaseNamespace;
    private Duration leaseDuration = ofSeconds(15);
    private @Nullable InetSocketAddress address;
    private Consumer<String> log =
        line -> System.getLogger("dev.stowage.kubernetes").log(System.Logger.Level.INFO, line);

    private Builder(String schedulerName) {
      checkArgument(
          schedulerName.length() <= 63
              && Splitter.on('.')
                  .splitToStream(schedulerName)
                  .allMatch(Identity.DNS_LABEL.asMatchPredicate()),
          "the scheduler's name must be at most 63 lower-case letters, digits, dots and hyphens, not '%s'",
          schedulerName);
      this.schedulerName = schedulerName;
    }

    /** The file whose current context is used. Unless set, the service account of this pod is. */
    public Builder kubeconfig(Path file) {
      kubeconfig = requireNonNull(file, "file");
      return this;
    }

    /** The policy, by name or id; {@code kubernetes} unless set. */
    public Builder policy(String policy) {
      this.policy = requireNonNull(policy, "policy");
      return this;
    }

    /**
     * Gives policies, their settings and a seed. It is asked for a new builder, with no machines,
     * each time the scheduler begins to lead.
     */
    public Builder cluster(Supplier<Cluster.Builder> builders) {
      clusters = requireNonNull(builders, "builders");
      return this;
    }

    /** The queues that pods are shared between. Unless set, there is one for all. */
    public Builder queues(List<QueueSpec> queues) {
      queues.forEach(Builder::checkShared);
      this.queues = List.copyOf(queues);
      return this;
    }

    private static void checkShared(QueueSpec queue) {
      checkArgument(
          !queue.soleTenant(),
          "queue %s cannot be a sole tenant in Kubernetes, where DaemonSets run on every node",
          queue.name());
      queue.children().forEach(Builder::checkShared);
    }

    /** Whether its own pods may be evicted for others; true unless set. */
    public Builder preemption(boolean enabled) {
      preemption = enabled;
      return this;
    }

    /** Whether PodGroup objects declare gangs, so that their pods wait; false unless set. */
    public Builder podGroups(boolean enabled) {
      podGroups = enabled;
      return this;
    }

    /** How long room is kept for a pod whose claims are yet to be bound; 10 minutes unless set. */
    public Builder volumeTimeout(Duration timeout) {
      checkArgument(
          timeout.toSeconds() >= 1 && timeout.toSeconds() <= 86_400,
          "the volume timeout must be from 1 to 86400 seconds");
      volumeTimeout = timeout;
      return this;
    }

    /** Whether it only logs what it would do, with no Lease; false unless set. */
    public Builder dryRun(boolean enabled) {
      dryRun = enabled;
      return this;
    }

    /** The most binds, evictions, conditions and Events together in a second; 200 unless set. */
    public Builder requestsPerSecond(double limit) {
      checkArgument(limit >= 1, "the requests a second must be at least 1, not %s", limit);
      requestsPerSecond = limit;
      return this;
    }

    /**
     * Where the Lease is. Unless set: the context's or this pod's namespace, else {@code default}.
     */
    public Builder leaseNamespace(String namespace) {
      leaseNamespace = Identity.checkNamespace(namespace);
      return this;
    }

    /**
     * How long a standby waits for a silent leader, in whole seconds; 15 unless set. A write may
     * take a third of it. Once one takes longer, writes get 35 seconds and the Lease grows to
     * match.
     */
    public Builder leaseDuration(Duration duration) {
      checkArgument(
          duration.toNanosPart() == 0 && duration.toSeconds() >= 3 && duration.toSeconds() <= 3600,
          "the lease must last from 3 to 3600 whole seconds");
      leaseDuration = duration;
      return this;
    }

    /** Serves {@code /healthz}, {@code /readyz} and {@code /metrics} here. Unless set, nowhere. */
    public Builder listenOn(InetSocketAddress address) {
      checkArgument(!address.isUnresolved(), "there is no host %s", address.getHostString());
      this.address = address;
      return this;
    }

    /** Takes its log, line by line and from several threads, in place of {@link System.Logger}. */
    public Builder log(Consumer<String> lines) {
      log = requireNonNull(lines, "lines");
      return this;
    }

    /** The scheduler. The policy and the queues are checked, and nothing is sent yet. */
    public KubeScheduler build() {
      Rules rules = new Rules(schedulerName, policy, queues, preemption, volumeTimeout);
      check(rules, clusters);
      AtomicReference<List<QueueSpec>> latest = new AtomicReference<>(queues);
      return new KubeScheduler(
          new Setup(
              rules,
              latest::get,
              podGroups,
              clusters,
              kubeconfig,
              dryRun,
              requestsPerSecond,
              leaseNamespace,
              leaseDuration,
              address,
              log),
          latest);
    }
  }
}
