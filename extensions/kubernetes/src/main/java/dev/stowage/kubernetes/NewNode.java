package dev.stowage.kubernetes;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills in what a kubelet would make of a machine that is yet to be bought. */
final class NewNode {
  private static final List<String> PLATFORM = List.of("kubernetes.io/os", "kubernetes.io/arch");
  private static final String STORAGE = "ephemeral-storage";

  private NewNode() {}

  static Machine of(Machine kind, List<Machine> nodes) {
    Machine.Builder node = kind.toBuilder().label(Keys.HOSTNAME, MachineView.ID_KEY);
    for (String key : PLATFORM) {
      Set<String> values =
          nodes.stream()
              .flatMap(each -> Stream.ofNullable(each.labels().get(key)))
              .collect(Collectors.toSet());
      if (values.size() == 1 && !kind.labels().containsKey(key)) {
        node.label(key, values.iterator().next());
      }
    }
    if (!kind.gpuModel().isEmpty() && !kind.labels().containsKey(Keys.GPU_MODEL)) {
      node.label(Keys.GPU_MODEL, kind.gpuModel());
    }
    Resources left = kind.capacity().with(Resources.GPU, 0);
    if (left.get(STORAGE) == 0) {
      left = left.with(STORAGE, least(nodes, each -> each.capacity().get(STORAGE)).orElse(0));
    }
    long pods =
        kind.maxContainers() < Integer.MAX_VALUE
            ? kind.maxContainers()
            : least(nodes, Machine::maxContainers).orElse(Integer.MAX_VALUE);
    return node.resources(left).maxContainers((int) pods).build();
  }

  static Machine without(List<Request> daemons, Machine node) {
    Resources left = node.capacity().with(Resources.GPU, 0);
    for (Request daemon : daemons) {
      for (String name : daemon.resources().names()) {
        left = left.with(name, Math.max(0, left.get(name) - daemon.resources().get(name)));
      }
    }
    return node.toBuilder()
        .resources(left)
        .maxContainers(Math.max(0, node.maxContainers() - daemons.size()))
        .build();
  }

  /** A node that reports none has not said. */
  private static OptionalLong least(List<Machine> nodes, ToLongFunction<Machine> amount) {
    return nodes.stream().mapToLong(amount).filter(each -> each > 0).min();
  }
}
