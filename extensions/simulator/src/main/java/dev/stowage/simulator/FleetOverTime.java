package dev.stowage.simulator;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Adds up over a run what the machines in use cost, how evenly they are loaded, and users' own
 * figures.
 */
final class FleetOverTime {
  private static final double HOUR = 3_600_000;

  /** Sums over some milliseconds. */
  private record Sums(
      long millis, double cost, boolean anyUnpriced, double imbalance, Map<String, Double> own) {}

  private final Cluster cluster;
  private final OwnFigures figures;
  private final Predicate<String> isLeased;
  private final FleetMeter meter = new FleetMeter();
  private final Set<String> changed = new LinkedHashSet<>();
  private Map<String, Double> own = Map.of();
  private boolean anyPriced;
  private Sums soFar = new Sums(0, 0, false, 0, Map.of());
  private Sums kept = soFar;

  /**
   * @param isLeased which machines are paid for whether they are in use or not, and so elsewhere
   */
  FleetOverTime(Cluster cluster, OwnFigures figures, Predicate<String> isLeased) {
    this.cluster = cluster;
    this.figures = figures;
    this.isLeased = isLeased;
  }

  void changed(String machineId) {
    changed.add(machineId);
  }

  /** Counts a time for which the cluster stays as it now is. */
  void pass(long millis) {
    catchUp();
    Map<String, Double> sums = new LinkedHashMap<>(soFar.own);
    own.forEach((name, value) -> sums.merge(name, value * millis, Double::sum));
    soFar =
        new Sums(
            soFar.millis + millis,
            soFar.cost + meter.pricePerHour().orElse(0) * millis / HOUR,
            soFar.anyUnpriced || meter.pricePerHour().isEmpty(),
            soFar.imbalance + meter.imbalance() * millis,
            sums);
  }

  private void catchUp() {
    for (String id : changed) {
      MachineStatus machine = cluster.machine(id).orElse(null);
      if (machine == null) {
        meter.remove(id);
      } else {
        boolean charged = !isLeased.test(id);
        anyPriced |= charged && machine.pricePerHour().isPresent();
        meter.put(machine, charged);
      }
    }
    own = changed.isEmpty() ? own : figures.of(cluster::snapshot);
    changed.clear();
  }

  /** Something has happened. Time that passes after the last such moment is no part of the run. */
  void keep() {
    kept = soFar;
  }

  /** Empty unless machines have prices, and each that was used had one. */
  OptionalDouble cost() {
    return anyPriced && !kept.anyUnpriced ? OptionalDouble.of(kept.cost) : OptionalDouble.empty();
  }

  /** Whether some machines have prices, and one that has none was used. */
  boolean isCostUnknown() {
    return anyPriced && kept.anyUnpriced;
  }

  OptionalDouble imbalance() {
    return kept.millis == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(kept.imbalance / kept.millis);
  }

  Map<String, Double> ownFigures() {
    Map<String, Double> means = new LinkedHashMap<>(kept.own);
    means.replaceAll((name, sum) -> sum / kept.millis);
    return Collections.unmodifiableMap(means);
  }
}
