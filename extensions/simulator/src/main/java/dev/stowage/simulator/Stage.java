package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.Rebalancer;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.Workloads;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plays a scenario's steps and loads to the controllers. */
final class Stage {
  private static final Duration LOAD_EVERY = Duration.ofMinutes(1);

  private final Scenario scenario;
  private final Cluster cluster;
  private final Workloads workloads;
  private final Actors actors;
  private final Timeline time;
  private final Supplier<List<Machine>> everSeen;

  Stage(
      Scenario scenario,
      Cluster cluster,
      Workloads workloads,
      Actors actors,
      Timeline time,
      Supplier<List<Machine>> everSeen) {
    this.scenario = scenario;
    this.cluster = cluster;
    this.workloads = workloads;
    this.actors = actors;
    this.time = time;
    this.everSeen = everSeen;
  }

  void begin() {
    scenario.steps.forEach(step -> time.at(step.millis(), () -> step.action().accept(this)));
    time.at(0, this::reportLoads);
    if (scenario.rebalanceMillis > 0) {
      time.at(scenario.rebalanceMillis, this::rebalance);
    }
  }

  void apply(Workload workload, Behaviour behaviour) {
    workloads.apply(workload);
    Meter meter =
        actors.meters.computeIfAbsent(workload.name(), name -> new Meter(workload, behaviour));
    meter.workload = workload;
    meter.behaviour = behaviour;
    meter.last = null;
    reportLoad(meter);
  }

  void delete(String name) {
    workloads
        .status(name)
        .ifPresent(status -> requireNonNull(actors.meters.get(name)).last = status);
    workloads.delete(name);
  }

  private void reportLoads() {
    actors.meters.values().forEach(this::reportLoad);
    if (!scenario.loads.isEmpty()) {
      time.after(LOAD_EVERY, this::reportLoads);
    }
  }

  private void reportLoad(Meter meter) {
    String name = meter.workload.name();
    NavigableMap<Long, Double> curve = scenario.loads.get(name);
    if (curve == null || meter.last != null || !Meter.takesLoad(meter.workload)) {
      return;
    }
    meter.load = valueNow(curve);
    if (meter.workload instanceof AdaptiveApplication) {
      workloads.reportLoad(name, meter.load);
    } else if (meter.ready > 0) {
      // Rounded down, so that multiplying it out again cannot ask for one replica too many.
      workloads.reportLoad(
          name,
          BigDecimal.valueOf(meter.load)
              .divide(BigDecimal.valueOf(meter.ready), new MathContext(12, RoundingMode.DOWN))
              .doubleValue());
    }
  }

  private double valueNow(NavigableMap<Long, Double> curve) {
    Map.Entry<Long, Double> from = curve.floorEntry(time.now);
    Map.Entry<Long, Double> to = curve.higherEntry(time.now);
    if (from == null || to == null) {
      return requireNonNull(from == null ? to : from).getValue();
    }
    return from.getValue()
        + (to.getValue() - from.getValue())
            * (double) (time.now - from.getKey())
            / (double) (to.getKey() - from.getKey());
  }

  private void rebalance() {
    Rebalancer rebalancer = workloads.rebalancer();
    if (rebalancer.pendingMoves() == 0) {
      Stream.<Supplier<MovePlan>>of(
              rebalancer::relieve,
              rebalancer::restoreSpread,
              () -> rebalancer.consolidate(scenario.consolidateBelow))
          .map(Supplier::get)
          .filter(plan -> !plan.moves().isEmpty())
          .findFirst()
          .ifPresent(rebalancer::apply);
    }
    time.at(time.now + scenario.rebalanceMillis, this::rebalance);
  }

  private Machine asFirstSeen(String id) {
    return everSeen.get().stream()
        .filter(machine -> machine.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the scenario names machine "
                        + id
                        + ", and by "
                        + time.now / 1000
                        + " s there has been none; there have been "
                        + everSeen.get().stream().map(Machine::id).limit(10).toList()));
  }

  void fail(String id) {
    cluster.dropMachine(asFirstSeen(id).id());
  }

  void restore(String id) {
    Machine machine = asFirstSeen(id);
    // One that was ordered was given back when it failed.
    if (!cluster.uncordon(id).isAccepted() && !machine.labels().containsKey(MachineType.LABEL)) {
      cluster.addMachine(machine);
    }
  }

  void drain(String id) {
    if (cluster.machine(asFirstSeen(id).id()).isPresent()) {
      workloads.rebalancer().apply(workloads.rebalancer().drain(id));
    }
  }

  void setSpeed(String id, double speed) {
    actors.speeds.put(asFirstSeen(id).id(), speed);
    for (Meter meter : actors.meters.values()) {
      meter.actors.values().stream()
          .filter(actor -> actor.machineId().equals(id))
          .forEach(actor -> actors.reportLater(meter, actor));
    }
  }
}
