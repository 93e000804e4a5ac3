package dev.stowage.planner;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The oracle is the ledger itself, asked about every order of every step. It shares no code with
 * the planner.
 */
class ExhaustiveTest {
  private record Best(int placed, double price) {
    static final Comparator<Best> ORDER =
        Comparator.<Best>comparingInt(each -> -each.placed).thenComparingDouble(Best::price);
  }

  private static double priceInUse(Cluster cluster) {
    return cluster.snapshot().machines().stream()
        .filter(machine -> machine.containerCount() > 0)
        .mapToDouble(machine -> machine.machine().pricePerHour().orElseThrow())
        .sum();
  }

  private static List<Placement> spots(Cluster cluster, Request request) {
    return cluster.snapshot().machines().stream()
        .flatMap(
            machine ->
                request.gpus().devices() == 0
                    ? Stream.of(Placement.on(machine.id()))
                    : IntStream.range(0, machine.gpuCount())
                        .mapToObj(
                            device -> Placement.on(machine.id()).withDevices(List.of(device))))
        .toList();
  }

  private static String layoutOf(Cluster cluster) {
    return cluster.snapshot().containers().stream()
        .map(each -> each.name() + each.machineId() + each.devices())
        .sorted()
        .collect(joining());
  }

  private static Best bestPlacing(
      Cluster cluster, WhatIf whatIf, List<Request> requests, Set<String> seen) {
    Best best = new Best(cluster.snapshot().containers().size(), priceInUse(cluster));
    WhatIf.Savepoint here = whatIf.savepoint();
    for (Request request : requests) {
      for (Placement spot : spots(cluster, request)) {
        if (whatIf.place(request, spot).isAccepted() && seen.add(layoutOf(cluster))) {
          best =
              Collections.min(
                  List.of(best, bestPlacing(cluster, whatIf, requests, seen)), Best.ORDER);
        }
        whatIf.rollBackTo(here);
      }
    }
    return best;
  }

  private static double bestMoving(
      Cluster cluster, WhatIf whatIf, int moves, Map<String, Integer> seen) {
    double best = priceInUse(cluster);
    WhatIf.Savepoint here = whatIf.savepoint();
    for (Container container :
        moves == 0 ? List.<Container>of() : cluster.snapshot().containers()) {
      for (Placement spot : spots(cluster, container.request())) {
        if (whatIf
                .commit(
                    Plan.builder()
                        .stop(container.name())
                        .remove(container.name())
                        .place(container.request(), spot)
                        .build())
                .isAccepted()
            && seen.getOrDefault(layoutOf(cluster), -1) < moves) {
          seen.put(layoutOf(cluster), moves);
          best = Math.min(best, bestMoving(cluster, whatIf, moves - 1, seen));
        }
        whatIf.rollBackTo(here);
      }
    }
    return best;
  }

  /**
   * The ledger allows more where a rule selects both containers that have it and others that do
   * not, if those come last. The planner does not count on that.
   */
  private static boolean dependsOnOrder(List<Request> requests) {
    return requests.stream()
        .anyMatch(
            holder ->
                Stream.concat(
                        holder.spreads().stream().map(Spread::containers),
                        holder.affinities().stream()
                            .filter(each -> !each.apart())
                            .map(Affinity::containers))
                    .anyMatch(
                        selector ->
                            selector.matches(holder.labels())
                                && requests.stream()
                                    .anyMatch(
                                        other ->
                                            selector.matches(other.labels())
                                                && !(other.spreads().equals(holder.spreads())
                                                    && other
                                                        .affinities()
                                                        .equals(holder.affinities())))));
  }

  private static void check(long seed, Solution solution, Best best, List<Request> requests) {
    Solution.Figure price = solution.figure(Goal.lowestPrice());
    Best found = new Best(solution.placements().size(), price.after());
    assertThat(solution.mostPlaceable()).as("seed %s", seed).isGreaterThanOrEqualTo(best.placed);
    assertThat(solution.status() == Solution.Status.IMPOSSIBLE && best.placed == requests.size())
        .as("seed %s", seed)
        .isFalse();
    if (solution.isOptimal() || !dependsOnOrder(requests)) {
      assertThat(found).as("seed %s", seed).isEqualTo(best);
    }
  }

  @Test
  void placingIsExact() {

    int proven = 0;
    for (long seed = 0; seed < 400; seed++) {
      Cases cases = new Cases(seed);
      Cluster cluster = cases.cluster(2 + cases.upTo(1));
      List<Request> requests = cases.requests(3 + cases.upTo(2), true);
      Best best = cluster.whatIf(whatIf -> bestPlacing(cluster, whatIf, requests, new HashSet<>()));
      Solution solution =
          Planner.on(cluster).place(requests).goals(Goal.lowestPrice()).effort(0.01).solve();
      cluster.commit(solution.plan()).orThrow();
      assertThat(priceInUse(cluster)).isEqualTo(solution.figure(Goal.lowestPrice()).after());
      check(seed, solution, best, requests);
      proven += solution.isOptimal() ? 1 : 0;
    }

    assertThat(proven).isGreaterThan(240);
  }

  @Test
  void buyingIsExact() {

    for (long seed = 0; seed < 200; seed++) {
      Cases cases = new Cases(seed);
      Cluster cluster = cases.cluster(cases.upTo(1));
      List<Buyable> buyables =
          List.of(
              Buyable.of(cases.machine("x")).withMax(2), Buyable.of(cases.machine("y")).withMax(1));
      List<Request> requests = cases.requests(4, false);
      Best best =
          cluster.whatIf(
              whatIf -> {
                buyables.forEach(
                    buyable ->
                        IntStream.range(0, buyable.max())
                            .forEach(i -> whatIf.addMachine(buyable.machine(buyable.name() + i))));
                return bestPlacing(cluster, whatIf, requests, new HashSet<>());
              });
      Planner planner = Planner.on(cluster).place(requests).goals(Goal.lowestPrice()).effort(0.01);
      buyables.forEach(planner::mayBuy);
      Solution solution = planner.solve();
      cluster.commit(solution.plan()).orThrow();
      assertThat(priceInUse(cluster)).isEqualTo(solution.figure(Goal.lowestPrice()).after());
      check(seed, solution, best, requests);
    }
  }

  @Test
  void rearrangingIsExact() {
    List<Long> missed = new ArrayList<>();
    int gained = 0;
    for (long seed = 0; seed < 300; seed++) {
      Cases cases = new Cases(seed);
      Cluster cluster = cases.cluster(3);
      // The oracle would move a container away from one that needs it.
      cases.requests(5, false).stream()
          .filter(request -> request.affinities().stream().allMatch(Affinity::apart))
          .forEach(request -> cluster.placeOn(request, "m" + cases.upTo(2)));
      int moves = 1 + cases.upTo(2);
      double best = cluster.whatIf(whatIf -> bestMoving(cluster, whatIf, moves, new HashMap<>()));
      Solution solution =
          Planner.on(cluster)
              .move(each -> true)
              .maxMoves(moves)
              .goals(Goal.lowestPrice())
              .effort(0.01)
              .solve();
      Solution.Figure price = solution.figure(Goal.lowestPrice());
      cluster.commit(solution.plan()).orThrow();
      assertThat(priceInUse(cluster)).isEqualTo(price.after());
      assertThat(solution.moves()).hasSizeLessThanOrEqualTo(moves);
      assertThat(price.lowerBound()).as("seed %s", seed).isLessThanOrEqualTo(best);
      if (price.after() != best) {
        missed.add(seed);
      }
      gained += best < price.before() ? 1 : 0;
    }
    assertThat(missed).isEmpty();
    assertThat(gained).isGreaterThan(100);
  }
}
