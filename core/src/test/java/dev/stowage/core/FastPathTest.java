package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Fleets large enough to split, wear out and rebuild the index, and to overrun the change log. */
class FastPathTest {
  @ParameterizedTest
  @CsvSource({"0, 40", "0, 1500", "1, 1500", "3, 1500", "2, 40", "2, 700"})
  void churnGivesTheScansAnswers(String policy, int machineCount) {
    Random random = new Random(machineCount);
    Machine[] machines =
        IntStream.range(0, machineCount)
            .mapToObj(i -> machine("m" + i, 4 + random.nextInt(12), 4 + random.nextInt(60)))
            .toArray(Machine[]::new);
    Scorer scorer = Policies.discover().get(policy).newInstance(Map.of(), 0);
    Cluster fast = cluster(machines);
    Cluster scan = cluster(() -> new Fixtures.Custom(ScoreScope.ANYTHING, scorer), machines);

    for (int step = 0; step < 20_000; step++) {
      String name = "c" + random.nextInt(4 * machineCount);
      assertThat(fast.stop(name).isAccepted()).isEqualTo(scan.stop(name).isAccepted());
      // One shape is rare, so that its table falls far behind.
      Request request =
          step % 3000 < 2
              ? request(name, 5, 5)
              : request(name, 1 + random.nextInt(4), 1 << random.nextInt(5));
      assertThat(fast.place(request, policy)).hasToString(scan.place(request, "custom").toString());
    }
  }

  @Test
  void theIndexScoresOnlyWhatChanged() {
    assertThat(scoresAskedFor(ScoreScope.MACHINE, 1)).isEqualTo(100 + 49);
  }

  @Test
  void theCacheScansAShapeTwiceAndThenScoresOnlyWhatChanged() {
    assertThat(scoresAskedFor(ScoreScope.SHAPE, 1)).isEqualTo(2 * 100 + 48);
  }

  @Test
  void shapesThatNeverRepeatCostOneScanEach() {
    assertThat(scoresAskedFor(ScoreScope.SHAPE, 50)).isEqualTo(50 * 100);
  }

  @Test
  void aFullCacheTakesInEverySixteenthShapeAndDropsTheEldest() {
    AtomicInteger asked = new AtomicInteger();
    Cluster cluster = counting(ScoreScope.SHAPE, 2, asked);
    IntUnaryOperator scoresFor =
        shape -> {
          asked.set(0);
          cluster.place(request("c", 1, shape), "custom").orThrow();
          cluster.stop("c").orThrow();
          return asked.get();
        };
    assertThat(IntStream.rangeClosed(2, 2049).map(turn -> scoresFor.applyAsInt(turn / 2)))
        .containsOnly(2);

    // Both machines are scored until the shape has a table; then only the one that changed.
    assertThat(IntStream.range(0, 18).map(unused -> scoresFor.applyAsInt(2000)).sum())
        .isEqualTo(17 * 2 + 1);
    assertThat(scoresFor.applyAsInt(2)).isEqualTo(1);
    assertThat(scoresFor.applyAsInt(1)).isEqualTo(2);
  }

  @Test
  void aShapeSeenOnceIsForgottenAfterManyOthers() {
    AtomicInteger asked = new AtomicInteger();
    Cluster cluster = counting(ScoreScope.SHAPE, 2, asked);
    IntStream shapes = IntStream.concat(IntStream.rangeClosed(1, 1025), IntStream.of(1, 1));

    shapes.forEach(shape -> cluster.preview(List.of(request("c", 1, shape)), "custom"));

    assertThat(asked).hasValue(1027 * 2);
  }

  /** Over 50 placements on 100 machines. */
  private static int scoresAskedFor(ScoreScope scope, int shapes) {
    AtomicInteger asked = new AtomicInteger();
    Cluster cluster = counting(scope, 100, asked);
    for (int i = 0; i < 50; i++) {
      cluster.place(request("c" + i, 1, 1 + i % shapes), "custom").orThrow();
    }
    return asked.get();
  }

  private static Cluster counting(ScoreScope scope, int machineCount, AtomicInteger asked) {
    return cluster(
        () ->
            new Fixtures.Custom(
                scope,
                (request, machine) -> {
                  asked.incrementAndGet();
                  return machine.free().milliCpu();
                }),
        IntStream.range(0, machineCount)
            .mapToObj(i -> machine("m" + i, 100, 10_000))
            .toArray(Machine[]::new));
  }

  @ParameterizedTest
  @EnumSource(ScoreScope.class)
  void theLowestScoreStillWinsWhenAlone(ScoreScope scope) {
    Cluster cluster =
        cluster(
            () -> new Fixtures.Custom(scope, (request, machine) -> Long.MIN_VALUE),
            machine("b", 9, 9),
            machine("a", 1, 1));
    assertThat(
            Stream.of("x", "y", "z")
                .map(name -> Fixtures.machineOf(cluster.place(request(name, 1, 1), "custom"))))
        .containsExactly("a", "b", "b");
  }
}
