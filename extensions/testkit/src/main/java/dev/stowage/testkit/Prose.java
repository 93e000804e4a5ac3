package dev.stowage.testkit;

import dev.stowage.core.Accepted;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Request;
import dev.stowage.spi.Preference;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Machines and requests in words. */
final class Prose {
  private Prose() {}

  static String of(Machine machine) {
    List<String> facts = new ArrayList<>(List.of(machine.capacity().toString()));
    add(facts, "model ", machine.gpuModel().isEmpty() ? List.of() : List.of(machine.gpuModel()));
    add(facts, "labels ", machine.labels().entrySet());
    add(facts, "taints ", machine.taints());
    add(facts, "images ", machine.images().keySet());
    if (machine.maxContainers() < Integer.MAX_VALUE) {
      facts.add("at most " + machine.maxContainers() + " containers");
    }
    if (machine.cordoned()) {
      facts.add("cordoned");
    }
    return machine.id() + " (" + String.join("; ", facts) + ")";
  }

  static String of(Request request) {
    List<String> facts = new ArrayList<>(List.of(request.resources().toString()));
    add(facts, "models ", request.gpus().models());
    add(facts, "images ", request.images());
    add(facts, "labels ", request.labels().entrySet());
    add(facts, "ports ", request.ports());
    add(
        facts,
        "needs ",
        request.machineSelector().equals(Selector.ALL)
            ? List.of()
            : List.of(request.machineSelector()));
    add(facts, "prefers ", request.preferences().stream().map(Preference::machines).toList());
    add(facts, "tolerates ", request.tolerations());
    add(facts, "", request.affinities());
    add(facts, "spreads ", request.spreads());
    return request.name() + " (" + String.join("; ", facts) + ")";
  }

  static String of(Outcome outcome) {
    if (outcome instanceof Accepted accepted) {
      Container placed = accepted.container();
      return placed.machineId()
          + (placed.devices().isEmpty() ? "" : ", devices " + placed.devices());
    }
    return "refused";
  }

  private static void add(List<String> facts, String title, Collection<?> items) {
    if (!items.isEmpty()) {
      facts.add(title + items.stream().map(Object::toString).collect(Collectors.joining(", ")));
    }
  }
}
