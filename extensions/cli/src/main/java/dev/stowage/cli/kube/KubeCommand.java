package dev.stowage.cli.kube;

import static com.google.common.base.Preconditions.checkArgument;
import static java.time.Duration.ofSeconds;

import com.google.common.net.HostAndPort;
import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Streams;
import dev.stowage.formats.QueueFile;
import dev.stowage.kubernetes.KubeScheduler;
import dev.stowage.reports.internal.shared.SafeText;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "kube",
    description = "Runs as a scheduler on a Kubernetes cluster, until it is told to stop.",
    footer = {
      "",
      "Example:",
      "  stowage kube --kubeconfig ~/.kube/config --scheduler-name stowage --policy binpack --dry-run"
    })
public final class KubeCommand implements Callable<Integer> {
  private final Streams streams;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description =
          "Its current context is used. Default: the service account of the pod that this runs in.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--scheduler-name",
      paramLabel = "NAME",
      description = "The schedulerName of its pods, and the name of its Lease. Default: stowage.")
  private String schedulerName = "stowage";

  @Option(names = "--policy", paramLabel = "ID|NAME", description = "Default: kubernetes.")
  private String policy = "kubernetes";

  @Mixin private ClusterOptions options = new ClusterOptions();

  @Option(
      names = "--queues",
      paramLabel = "FILE",
      description =
          "Stowage's YAML, or YARN's capacity-scheduler.xml. It is read again when it changes. Default: one queue for all.")
  private @Nullable Path queuesFile;

  @Option(names = "--no-preemption", description = "Never evict a pod.")
  private boolean noPreemption;

  @Option(names = "--pod-groups", description = "Take gangs from PodGroup objects.")
  private boolean podGroups;

  @Option(
      names = "--volume-timeout",
      paramLabel = "SECONDS",
      description = "How long room is kept for a pod whose claims are not bound. Default: 600.")
  private int volumeSeconds = 600;

  @Option(names = "--dry-run", description = "Log what would be done, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--qps",
      paramLabel = "N",
      description = "The most binds, evictions, conditions and Events in a second. Default: 200.")
  private double qps = 200;

  @Option(
      names = "--lease-namespace",
      paramLabel = "NAME",
      description =
          "Where the Lease is. Default: the context's or the pod's namespace, else default.")
  private @Nullable String leaseNamespace;

  @Option(
      names = "--lease-duration",
      paramLabel = "SECONDS",
      description = "How long a standby waits for a silent leader. Default: 15.")
  private int leaseSeconds = 15;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Serve /healthz, /readyz and /metrics here. Default: nowhere.")
  private @Nullable String listen;

  public KubeCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws InterruptedException {
    QueueReloader reloader = queuesFile == null ? null : new QueueReloader(queuesFile, this::log);
    KubeScheduler scheduler = build();
    try (reloader;
        StopSignal signal = new StopSignal(scheduler::stop)) {
      if (reloader != null) {
        reloader.start(scheduler::reconfigure);
      }
      scheduler.run();
      log("stopped");
      signal.endedCleanly();
    }
    return ExitStatus.DONE;
  }

  private KubeScheduler build() {
    KubeScheduler.Builder builder =
        KubeScheduler.builder(schedulerName)
            .preemption(!noPreemption)
            .podGroups(podGroups)
            .volumeTimeout(ofSeconds(volumeSeconds))
            .dryRun(dryRun)
            .requestsPerSecond(qps)
            .leaseDuration(ofSeconds(leaseSeconds))
            .log(this::log);
    options
        .builders(options.policies(streams), List.of(policy))
        .forEach((choice, clusters) -> builder.policy(choice).cluster(clusters));
    if (kubeconfig != null) {
      builder.kubeconfig(kubeconfig);
    }
    if (queuesFile != null) {
      builder.queues(QueueFile.read(queuesFile, streams::warn));
    }
    if (leaseNamespace != null) {
      builder.leaseNamespace(leaseNamespace);
    }
    if (listen != null) {
      checkArgument(
          listen.matches(".+:\\d+"),
          "--listen takes a host and a port, as in 127.0.0.1:8080, not '%s'",
          listen);
      HostAndPort address = HostAndPort.fromString(listen);
      checkArgument(address.hasPort(), "--listen needs brackets around an IPv6 address");
      builder.listenOn(new InetSocketAddress(address.getHost(), address.getPort()));
    }
    return builder.build();
  }

  private void log(String line) {
    streams
        .err()
        .println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + SafeText.forTerminal(line));
  }
}
