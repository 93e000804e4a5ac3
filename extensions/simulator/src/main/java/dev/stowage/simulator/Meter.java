package dev.stowage.simulator;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.AdaptiveApplication.Cost;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.WorkloadStatus;
import dev.stowage.workloads.Workloads;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of a scenario's workloads: what really runs, and how well that serves, summed over time. */
final class Meter {
  private static final double HOUR = 3_600_000;
  private static final double TOLERANCE = 1.1;
  private static final double ROUNDING = 1 + 1e-6;

  private record Result(
      WorkloadStatus status, OptionalDouble targetMet, double cpuHours, Map<Cost, Double> costs)
      implements WorkloadResult {}

  final Map<ContainerId, Actor> actors = new LinkedHashMap<>();
  Workload workload;
  Behaviour behaviour;
  double load;
  int ready;
  long milliCpu;

  /** Null until it is deleted. */
  @Nullable WorkloadStatus last;

  private final Map<Cost, Double> costs = new EnumMap<>(Cost.class);
  private double hours;
  private double hoursMet;
  private double cpuHours;

  Meter(Workload workload, Behaviour behaviour) {
    this.workload = workload;
    this.behaviour = behaviour;
  }

  static boolean takesLoad(Workload workload) {
    return workload instanceof AdaptiveApplication
        || (workload instanceof Service service && service.targetLoad().isPresent());
  }

  boolean isJob() {
    return workload instanceof BatchJob || workload instanceof CronJob;
  }

  void pulled(AdaptiveApplication application, long bytes) {
    charge(application, Cost.IMAGE, (double) bytes / (1 << 30));
  }

  private void charge(AdaptiveApplication application, Cost cost, double units) {
    costs.merge(cost, units * application.price(cost), Double::sum);
  }

  /** Counts a time in which nothing changed. */
  void pass(long millis, Scheduler scheduler, ToDoubleFunction<String> speedOf) {
    double passed = (double) millis / HOUR;
    hours += passed;
    cpuHours += passed * (double) milliCpu / 1000;
    if (workload instanceof AdaptiveApplication application) {
      hoursMet += meetsTarget(application, speedOf) ? passed : 0;
      chargeFor(
          passed,
          application,
          scheduler.cluster(),
          new Topology(scheduler.control().rackLabel(), scheduler.control().zoneLabel()));
    } else if (workload instanceof Service service) {
      boolean met =
          service.targetLoad().isPresent()
              ? ready > 0 && load <= ready * service.targetLoad().getAsDouble() * TOLERANCE
              : ready
                  >= Math.max(
                      Math.min(1, service.replicas()),
                      service.replicas() - service.disruptionBudget());
      hoursMet += met ? passed : 0;
    }
  }

  private boolean meetsTarget(AdaptiveApplication application, ToDoubleFunction<String> speedOf) {
    double target = (double) application.target().toMillis() / 1000;
    long inTime =
        actors.values().stream()
            .filter(
                actor ->
                    actor.ready
                        && actor.secondsForShare(
                                application, speedOf.applyAsDouble(actor.machineId()))
                            <= target * ROUNDING)
            .mapToLong(actor -> actor.run.share())
            .sum();
    return (double) inTime >= load;
  }

  private void chargeFor(
      double passed, AdaptiveApplication application, Cluster cluster, Topology topology) {
    Optional<MachineStatus> pallet =
        actors.values().stream()
            .filter(actor -> !actor.executes())
            .findFirst()
            .flatMap(actor -> cluster.machine(actor.machineId()));
    Map<String, List<Actor>> byMachine =
        actors.values().stream()
            .filter(Actor::executes)
            .collect(Collectors.groupingBy(Actor::machineId, TreeMap::new, Collectors.toList()));
    double cpusPerTask =
        (double) application.cpuPerTask().toNanos()
            / 1e6
            / (double) application.target().toMillis();
    byMachine.forEach(
        (id, there) -> {
          MachineStatus machine = cluster.machine(id).orElseThrow();
          long tasks = there.stream().mapToLong(actor -> actor.run.share()).sum();
          charge(application, Cost.CONTAINER, passed * there.size());
          charge(application, Cost.WAKE, machine.containerCount() == there.size() ? passed : 0);
          charge(
              application,
              Cost.DISTANCE,
              passed
                  * (double) tasks
                  * cpusPerTask
                  * pallet
                      .map(centre -> topology.ring(centre.machine(), machine.machine()))
                      .orElse(0));
        });
  }

  WorkloadResult result(Workloads workloads) {
    if (workload instanceof AdaptiveApplication application) {
      Stream.of(Cost.values()).forEach(cost -> charge(application, cost, 0));
    }
    return new Result(
        last != null ? last : workloads.status(workload.name()).orElseThrow(),
        isJob() || hours == 0
            ? OptionalDouble.empty()
            : OptionalDouble.of(100 * (hoursMet / hours)),
        cpuHours,
        Collections.unmodifiableMap(costs));
  }
}
