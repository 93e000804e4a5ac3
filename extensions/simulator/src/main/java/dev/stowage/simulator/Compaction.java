package dev.stowage.simulator;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.scheduler.internal.shared.Dimensions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;

/**
 * Borg's cell compaction (Verma et al., EuroSys 2015): takes machines in a random order, cloning
 * the cluster if it is too small, and bisects for the fewest that hold the workload.
 */
final class Compaction {
  /** As in Borg, a few picky containers may be left out. */
  private static final double MAY_WAIT = 0.002;

  private static final int MOST_MACHINES = 200_000;

  private final Function<List<Machine>, Cluster> clusterOf;
  private final String policy;
  private final List<Machine> machines;
  private final List<Request> workload;

  Compaction(Function<List<Machine>, Cluster> clusterOf, String policy, Arrivals.Draw draw) {
    this.clusterOf = clusterOf;
    this.policy = policy;
    this.machines = draw.machines();
    // What no empty machine takes says nothing of packing.
    Cluster empty = clusterOf.apply(machines);
    Map<RequestShape, Boolean> fits = new HashMap<>();
    this.workload =
        draw.once().stream()
            .filter(
                request ->
                    fits.computeIfAbsent(
                        request.shape(),
                        shape -> empty.copiesThatFit(shape.named("-"), policy, 1) == 1))
            .toList();
  }

  OptionalInt fewestMachines() {
    if (workload.isEmpty()) {
      return OptionalInt.empty();
    }
    // With a copy of the cluster for each container, only constraints between them can be in the
    // way.
    int most =
        (int)
            Math.max(
                machines.size(), Math.min(MOST_MACHINES, (long) machines.size() * workload.size()));
    int tooFew = 0;
    int enough = Math.min(most, byAmounts());
    for (int step = Math.max(1, enough / 16); !holds(enough); step *= 2) {
      if (enough == most) {
        return OptionalInt.empty();
      }
      tooFew = enough;
      enough = Math.min(most, enough + step);
    }
    while (enough - tooFew > 1) {
      int middle = (tooFew + enough) >>> 1;
      if (holds(middle)) {
        enough = middle;
      } else {
        tooFew = middle;
      }
    }
    return OptionalInt.of(enough);
  }

  /** Where to start looking: as many as have the amounts in all. */
  private int byAmounts() {
    int count = 1;
    for (String resource : Dimensions.NAMES) {
      double missing =
          workload.stream()
              .mapToDouble(request -> (double) request.resources().get(resource))
              .sum();
      for (int i = 0; missing > 0 && i < MOST_MACHINES; i++) {
        missing -= (double) machines.get(i % machines.size()).capacity().get(resource);
        count = Math.max(count, i + 1);
      }
    }
    return count;
  }

  private boolean holds(int count) {
    Cluster cluster = clusterOf.apply(first(count));
    int mayWait = (int) (MAY_WAIT * workload.size());
    for (Request request : workload) {
      if (!cluster.place(request, policy).isAccepted() && --mayWait < 0) {
        return false;
      }
    }
    return true;
  }

  private List<Machine> first(int count) {
    List<Machine> chosen = new ArrayList<>();
    Set<String> ids = new HashSet<>();
    for (int i = 0; i < count; i++) {
      Machine machine = machines.get(i % machines.size());
      String id = machine.id();
      while (!ids.add(id)) {
        id += "#" + i;
      }
      chosen.add(machine.named(id));
    }
    return chosen;
  }
}
