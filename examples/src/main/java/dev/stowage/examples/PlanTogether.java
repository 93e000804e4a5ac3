package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;

/** Places some containers as one problem, and then evens them out. The manual quotes it. */
public final class PlanTogether {
  private PlanTogether() {}

  public static void main(String[] args) {
    Resources size = Resources.ofUnits(8, 8192);
    Cluster cluster =
        Cluster.of(List.of(Machine.of("a", size), Machine.of("b", size), Machine.of("c", size)));
    List<Request> requests = new ArrayList<>();
    for (int cpus : List.of(4, 3, 3, 2, 2, 2)) {
      requests.add(Request.of("job-" + requests.size(), Resources.ofUnits(cpus, 512)));
    }

    Solution placed = Planner.on(cluster).place(requests).goals(Goal.fewestMachines()).solve();
    cluster.commit(placed.plan()).orThrow();
    System.out.println(placed.figure(Goal.fewestMachines()).after()); // 2.0

    Solution even =
        Planner.on(cluster).move(container -> true).maxMoves(2).goals(Goal.evenLoad()).solve();
    for (Solution.Move move : even.moves()) {
      System.out.println(move.container() + " to " + move.to());
    }

    Goal atMostTwo = machine -> Math.max(0, machine.containerCount() - 2);
    Solution calm = Planner.on(cluster).move(container -> true).goals(atMostTwo).solve();
    System.out.println(calm.moves().size()); // 2
  }
}
