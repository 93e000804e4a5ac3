package dev.stowage.kubernetes;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import dev.stowage.spi.MachineView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A cluster and its waiting pods, as read. Pods are named {@code namespace/name}. Immutable. */
public final class Manifests {
  record Bound(Request request, String node) {}

  private final List<Machine> machines;
  private final List<Bound> bound;
  private final List<Request> pending;
  private final Map<String, Request> onceBound;
  private final List<Daemon> daemons;
  private final Set<String> movable;
  private final Map<String, List<Caveat>> caveats;
  private final Map<String, List<String>> gangs;
  private final PodTracker.Changes changes;
  private final String namespace;
  private final Map<String, String> conditions;
  private final Map<String, String> policySettings;

  Manifests(
      List<Machine> machines,
      List<Bound> bound,
      List<Request> pending,
      Map<String, Request> onceBound,
      List<Daemon> daemons,
      Set<String> movable,
      Map<String, List<Caveat>> caveats,
      Map<String, String> conditions,
      Map<String, List<String>> gangs,
      PodTracker.Changes changes,
      String namespace,
      Map<String, String> policySettings) {
    this.gangs = gangs;
    this.caveats = caveats;
    this.conditions = conditions;
    this.changes = changes;
    this.namespace = namespace;
    this.policySettings = Map.copyOf(policySettings);
    this.movable = movable;
    this.daemons = daemons;
    this.onceBound = onceBound;
    this.machines = List.copyOf(machines);
    this.bound = List.copyOf(bound);
    this.pending = List.copyOf(pending);
  }

  /** The nodes, and any machines that were added. */
  public List<Machine> machines() {
    return machines;
  }

  /**
   * The pods that wait, with those that workloads lack: highest priority first, then in input
   * order. Each has the {@linkplain Request#requirements requirements} that its volumes have if it
   * is the first to be placed. One that is held back, or would not be made, has one that no node
   * meets.
   */
  public List<Request> pending() {
    return pending;
  }

  /**
   * A {@link #pending} pod as others are judged against it once it has a node. kube-scheduler reads
   * a few fields differently then, so adopt this over a pod that has been placed. Any other request
   * is returned as it is.
   */
  public Request onceBound(Request placed) {
    Request form = onceBound.get(placed.name());
    return form == null
        ? placed
        : form.toBuilder().labels(placed.labels()).build().named(placed.name());
  }

  /** What could not be judged of a {@link #pending} pod. Empty if the answer for it is certain. */
  public List<Caveat> caveats(String pod) {
    return caveats.getOrDefault(pod, List.of());
  }

  /** Why a {@link #pending} pod's own scheduler says that it waits, if it has said. */
  public Optional<String> condition(String pod) {
    return Optional.ofNullable(conditions.get(pod));
  }

  /** Why a {@link #pending} pod is not to be scheduled yet, as when it has a scheduling gate. */
  public static Optional<String> heldBack(Request pod) {
    return pod.requirements().stream()
        .filter(each -> each.code().equals(PodFacts.HELD_BACK))
        .map(Requirement::message)
        .findFirst();
  }

  /**
   * The {@link #pending} pods that must start together with one, itself included. Empty if it
   * starts alone.
   */
  public List<String> gangOf(String pod) {
    return gangs.getOrDefault(pod, List.of());
  }

  /** Whether a {@link #pending} pod is made by a rollout, in place of a bound one. */
  public boolean isInRollout(String pod) {
    return changes.turns().containsKey(pod);
  }

  /**
   * The bound pods that a rollout will have deleted when a {@link #pending} pod, as its first,
   * needs room.
   */
  public Set<String> deletedBefore(String pod) {
    return deletedBefore(changes.turns().get(pod));
  }

  static Set<String> deletedBefore(PodTracker.@Nullable Turn turn) {
    return turn == null
        ? Set.of()
        : turn.rollout().deletedBefore(turn.index()).stream()
            .map(old -> old.request().name())
            .collect(toImmutableSet());
  }

  /**
   * For placing the {@link #pending} pods in order, on a cluster that is fresh from {@link
   * #toCluster}.
   */
  public PodTracker track(Cluster cluster) {
    return new PodTracker(this, cluster, changes);
  }

  /** The namespace of the objects that gave none. */
  public String namespace() {
    return namespace;
  }

  /**
   * The settings for the {@code kubernetes} policy that a KubeSchedulerConfiguration in the input
   * amounts to.
   */
  public Map<String, String> policySettings() {
    return policySettings;
  }

  /** Builds a cluster with the {@link #machines} added and the bound pods adopted. */
  public Cluster toCluster(Cluster.Builder builder) {
    Cluster cluster = builder.machines(machines).build();
    bound.forEach(pod -> cluster.adopt(pod.request, pod.node).orThrow());
    return cluster;
  }

  /**
   * A new node of some kind, as the model of a machine type. Its host name is {@link
   * MachineView#ID_KEY}. Where the kind does not say, it has the present nodes' least ephemeral
   * storage and cap on pods, and their operating system and architecture if they agree.
   */
  public Machine newNode(Machine kind) {
    return NewNode.of(kind, machines);
  }

  /** The pods that the DaemonSets would run on a {@linkplain #newNode new node}. */
  public List<Request> daemonsOn(Machine node) {
    return daemons.stream().filter(daemon -> daemon.suits(node)).map(Daemon::request).toList();
  }

  /** Whether a pod belongs to its node: it is a DaemonSet's, or static. */
  public static boolean isDaemon(Request pod) {
    String owner = pod.labels().getOrDefault(Keys.OWNER, "");
    return owner.startsWith("DaemonSet/") || owner.startsWith("Node/");
  }

  /**
   * Whether a bound pod could be made again on another node: a controller other than a Job owns it,
   * it is not being deleted, and all that bears on its place is modelled. False unless read
   * {@linkplain ManifestReader#forMoving for moving}.
   */
  public boolean isMovable(String pod) {
    return movable.contains(pod);
  }

  /**
   * A {@linkplain #newNode new node} with the amounts of its {@linkplain #daemonsOn daemons} taken
   * off.
   *
   * @deprecated It knows nothing of their ports, labels and affinities. Use those two.
   */
  @Deprecated
  public Machine asNewNode(Machine kind) {
    Machine node = newNode(kind);
    return NewNode.without(daemonsOn(node), node);
  }
}
