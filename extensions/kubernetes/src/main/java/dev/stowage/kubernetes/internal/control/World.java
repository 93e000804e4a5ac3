package dev.stowage.kubernetes.internal.control;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.gangs.GangSizes;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes, pods and namespaces as last seen, and which pods are to be booked anew. */
final class World {
  final Map<String, Machine> nodes = new HashMap<>();
  final Map<String, Map<String, String>> namespaces = new HashMap<>();

  /** The pods whose eviction has ever been refused. */
  final Set<PodState> refusedEviction = new HashSet<>();

  final GangSizes gangSizes = new GangSizes();
  final Set<PodState> withVolumes = new LinkedHashSet<>();
  final Set<PodState> waiting = new LinkedHashSet<>();

  /** By node, the pods that other schedulers have nominated for it. */
  final SetMultimap<String, PodState> nominees = LinkedHashMultimap.create();

  private final Map<String, PodState> pods = new LinkedHashMap<>();
  private final SetMultimap<String, PodState> byNode = LinkedHashMultimap.create();
  private final SetMultimap<String, PodState> byGang = LinkedHashMultimap.create();
  private final Set<PodState> changed = new LinkedHashSet<>();
  private final Set<String> changedGangs = new LinkedHashSet<>();

  private final Map<String, Succeeded> succeeded = new HashMap<>();
  private final ListMultimap<String, Succeeded> succeededByGang = ArrayListMultimap.create();
  private final Set<String> changedNominations = new LinkedHashSet<>();
  private final List<PodState> freshlyWaiting = new ArrayList<>();
  private boolean volumeUseChanged;

  @Nullable PodState find(String name) {
    return pods.get(name);
  }

  Collection<PodState> pods() {
    return pods.values();
  }

  /** Those that are bound to a node or were granted it, whether or not the node exists. */
  List<PodState> podsOn(String node) {
    return List.copyOf(byNode.get(node));
  }

  Set<PodState> members(String gang) {
    return byGang.get(gang);
  }

  /** A pod's gang, or the pod alone. */
  List<PodState> gangOf(PodState pod) {
    return List.copyOf(Gangs.nameOf(pod).map(this::members).orElse(Set.of(pod)));
  }

  List<Succeeded> succeededIn(String gang) {
    return succeededByGang.get(gang);
  }

  /** With null the pod has not succeeded, or has gone. */
  void setSucceeded(String name, @Nullable Succeeded now) {
    Succeeded before = now == null ? succeeded.remove(name) : succeeded.put(name, now);
    if (before != null) {
      succeededByGang.remove(before.gang(), before);
      changedGangs.add(before.gang());
    }
    if (now != null) {
      succeededByGang.put(now.gang(), now);
      changedGangs.add(now.gang());
    }
  }

  List<PodState> nomineesBelow(String node, int priority) {
    return nominees.get(node).stream().filter(pod -> pod.seen.priority() < priority).toList();
  }

  void add(PodState pod) {
    pods.put(pod.name, pod);
    if (!pod.seen.mounts().isEmpty()) {
      withVolumes.add(pod);
      volumeUseChanged |= !pod.node().isEmpty();
    }
    index(pod);
  }

  void remove(PodState pod) {
    unindex(pod);
    pods.remove(pod.name);
    changed.remove(pod);
    refusedEviction.remove(pod);
    volumeUseChanged |= withVolumes.remove(pod) && !pod.node().isEmpty();
    pod.gone = true;
  }

  void see(PodState pod, SeenPod seen) {
    unindex(pod);
    if (!seen.node().isEmpty()) {
      volumeUseChanged |=
          withVolumes.contains(pod)
              && pod.seen.node().isEmpty()
              && (pod.plan == null || !seen.node().equals(pod.assumed));
      setAssumed(pod, "");
    }
    pod.seen = seen;
    index(pod);
  }

  /** Grants a node, or with an empty one takes the grant back. */
  void assume(PodState pod, String node) {
    unindex(pod);
    volumeUseChanged |= pod.plan != null;
    setAssumed(pod, node);
    index(pod);
  }

  private static void setAssumed(PodState pod, String node) {
    pod.assumed = node;
    pod.plan = null;
    pod.preparing = null;
  }

  private void index(PodState pod) {
    if (!pod.node().isEmpty()) {
      byNode.put(pod.node(), pod);
    }
    if (pod.isNominee()) {
      nominees.put(pod.node(), pod);
      nodeChanged(pod.node());
    }
    if (pod.waits()) {
      waiting.add(pod);
    }
    Gangs.nameOf(pod).ifPresent(gang -> byGang.put(gang, pod));
    touch(pod);
  }

  private void unindex(PodState pod) {
    byNode.remove(pod.node(), pod);
    nominees.remove(pod.node(), pod);
    waiting.remove(pod);
    nodeChanged(pod.node());
    Gangs.nameOf(pod)
        .ifPresent(
            gang -> {
              byGang.remove(gang, pod);
              changedGangs.add(gang);
            });
  }

  void touch(PodState pod) {
    if (!pod.gone) {
      changed.add(pod);
      Gangs.nameOf(pod).ifPresent(changedGangs::add);
    }
  }

  /** A node may have more room. */
  void nodeChanged(String node) {
    if (nominees.containsKey(node)) {
      changedNominations.add(node);
    }
  }

  /** The nodes with nominated pods that may have more room. */
  Set<String> takeChangedNominations() {
    Set<String> taken = ImmutableSet.copyOf(changedNominations);
    changedNominations.clear();
    return taken;
  }

  /** The pods that have been booked anew as waiting while some pod was nominated. */
  List<PodState> takeFreshlyWaiting() {
    List<PodState> taken = List.copyOf(freshlyWaiting);
    freshlyWaiting.clear();
    return taken;
  }

  /** Whether a pod with volumes has come to or left a node, other than by a grant. */
  boolean takeVolumeUseChanged() {
    boolean taken = volumeUseChanged;
    volumeUseChanged = false;
    return taken;
  }

  boolean anyChanged() {
    return !changed.isEmpty() || !changedGangs.isEmpty();
  }

  /** The pods that changed, and those that wait in a gang that did. */
  List<PodState> takeChanged() {
    changedGangs.forEach(
        gang -> members(gang).stream().filter(PodState::waits).forEach(changed::add));
    List<PodState> taken = List.copyOf(changed);
    // One by one, as clearing takes time in the largest size that a set ever had.
    taken.forEach(changed::remove);
    changedGangs.clear();
    if (!nominees.isEmpty()) {
      taken.stream().filter(PodState::waits).forEach(freshlyWaiting::add);
    }
    return taken;
  }
}
