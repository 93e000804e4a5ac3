package dev.stowage.benchmarks.planning;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Prints how the planner does on a large fleet, and on a scattered one: {@code [MACHINES]}. */
public final class LargePlans {
  private static final int CONTAINERS_PER_MACHINE = 20;
  private static final Resources MACHINE = Resources.ofUnits(64, 262_144);

  private LargePlans() {}

  public static void main(String[] args) {
    int machines = args.length > 0 ? Integer.parseInt(args[0]) : 5_000;
    List<Request> requests = requests(machines * CONTAINERS_PER_MACHINE);
    report("placing", Goal.fewestMachines(), Planner.on(fleet(machines)).place(requests));
    Planner buying = Planner.on(fleet(0)).place(requests);
    for (int cpu = 8; cpu <= 64; cpu *= 2) {
      for (int gb = 2; gb <= 8; gb *= 2) {
        buying.mayBuy(
            Buyable.of(
                Machine.builder(cpu + "x" + gb, Resources.ofUnits(cpu, 1024L * gb * cpu))
                    .pricePerHour(0.02 + cpu * (0.03 + 0.004 * gb))
                    .build()));
      }
    }
    report("buying", Goal.lowestPrice(), buying);
    Cluster scattered = fleet(machines);
    SplittableRandom random = new SplittableRandom(2);
    for (Request request : requests) {
      while (!scattered.placeOn(request, "m" + random.nextInt(machines)).isAccepted()) {}
    }
    report("consolidating", Goal.fewestMachines(), Planner.on(scattered).move(each -> true));
    report(
        "with a cap on moves",
        Goal.fewestMachines(),
        Planner.on(scattered).move(each -> true).maxMoves(requests.size() / 20));
    report("evening out", Goal.evenLoad(), Planner.on(scattered).move(each -> true));
  }

  private static Cluster fleet(int machines) {
    Cluster cluster = Cluster.builder().build();
    IntStream.range(0, machines)
        .forEach(i -> cluster.addMachine(Machine.of("m" + i, MACHINE)).orThrow());
    return cluster;
  }

  /** Nearly all of different sizes, which fill about 60% of the fleet. */
  private static List<Request> requests(int count) {
    SplittableRandom random = new SplittableRandom(1);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Request.of(
                    "c" + i,
                    Resources.of(
                        random.nextInt(100, 3_700), random.nextInt(128, 15_000) * Resources.MB)))
        .toList();
  }

  private static void report(String what, Goal goal, Planner planner) {
    long start = System.nanoTime();
    Solution solution = planner.goals(goal).solve();
    Solution.Figure figure = solution.figure(goal);
    System.out.printf(
        "%s: %s in %.1f s; from %.1f to %.1f, with a bound of %.1f; %d moves of %d containers%n",
        what,
        solution.status(),
        (System.nanoTime() - start) / 1e9,
        figure.before(),
        figure.after(),
        figure.lowerBound(),
        solution.moves().size(),
        solution.moves().stream().map(Solution.Move::container).distinct().count());
  }
}
