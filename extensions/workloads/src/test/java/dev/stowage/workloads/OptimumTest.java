package dev.stowage.workloads;

import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The real controllers, against exhaustive searches that share no code with them. */
class OptimumTest {
  private static final int CASES = 40 * Integer.getInteger("stowage.scale", 1);

  private static Resources draw(Random random, int cpus, int gigabytes) {
    return Resources.ofUnits(1 + random.nextInt(cpus), 1024L * (1 + random.nextInt(gigabytes)));
  }

  @Test
  void aFleetForSteadyDemandCostsWithinFivePercentOfTheCheapest() {
    DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed * 7919L);
      List<MachineType> types = new ArrayList<>();
      for (int t = 0; t < 4; t++) {
        Resources size =
            draw(random, 24, 48).plus(t == 0 ? Resources.ofUnits(8, 16_384) : Resources.NONE);
        double price =
            (0.03 * (double) size.milliCpu() / 1000
                    + 0.005 * (double) size.memoryBytes() / (1 << 30))
                * (0.8 + 0.4 * random.nextDouble());
        types.add(
            MachineType.of(Machine.of("t" + t, size), price)
                .withBootTime(ofSeconds(random.nextInt(120))));
      }
      List<Resources> shapes =
          Stream.generate(() -> draw(random, 8, 16)).limit(1 + random.nextInt(10)).toList();
      List<Work> work =
          IntStream.range(0, 4 + random.nextInt(9))
              .mapToObj(i -> Work.of(Request.of("w" + i, shapes.get(i % shapes.size()))))
              .toList();
      String policy = List.of("most-free-cpu", "binpack", "random").get(seed % 3);
      Host host = new Host(options -> options.policy(policy), types);

      host.submit(work);
      host.pass(86_400);

      assertThat(host.waiting()).isZero();
      assertThat(host.notices)
          .as("seed %s", seed)
          .allMatch(each -> each.time().equals(Instant.EPOCH));
      ratios.accept(host.price() / cheapestFleet(work, types));
    }
    System.out.println("Fleet over optimum: " + ratios);
    assertThat(ratios.getMin()).isGreaterThan(0.999_999);
    assertThat(ratios.getMax()).isLessThan(1.05);
  }

  /** Every way to part the work between machines, by subsets. */
  private static double cheapestFleet(List<Work> work, List<MachineType> types) {
    int all = (1 << work.size()) - 1;
    List<Resources> sizes = types.stream().map(type -> type.machine("m").capacity()).toList();
    Resources[] sums = new Resources[all + 1];
    double[] best = new double[all + 1];
    sums[0] = Resources.NONE;
    for (int set = 1; set <= all; set++) {
      sums[set] =
          sums[set & (set - 1)].plus(
              work.get(Integer.numberOfTrailingZeros(set)).request().resources());
      best[set] = Double.POSITIVE_INFINITY;
      for (int t = 0; t < types.size(); t++) {
        best[set] =
            sizes.get(t).minus(sums[set]).anyNegative()
                ? best[set]
                : Math.min(best[set], types.get(t).pricePerHour());
      }
      for (int part = (set - 1) & set; part > 0; part = (part - 1) & set) {
        best[set] = Math.min(best[set], best[part] + best[set ^ part]);
      }
    }
    return best[all];
  }

  /**
   * A machine as the pallet's case has it. A task takes half a CPU, a container one more, and the
   * largest has six tasks.
   */
  private record Place(String id, int ring, int freeCpus, boolean empty, boolean hasImage) {
    double cost(List<Integer> containers, double[] prices) {
      int tasks = containers.stream().mapToInt(each -> each).sum();
      if (0.5 * tasks + containers.size() > freeCpus) {
        return Double.POSITIVE_INFINITY;
      }
      return containers.isEmpty()
          ? 0
          : (empty ? prices[0] : 0)
              + (hasImage ? 0 : 2 * prices[1])
              + 0.5 * tasks * ring * prices[2]
              + containers.size() * prices[3];
    }
  }

  @Test
  void aPalletsPlanIsWithinFivePercentOfTheCheapestOnAverage() {
    DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed * 7919L);
      List<Place> places = new ArrayList<>();
      for (int i = 0; i < 7; i++) {
        places.add(
            new Place(
                "m" + i,
                i == 0 ? 0 : 1 + random.nextInt(3),
                2 + random.nextInt(9),
                i > 0 && random.nextBoolean(),
                random.nextBoolean()));
      }
      double[] prices = {
        random.nextDouble(),
        0.2 * random.nextDouble(),
        0.1 * random.nextDouble(),
        0.01 + 0.1 * random.nextDouble()
      };
      int load = 1 + random.nextInt(40);
      double cheapest = cheapestPlan(places, load, prices);
      if (Double.isFinite(cheapest)) {
        ratios.accept(palletsCost(places, load, prices) / cheapest);
      }
    }
    System.out.println("Pallet over optimum: " + ratios);
    assertThat(ratios.getCount()).isGreaterThan(CASES / 2);
    assertThat(ratios.getMin()).isGreaterThan(0.999_999);
    assertThat(ratios.getAverage()).isLessThan(1.05);
  }

  private static double palletsCost(List<Place> places, int load, double[] prices) {
    Host host = new Host();
    for (Place place : places) {
      Machine.Builder machine =
          Host.machine(
              place.id,
              place.freeCpus,
              "zone=" + (place.ring == 3),
              "rack=" + Math.max(1, place.ring))
              .toBuilder();
      host.cluster.addMachine((place.hasImage ? machine.image("layer", 1) : machine).build());
      if (!place.empty) {
        host.cluster.placeOn(request("on-" + place.id, 0).build(), place.id).orThrow();
      }
    }
    AdaptiveApplication.Builder application =
        AdaptiveApplication.builder(
                work("app", 0), request("app", 1).build(), ofSeconds(5), ofSeconds(10))
            .machine("m0")
            .headroom(0)
            .layer("layer", 2L << 30);
    List<AdaptiveApplication.Cost> costs =
        List.of(
            AdaptiveApplication.Cost.WAKE,
            AdaptiveApplication.Cost.IMAGE,
            AdaptiveApplication.Cost.DISTANCE,
            AdaptiveApplication.Cost.CONTAINER);
    costs.forEach(cost -> application.price(cost, prices[costs.indexOf(cost)]));
    host.apply(application.build());
    host.workloads.reportLoad("app", load);
    host.pass(60);

    assertThat(host.running.values().stream().mapToLong(Run::share).sum()).isEqualTo(load);
    assertThat(host.status("app").settled()).isTrue();
    return places.stream()
        .mapToDouble(
            place ->
                place.cost(
                    host.running.values().stream()
                        .filter(
                            run ->
                                run.task().equals(AdaptiveApplication.EXECUTION)
                                    && run.container().machineId().equals(place.id))
                        .map(run -> (int) run.share())
                        .toList(),
                    prices))
        .sum();
  }

  /**
   * Every number of tasks on every machine. More containers than those need would only cost more.
   */
  private static double cheapestPlan(List<Place> places, int load, double[] prices) {
    double[] best = new double[load + 1];
    Arrays.fill(best, 1, load + 1, Double.POSITIVE_INFINITY);
    for (Place place : places) {
      for (int total = load; total > 0; total--) {
        for (int here = 1; here <= total; here++) {
          List<Integer> containers =
              Lists.transform(Lists.partition(Collections.nCopies(here, 0), 6), List::size);
          best[total] = Math.min(best[total], best[total - here] + place.cost(containers, prices));
        }
      }
    }
    return best[load];
  }
}
