package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.volumes.Storage;
import dev.stowage.kubernetes.internal.volumes.StorageObject;
import dev.stowage.kubernetes.internal.volumes.VolumeJudge;
import dev.stowage.kubernetes.internal.volumes.VolumeState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the requirements of waiting pods in step with the cluster's storage. They may lag, since
 * {@link Provisioning} checks each grant against the present state.
 */
final class Volumes {
  private static final Duration TICK = ofMillis(100);

  /** Judging a pod can take a look at every node. */
  private static final int JUDGED_PER_TICK = 64;

  private static final Duration AVOID_FOR = ofSeconds(30);

  final Storage storage = new Storage();

  private final World world;
  private final Timers timers;
  private final boolean known;

  /** New pods, and those whose own claims have changed. */
  private final Set<PodState> urgent = new LinkedHashSet<>();

  private final Set<String> changedClaims = new HashSet<>();
  private final Deque<PodState> stale = new ArrayDeque<>();

  /** For each member of a gang, the nodes on which other members took the volumes first. */
  private final Map<PodState, Set<String>> avoided = new HashMap<>();

  private @Nullable VolumeState state;
  private boolean anyStale;
  private boolean ticking;

  /** Unless the storage is known, pods with volumes are kept back. */
  Volumes(World world, Timers timers, boolean known) {
    this.world = world;
    this.timers = timers;
    this.known = known;
  }

  /** Says whether anything changed. */
  boolean see(Identity id, @Nullable StorageObject object) {
    if (!storage.put(id, object)) {
      return false;
    }
    if (id.kind().equals("PersistentVolumeClaim")) {
      changedClaims.add(id.qualified());
    }
    changed();
    return true;
  }

  void changed() {
    state = null;
    anyStale = true;
  }

  void added(PodState pod) {
    if (pod.ours && pod.node().isEmpty() && !pod.seen.mounts().isEmpty()) {
      urgent.add(pod);
    }
  }

  /** With the plans of the pods that have been granted a node. */
  VolumeState state() {
    if (world.takeVolumeUseChanged()) {
      changed();
    }
    if (state == null) {
      state = new VolumeState(storage, world.nodes.values());
      state.forgetSelectedNodesBut(world.nodes.keySet());
      for (PodState pod : world.withVolumes) {
        if (!pod.seen.node().isEmpty()) {
          state.use(pod.seen.mounts(), pod.seen.node());
        } else if (pod.plan != null) {
          state.assume(pod.plan);
        }
      }
    }
    return state;
  }

  /** Call before pods are booked. */
  void refresh() {
    if (world.takeVolumeUseChanged()) {
      changed();
    }
    if (!changedClaims.isEmpty()) {
      unbound().filter(this::hasAChangedClaim).forEach(urgent::add);
      changedClaims.clear();
    }
    urgent.forEach(this::judge);
    urgent.clear();
    if (!ticking && (anyStale || !stale.isEmpty())) {
      ticking = true;
      timers.after(TICK, () -> ticking = false);
      if (stale.isEmpty()) {
        anyStale = false;
        unbound().forEach(stale::add);
      }
      for (int i = 0; i < JUDGED_PER_TICK && !stale.isEmpty(); i++) {
        judge(stale.remove());
      }
    }
  }

  private Stream<PodState> unbound() {
    return world.withVolumes.stream().filter(pod -> pod.ours && pod.node().isEmpty());
  }

  private boolean hasAChangedClaim(PodState pod) {
    return pod.seen.mounts().stream()
        .anyMatch(
            mount -> mount instanceof Mount.OfClaim claim && changedClaims.contains(claim.name()));
  }

  /** Brings a pod's requirements up to date, if it waits. */
  void judge(PodState pod) {
    if (pod.gone || !pod.node().isEmpty()) {
      return;
    }
    Why obstacle = obstacleTo(pod);
    List<Requirement> rules = new ArrayList<>();
    if (obstacle == null) {
      rules.addAll(judgementOf(pod).requirements());
    }
    if (avoided.containsKey(pod)) {
      rules.add(VolumeJudge.takenByItsGang(requireNonNull(avoided.get(pod))));
    }
    if (!rules.equals(pod.volumeRules) || !Objects.equals(obstacle, pod.volumeObstacle)) {
      pod.volumeRules = rules;
      pod.volumeObstacle = obstacle;
      world.touch(pod);
    }
  }

  VolumeJudge.Judgement judgementOf(PodState pod) {
    return new VolumeJudge(state()).judge(pod.seen.mounts());
  }

  @Nullable Why obstacleTo(PodState pod) {
    if (!known) {
      return new Why(
          Why.UNSUPPORTED,
          "its "
              + pod.seen.mounts().get(0)
              + " needs permissions that the scheduler lacks; its log names them");
    }
    return storage
        .ephemeralClaimNotOf(pod.seen.uid(), pod.seen.mounts())
        .map(
            claim ->
                new Why(Why.VOLUME_BINDING, "its claim " + claim + " has not been made for it yet"))
        .orElse(null);
  }

  /**
   * Has a member of a gang try other nodes for a while, since the scheduler would pick the same.
   */
  void avoid(PodState pod, String node) {
    Set<String> nodes = avoided.computeIfAbsent(pod, unused -> new TreeSet<>());
    nodes.add(node);
    int count = nodes.size();
    timers.after(
        AVOID_FOR,
        () -> {
          if (nodes.size() == count) {
            avoided.remove(pod);
            anyStale = true;
          }
        });
  }
}
