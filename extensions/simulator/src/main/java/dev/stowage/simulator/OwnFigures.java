package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Snapshot;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The figures that a library user has added, by name, in the order in which they were added. */
final class OwnFigures {
  private final Map<String, ToDoubleFunction<Snapshot>> byName = new LinkedHashMap<>();

  void add(String name, ToDoubleFunction<Snapshot> figure) {
    if (byName.putIfAbsent(requireNonNull(name, "name"), requireNonNull(figure, "figure"))
        != null) {
      throw new IllegalArgumentException("there is already a figure named " + name);
    }
  }

  /** The snapshot is taken only if there is a figure to work out. */
  Map<String, Double> of(Supplier<Snapshot> cluster) {
    Snapshot snapshot = byName.isEmpty() ? null : cluster.get();
    Map<String, Double> values = new LinkedHashMap<>();
    byName.forEach(
        (name, figure) -> {
          double value = figure.applyAsDouble(snapshot);
          if (!Double.isFinite(value)) {
            throw new IllegalArgumentException(
                "figure " + name + " came to " + value + "; it must be finite");
          }
          values.put(name, value);
        });
    return values;
  }
}
