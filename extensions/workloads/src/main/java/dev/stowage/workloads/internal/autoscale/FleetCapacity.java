package dev.stowage.workloads.internal.autoscale;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The size of the whole fleet, on which percentage ceilings depend. */
final class FleetCapacity {
  private FleetCapacity() {}

  static Resources of(Cluster cluster) {
    return cluster.snapshot().machines().stream()
        .map(MachineStatus::capacity)
        .reduce(Resources.NONE, Resources::saturatedPlus);
  }

  /**
   * Those candidates that could all go with no ceiling falling below the work that waits under it.
   *
   * @param needed the capacities that such ceilings need
   * @param leaving the machines that are being emptied already
   */
  static List<CoolDowns.Candidate> spare(
      Cluster cluster,
      List<CoolDowns.Candidate> all,
      Set<Resources> needed,
      List<Machine> booting,
      Collection<String> leaving) {
    if (needed.isEmpty()) {
      return all;
    }
    Function<String, Resources> capacityOf =
        id -> cluster.machine(id).map(MachineStatus::capacity).orElse(Resources.NONE);
    Resources coming =
        booting.stream().map(Machine::capacity).reduce(of(cluster), Resources::saturatedPlus);
    List<Resources> met =
        needed.stream().filter(capacity -> !coming.minus(capacity).anyNegative()).toList();
    Resources left = leaving.stream().map(capacityOf).reduce(coming, Resources::minus);
    List<CoolDowns.Candidate> spare = new ArrayList<>();
    for (CoolDowns.Candidate candidate : all) {
      Resources without = left.minus(capacityOf.apply(candidate.id));
      if (met.stream().noneMatch(capacity -> without.minus(capacity).anyNegative())) {
        spare.add(candidate);
        left = without;
      }
    }
    return spare;
  }
}
