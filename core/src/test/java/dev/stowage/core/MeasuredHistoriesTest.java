package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.ClusterView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.WorkTerms;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Indexes and totals stay exact while measurements come and age. An explanation is a plain scan.
 */
class MeasuredHistoriesTest {
  private static final int MACHINES = 150;
  private static final List<String> POLICIES =
      List.of("least-loaded", "cheapest", "coolest", "by-priority", "totals");

  private abstract static class Outside implements PlacementPolicy {
    @Override
    public int id() {
      return 100 + POLICIES.indexOf(name());
    }
  }

  private static final class Coolest extends Outside {
    @Override
    public String name() {
      return "coolest";
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -(long) machine.metric("heat").orElse(50) - machine.load().milliCpu() / 1000;
    }
  }

  private static final class ByPriority extends Outside {
    @Override
    public String name() {
      return "by-priority";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return request.terms().map(WorkTerms::priority).orElse(0) * machine.load().milliCpu();
    }

    @Override
    public List<ScorePart> scoreParts() {
      return List.of(ScorePart.of("priority", 1, this).dependsOn(RequestField.TERMS));
    }
  }

  private static final class Totals extends Outside {
    @Override
    public String name() {
      return "totals";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return 0;
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      ClusterView cluster = sheet.cluster();
      List<MachineView> all = cluster.machines();
      assertThat(cluster.totalCapacity()).isEqualTo(sum(all, MachineView::capacity));
      assertThat(cluster.totalReserved()).isEqualTo(sum(all, MachineView::reserved));
      assertThat(cluster.totalLoad()).isEqualTo(sum(all, MachineView::load));
      assertThat(cluster.totalContainers())
          .isEqualTo(all.stream().mapToLong(machine -> machine.containers().size()).sum());
    }

    private static Resources sum(List<MachineView> all, Function<MachineView, Resources> amounts) {
      return all.stream().map(amounts).reduce(Resources.NONE, Resources::saturatedPlus);
    }
  }

  private static Machine machine(int number, SplittableRandom random) {
    long disk = random.nextInt(60) == 0 ? Long.MAX_VALUE : 100;
    return Machine.builder(
            "m" + number, Resources.ofUnits(8 << random.nextInt(2), 8192).with("disk", disk))
        .label("zone", "z" + number % 2)
        .pricePerHour(1 + random.nextInt(3))
        .build();
  }

  private static Request request(String name, SplittableRandom random) {
    Request.Builder request =
        Request.builder(name, Resources.ofUnits(1 + random.nextInt(2), 512).with("disk", 1));
    if (random.nextInt(4) == 0) {
      request.require(Selector.is("zone", "z0"));
    }
    return request.build().withTerms(WorkTerms.of("batch", random.nextInt(3) - 1));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void eachPlacementIsThatOfAScan(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Cluster cluster =
        Cluster.builder()
            .policies(
                Policies.discover().with(Coolest::new).with(ByPriority::new).with(Totals::new))
            .machines(IntStream.range(0, MACHINES).mapToObj(i -> machine(i, random)).toList())
            .build();
    Instant now = Instant.EPOCH;
    int placed = 0;
    for (int step = 0; step < 4000; step++) {
      String name = "c" + random.nextInt(600);
      int number = random.nextInt(MACHINES);
      Resources use = Resources.of(random.nextInt(9000), 0);
      now = now.plusSeconds(random.nextInt(2));
      switch (random.nextInt(12)) {
        case 0 -> cluster.report(Measurements.builder("m" + number, now).use(use).build());
        case 1 ->
            cluster.report(
                Measurements.builder("m" + number, now)
                    .metric("heat", random.nextInt(100))
                    .build());
        case 2 -> {
          String machineId = cluster.container(name).map(Container::machineId).orElse("m0");
          cluster.report(Measurements.builder(machineId, now).container(name, use).build());
        }
        case 3 -> cluster.setTime(now);
        case 4 ->
            cluster.trial(
                Plan.builder()
                    .dropMachine("m" + number)
                    .place(request("trial", random), "totals")
                    .build());
        case 5 ->
            cluster.commit(
                Plan.builder()
                    .dropMachine("m" + number)
                    .addMachine(machine(number, random))
                    .build());
        default -> {
          cluster.stop(name);
          Request request = request(name, random);
          String policy = POLICIES.get(random.nextInt(POLICIES.size()));
          Optional<String> scanned = cluster.explain(request, policy).chosen();
          assertThat(scanned)
              .as("step %s by %s", step, policy)
              .contains(cluster.place(request, policy).orThrow().container().machineId());
          placed++;
        }
      }
    }
    assertThat(placed).isGreaterThan(1500);
  }
}
