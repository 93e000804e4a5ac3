package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.rollout.Rollout;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.volumes.VolumeJudge;
import dev.stowage.kubernetes.internal.volumes.VolumeState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows what happens to a cluster as its {@linkplain Manifests#pending pending} pods are placed
 * in order: the volumes that they take, and the old pods that a rollout deletes. Not thread-safe.
 *
 * <pre>{@code
 * if (tracker.makeWay(pod, "kubernetes").isEmpty()
 *     && cluster.place(tracker.current(pod), "kubernetes").isAccepted()) {
 *   tracker.placed(pod);
 * }
 * }</pre>
 */
public final class PodTracker {
  private static final Caveat ORDER =
      new Caveat(
          "rollout",
          "it depends on which old pods go first, which also follows their readiness and restarts");

  /** Each old pod takes a trial to find out whether the order matters. */
  private static final int MOST_TRIED = 200;

  private final Manifests manifests;
  private final Cluster cluster;
  private final Changes changes;
  private final Multiset<Identity> placed = HashMultiset.create();
  private final Map<String, Container> gone = new HashMap<>();
  private final Map<String, Machine> withVolumes = new LinkedHashMap<>();
  private final Set<String> inDoubt = new HashSet<>();
  private @Nullable VolumeState volumes;

  /**
   * What placing the pending pods can change.
   *
   * @param volumes the state at the start, but for some bound pods
   */
  record Changes(
      Function<Set<String>, VolumeState> volumes,
      Map<String, List<Mount>> mounts,
      Map<String, Turn> turns) {}

  /** A new pod's place in its rollout. */
  record Turn(Rollout rollout, int index) {
    Rollout.Step step() {
      return rollout.steps().get(index);
    }
  }

  PodTracker(Manifests manifests, Cluster cluster, Changes changes) {
    this.manifests = manifests;
    this.cluster = cluster;
    this.changes = changes;
  }

  /**
   * Removes from the cluster the old pods that would go before a pod is placed.
   *
   * @return why it would not be made, if its rollout has stalled
   */
  public Optional<String> makeWay(Request pod, String policy) {
    Turn turn = changes.turns.get(pod.name());
    if (turn == null) {
      return Optional.empty();
    }
    Rollout rollout = turn.rollout;
    int ready = placed.count(rollout.workload());
    if (turn.index - ready >= rollout.mostStuck()) {
      return Optional.of(
          "the rollout of "
              + rollout.workload()
              + " cannot proceed, as earlier pods of it find no node");
    }

    boolean tight = !rollout.pool().isEmpty() && !fits(Plan.builder(), pod, policy);
    remove(turn.step().before());
    if (tight) {
      List<KnownPod> mayGo = rollout.mayGo(ready);
      for (int i = 0; i < mayGo.size(); i++) {
        if (!gone.containsKey(nameOf(mayGo.get(i))) && !fits(Plan.builder(), pod, policy)) {
          remove(mayGo.subList(i, i + 1));
        }
      }
      if (dependsOnOrder(rollout.pool(), pod, policy)) {
        inDoubt.add(pod.name());
      }
    }
    return Optional.empty();
  }

  /**
   * Removes the old pod whose place a StatefulSet's or a DaemonSet's pod takes, even if its rollout
   * has stalled. For a caller that is about to add nodes.
   */
  public void makeWayRegardless(Request pod) {
    Turn turn = changes.turns.get(pod.name());
    if (turn != null && turn.rollout.pool().isEmpty()) {
      remove(turn.step().before());
    }
  }

  private boolean fits(Plan.Builder first, Request pod, String policy) {
    return cluster.trial(first.place(current(pod), policy).build()).outcome().isAccepted();
  }

  /** Whether the answer would differ had another old pod gone in place of the last. */
  private boolean dependsOnOrder(List<KnownPod> pool, Request pod, String policy) {
    Container last =
        Streams.findLast(pool.stream().map(each -> gone.get(nameOf(each))).filter(Objects::nonNull))
            .orElse(null);
    List<String> left = pool.stream().map(PodTracker::nameOf).filter(this::runs).toList();
    if (last == null || left.size() > MOST_TRIED) {
      return last != null;
    }
    boolean fits = fits(Plan.builder(), pod, policy);
    return left.stream()
        .anyMatch(
            other ->
                fits
                    != fits(
                        Plan.builder().stop(other).adopt(last.request(), last.machineId()),
                        pod,
                        policy));
  }

  private static String nameOf(KnownPod pod) {
    return pod.request().name();
  }

  /** A StatefulSet's new pod has the name of the old. */
  private boolean runs(String old) {
    return !gone.containsKey(old) && cluster.container(old).isPresent();
  }

  private void remove(List<KnownPod> old) {
    for (KnownPod pod : old) {
      String name = nameOf(pod);
      if (runs(name)) {
        gone.put(name, cluster.container(name).orElseThrow());
        cluster.commit(Plan.builder().stop(name).remove(name).build()).orThrow();
        volumes = pod.facts().mounts().isEmpty() ? volumes : null;
      }
    }
  }

  private VolumeState volumes() {
    if (volumes == null) {
      VolumeState state = changes.volumes.apply(gone.keySet());
      withVolumes.forEach(
          (pod, machine) -> state.place(requireNonNull(changes.mounts.get(pod)), machine));
      volumes = state;
    }
    return volumes;
  }

  /** A pod with the requirements that its volumes have by now. */
  public Request current(Request pod) {
    List<Mount> own = changes.mounts.get(pod.name());
    if (own == null) {
      return pod;
    }
    return pod.toBuilder()
        .requirements(
            Stream.concat(
                    pod.requirements().stream()
                        .filter(each -> !each.code().startsWith(VolumeJudge.CODE_PREFIX)),
                    new VolumeJudge(volumes()).judge(own).requirements().stream())
                .toList())
        .build();
  }

  /**
   * Takes in that a pod is in the cluster, on a machine that meets its {@link #current}
   * requirements. It is booked there {@linkplain Manifests#onceBound as a bound pod}.
   */
  public void placed(Request pod) {
    String node = cluster.container(pod.name()).orElseThrow().machineId();
    List<Mount> own = changes.mounts.get(pod.name());
    if (own != null) {
      Machine machine = cluster.machine(node).orElseThrow().machine();
      volumes().place(own, machine);
      withVolumes.put(pod.name(), machine);
    }
    Request bound = manifests.onceBound(pod);
    if (!bound.equals(pod)) {
      cluster.adopt(bound, node).orThrow();
    }
    Turn turn = changes.turns.get(pod.name());
    if (turn != null) {
      boolean last = placed.add(turn.rollout.workload(), 1) + 1 == turn.rollout.steps().size();
      remove(last ? turn.rollout.old() : turn.step().after());
    }
  }

  /** Those of {@link Manifests#caveats}, and any that have come up since. */
  public List<Caveat> caveats(String pod) {
    return inDoubt.contains(pod)
        ? Stream.concat(manifests.caveats(pod).stream(), Stream.of(ORDER)).toList()
        : manifests.caveats(pod);
  }
}
