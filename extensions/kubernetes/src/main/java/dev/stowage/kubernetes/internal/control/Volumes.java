package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMillis;

import dev.stowage.core.Machine;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.volumes.Storage;
import dev.stowage.kubernetes.internal.volumes.StorageObject;
import dev.stowage.kubernetes.internal.volumes.VolumeJudge;
import dev.stowage.kubernetes.internal.volumes.VolumeState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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

  final Storage storage = new Storage();

  private final World world;
  private final Timers timers;
  private @Nullable String unseen;

  /** New pods, and those whose own claims have changed. */
  private final Set<PodState> urgent = new LinkedHashSet<>();

  private final Set<String> changedClaims = new HashSet<>();
  private final Deque<PodState> stale = new ArrayDeque<>();

  private @Nullable VolumeState state;
  private boolean anyStale;
  private boolean ticking;

  Volumes(World world, Timers timers) {
    this.world = world;
    this.timers = timers;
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
    List<Requirement> rules =
        obstacle == null
            ? new VolumeJudge(state()).judge(pod.seen.mounts()).requirements()
            : List.of();
    if (!rules.equals(pod.volumeRules) || !Objects.equals(obstacle, pod.volumeObstacle)) {
      pod.volumeRules = rules;
      pod.volumeObstacle = obstacle;
      world.touch(pod);
    }
  }

  /** By the present state. */
  boolean allows(PodState pod, Machine node) {
    return obstacleTo(pod) == null && new VolumeJudge(state()).allows(pod.seen.mounts(), node);
  }

  private @Nullable Why obstacleTo(PodState pod) {
    if (unseen != null) {
      return new Why(Why.UNSUPPORTED, "its " + pod.seen.mounts().get(0) + " " + unseen);
    }
    return storage
        .ephemeralClaimNotOf(pod.seen.uid(), pod.seen.mounts())
        .map(
            claim ->
                new Why(Why.VOLUME_BINDING, "its claim " + claim + " has not been made for it yet"))
        .orElse(null);
  }

  /** With a cause, the storage cannot be seen, and pods with volumes are kept back. */
  void setUnseen(@Nullable String cause) {
    unseen = cause;
    anyStale = true;
  }
}
