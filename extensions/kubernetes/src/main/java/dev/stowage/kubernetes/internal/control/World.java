package dev.stowage.kubernetes.internal.control;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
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

  private final Map<String, PodState> pods = new LinkedHashMap<>();
  private final SetMultimap<String, PodState> byNode = LinkedHashMultimap.create();
  private final SetMultimap<String, PodState> byGang = LinkedHashMultimap.create();
  private final Set<PodState> changed = new LinkedHashSet<>();
  private final Set<String> changedGangs = new LinkedHashSet<>();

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

  void add(PodState pod) {
    pods.put(pod.name, pod);
    index(pod);
  }

  void remove(PodState pod) {
    unindex(pod);
    pods.remove(pod.name);
    changed.remove(pod);
    refusedEviction.remove(pod);
    pod.gone = true;
  }

  void see(PodState pod, SeenPod seen) {
    unindex(pod);
    pod.seen = seen;
    pod.assumed = seen.node().isEmpty() ? pod.assumed : "";
    index(pod);
  }

  /** Grants a node, or with an empty one takes the grant back. */
  void assume(PodState pod, String node) {
    unindex(pod);
    pod.assumed = node;
    index(pod);
  }

  private void index(PodState pod) {
    if (!pod.node().isEmpty()) {
      byNode.put(pod.node(), pod);
    }
    Gangs.nameOf(pod).ifPresent(gang -> byGang.put(gang, pod));
    touch(pod);
  }

  private void unindex(PodState pod) {
    byNode.remove(pod.node(), pod);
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
    return taken;
  }
}
