package dev.stowage.kubernetes;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Taint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * What a DaemonSet runs on each node that suits it.
 *
 * @param tiedTo the node that the request names, if it is one of the DaemonSet's pods; else empty
 */
record Daemon(Request request, String tiedTo) {
  private static final List<String> TOLERATED =
      List.of("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");

  /** With the tolerations that its controller adds. */
  static Daemon ofTemplate(Request template, boolean hostNetwork) {
    Request.Builder tolerant = template.toBuilder().tolerateCordon();
    BiConsumer<String, Taint.Effect> tolerate =
        (key, effect) ->
            tolerant.tolerate(Toleration.of("node.kubernetes.io/" + key).withEffect(effect));
    List.of("not-ready", "unreachable")
        .forEach(key -> tolerate.accept(key, Taint.Effect.NO_EXECUTE));
    TOLERATED.forEach(key -> tolerate.accept(key, Taint.Effect.NO_SCHEDULE));
    if (hostNetwork) {
      tolerate.accept("network-unavailable", Taint.Effect.NO_SCHEDULE);
    }
    return new Daemon(tolerant.build(), "");
  }

  boolean suits(Machine machine) {
    Map<String, String> labels = new HashMap<>(machine.labels());
    labels.put(MachineView.ID_KEY, tiedTo.isEmpty() ? machine.id() : tiedTo);
    return request.machineSelector().matches(labels)
        && machine.taints().stream()
            .allMatch(taint -> !taint.forbids() || request.tolerates(taint));
  }
}
