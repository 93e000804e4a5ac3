package dev.stowage.core;

import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Scorer;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How many machines a policy is asked about, which is what keeps a step quick on a large fleet. */
class IndexWorkTest {
  private static final int MACHINES = 3000;
  private static final Selector WEB = Selector.is("app", "web");

  private final List<String> scored = new ArrayList<>();
  private final Scorer mostFree =
      (request, machine) -> {
        scored.add(machine.id());
        return machine.free().milliCpu();
      };
  private int names;

  @ParameterizedTest
  @EnumSource(names = {"MACHINE", "SHAPE"})
  void aMachineThatComesChangesOrGoesCostsOneScore(ScoreScope scope) {
    Cluster cluster = warmed(() -> new Fixtures.Custom(scope, mostFree), request("c", 1, 1));

    for (int i = 0; i < 200; i++) {
      cluster.addMachine(machine("m1000-" + i, 1, 1)).orThrow();
      cluster.updateMachine(node(i).toBuilder().label("zone", "elsewhere").build()).orThrow();
      cluster.dropMachine(node(2000 + i).id()).orThrow();
      place(cluster, request("c", 1, 1));
    }

    // The new, the changed, and the one that took the last container.
    assertThat(scored).hasSizeBetween(200, 3 * 200 + 50);
  }

  @ParameterizedTest
  @CsvSource({
    "MACHINE, rack",
    "SHAPE, rack",
    "ANYTHING, rack",
    "MACHINE, zone",
    "SHAPE, zone",
    "ANYTHING, zone"
  })
  void aSelectorHasOnlyItsMachinesScored(ScoreScope scope, String key) {
    Cluster cluster = fleet(() -> new Fixtures.Custom(scope, mostFree));
    Selector selector = Selector.is(key, "1");

    IntStream.range(0, 5).forEach(i -> place(cluster, small("c").require(selector).build()));

    assertThat(Set.copyOf(scored))
        .isEqualTo(
            cluster.machines(selector).stream().map(MachineStatus::id).collect(Collectors.toSet()));
  }

  @ParameterizedTest
  @EnumSource(names = {"MACHINE", "SHAPE"})
  void aSpreadAwayFromAllTheBestMachinesStillCostsAFewScores(ScoreScope scope) {
    Request replica =
        small("c")
            .label("app", "web")
            .spread(Spread.over("zone", WEB, 1))
            .affinity(Affinity.apartFrom(WEB, MachineView.ID_KEY))
            .build();
    Cluster cluster = warmed(() -> new Fixtures.Custom(scope, mostFree), replica);

    IntStream.range(0, 90).forEach(i -> place(cluster, replica));

    assertThat(scored).hasSizeBetween(90, 5 * 90);
  }

  @Test
  void aTaintedPoolAtTheTopDoesNotHaveEveryRackScanned() {
    Request replica =
        small("c").label("app", "web").affinity(Affinity.apartFrom(WEB, "rack")).build();
    Cluster cluster = fleet(() -> new Fixtures.Custom(ScoreScope.MACHINE, mostFree));
    Taint pool = new Taint("pool", "", Taint.Effect.NO_SCHEDULE);
    IntStream.range(0, 500)
        .forEach(i -> cluster.updateMachine(node(i).toBuilder().taint(pool).build()));
    IntStream.range(0, 3).forEach(i -> place(cluster, replica));
    scored.clear();

    IntStream.range(0, 10).forEach(i -> place(cluster, replica));

    // The machine that took the last one, in each of two rankings.
    assertThat(scored).hasSize(2 * 10);
  }

  @Test
  void aPolicyWithPartsIsScoredByThemWhateverElseItOverrides() {
    Cluster cluster =
        Fixtures.cluster(
            () ->
                new Fixtures.Custom(ScoreScope.SHAPE, (request, machine) -> 0) {
                  @Override
                  public List<ScorePart> scoreParts() {
                    return List.of(
                        ScorePart.of("roomy", 1, mostFree).when((request, view) -> true));
                  }

                  @Override
                  public void scoreAll(ScoreSheet sheet) {}
                },
            machine("a", 9, 9),
            machine("b", 99, 99));

    assertThat(cluster.explain(request("x", 1, 1), "custom").chosen()).hasValue("b");
    assertThat(
            Stream.of("x", "y", "z")
                .map(name -> Fixtures.machineOf(cluster.place(request(name, 1, 1), "custom"))))
        .containsOnly("b");
  }

  @Test
  void requestsThatDifferOnlyInWhatNoPartReadsShareTheirScores() {
    Supplier<PlacementPolicy> policy =
        () ->
            new Fixtures.Custom(ScoreScope.ANYTHING, mostFree) {
              @Override
              public List<ScorePart> scoreParts() {
                return List.of(
                    ScorePart.of("roomy", 1, mostFree)
                        .dependsOnMachineAlone()
                        .normalized(Normalizer.PERCENT_OF_RANGE),
                    ScorePart.of(
                        "by-name",
                        1,
                        (request, machine) ->
                            request.name().hashCode() % machine.capacity().milliCpu()));
              }
            };
    Cluster cluster = warmed(policy, request("c", 1, 1));

    IntStream.range(0, 50)
        .forEach(i -> place(cluster, small("c").label("app", "a" + i).image("i" + i).build()));

    assertThat(scored).hasSize(50);
  }

  private Cluster warmed(Supplier<PlacementPolicy> policy, Request request) {
    Cluster cluster = fleet(policy);
    IntStream.range(0, 12).forEach(i -> place(cluster, request));
    scored.clear();
    return cluster;
  }

  private void place(Cluster cluster, Request request) {
    cluster.place(request.named("c" + names++), "custom").orThrow();
  }

  private static Cluster fleet(Supplier<PlacementPolicy> policy) {
    return Fixtures.cluster(
        policy, IntStream.range(0, MACHINES).mapToObj(IndexWorkTest::node).toArray(Machine[]::new));
  }

  /** Each zone's machines are much smaller than those of the one before. */
  private static Machine node(int number) {
    int zone = number * 3 / MACHINES;
    return machine("m%04d".formatted(number), 64 >> zone, 99).toBuilder()
        .label("zone", "" + zone)
        .label("rack", "" + number / 50)
        .build();
  }
}
