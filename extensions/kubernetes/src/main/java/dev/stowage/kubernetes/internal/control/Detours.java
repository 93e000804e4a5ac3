package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps a pod off the nodes that have just failed it for a cause that the scheduler cannot see, as
 * its policy would pick the same again. Once nothing else takes it, it may try them all afresh.
 */
final class Detours {
  private static final Duration LOOK = ofSeconds(5);

  private static final class Detour {
    final SetMultimap<Cause, String> values = LinkedHashMultimap.create();
    final Set<String> zonesFailed = new HashSet<>();
    boolean idle;
  }

  private record Cause(String key, String code, String message) {}

  private final World world;
  private final Timers timers;
  private final Map<PodState, Detour> detours = new HashMap<>();

  Detours(World world, Timers timers) {
    this.world = world;
    this.timers = timers;
  }

  void avoid(PodState pod, String node, String code, String message) {
    add(pod, new Cause(MachineView.ID_KEY, code, message), node);
  }

  /** The same, and at the second time in one zone for all of that zone. */
  void avoidNodeThenZone(PodState pod, Machine node, String code, String message) {
    avoid(pod, node.id(), code, message);
    String zone = node.labels().get(Keys.ZONE);
    if (zone != null && !requireNonNull(detours.get(pod)).zonesFailed.add(zone)) {
      add(pod, new Cause(Keys.ZONE, code, message), zone);
    }
  }

  private void add(PodState pod, Cause cause, String value) {
    Detour detour = detours.get(pod);
    if (detour == null) {
      detour = new Detour();
      detours.put(pod, detour);
      timers.after(LOOK, () -> look(pod));
    }
    detour.idle = false;
    detour.values.put(cause, value);
    List<Requirement> rules = new ArrayList<>();
    detour
        .values
        .asMap()
        .forEach(
            (each, values) ->
                rules.add(
                    new Requirement(
                        Selector.in(each.key, values).negate(), each.code, each.message, false)));
    pod.detours = rules;
    world.touch(pod);
  }

  private void look(PodState pod) {
    Detour detour = requireNonNull(detours.get(pod));
    boolean idle = pod.waits() && pod.setback == null;
    if (pod.gone || !pod.seen.node().isEmpty() || (idle && detour.idle)) {
      detours.remove(pod);
      pod.detours = List.of();
      world.touch(pod);
    } else {
      detour.idle = idle;
      timers.after(LOOK, () -> look(pod));
    }
  }
}
