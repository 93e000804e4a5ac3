package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.ToDoubleFunction;

/** One policy's runs, summed up. */
final class Packings implements PackingResult {
  private final String policy;
  private final List<Packing> runs = new ArrayList<>();
  private final List<OptionalInt> compactions = new ArrayList<>();

  Packings(String policy) {
    this.policy = policy;
  }

  void add(Packing run) {
    if (!runs.isEmpty()) {
      run.free.clear();
    }
    runs.add(run);
  }

  void addCompaction(OptionalInt machines) {
    compactions.add(machines);
  }

  @Override
  public String policy() {
    return policy;
  }

  @Override
  public Statistic allocated(String resource, int arrivedPercent) {
    int index = indexOf(resource);
    if (arrivedPercent < 0 || arrivedPercent >= runs.get(0).allocated[index].length) {
      throw new IllegalArgumentException(arrivedPercent + "% is not from 0 to the fill");
    }
    return over(run -> run.allocated[index][arrivedPercent]);
  }

  @Override
  public Statistic stranded(String resource) {
    int index = indexOf(resource);
    return over(run -> run.stranded[index]);
  }

  @Override
  public Statistic refused() {
    return over(run -> run.refused);
  }

  @Override
  public Optional<Statistic> fewestMachines() {
    return compactions.isEmpty() || compactions.contains(OptionalInt.empty())
        ? Optional.empty()
        : Optional.of(
            new Statistic(compactions.stream().mapToDouble(OptionalInt::getAsInt).toArray()));
  }

  @Override
  public Optional<Statistic> cost() {
    return runs.get(0).afterWorkload.pricePerHour().isEmpty()
        ? Optional.empty()
        : Optional.of(over(run -> run.afterWorkload.pricePerHour().orElseThrow()));
  }

  @Override
  public Statistic imbalance() {
    return over(run -> run.afterWorkload.imbalance());
  }

  @Override
  public Statistic refusedOfWorkload() {
    return over(run -> run.afterWorkload.refused());
  }

  @Override
  public Map<String, Statistic> ownFigures() {
    Map<String, Statistic> figures = new LinkedHashMap<>();
    for (String name : runs.get(0).afterWorkload.own().keySet()) {
      figures.put(name, over(run -> requireNonNull(run.afterWorkload.own().get(name))));
    }
    return Collections.unmodifiableMap(figures);
  }

  @Override
  public Statistic decisionNanos() {
    return over(run -> run.decisionNanos);
  }

  @Override
  public Map<String, Resources> freeAtEnd() {
    return Collections.unmodifiableMap(runs.get(0).free);
  }

  private Statistic over(ToDoubleFunction<Packing> figure) {
    return new Statistic(runs.stream().mapToDouble(figure).toArray());
  }

  private static int indexOf(String resource) {
    if (!Dimensions.NAMES.contains(resource)) {
      throw new IllegalArgumentException(
          "packing is measured in cpu, memory and gpu, not " + resource);
    }
    return Dimensions.NAMES.indexOf(resource);
  }
}
