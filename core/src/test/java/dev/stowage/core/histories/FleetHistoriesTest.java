package dev.stowage.core.histories;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every fast path beside the plain scan, on fleets where trees split and caches evict. For a long
 * run, set {@code stowage.fleetSteps}, and {@code stowage.fleetSeed} for other histories.
 */
class FleetHistoriesTest {
  private static final long STEPS =
      Long.getLong("stowage.fleetSteps", 36_000L * Integer.getInteger("stowage.scale", 1));
  private static final long FIRST_SEED = Long.getLong("stowage.fleetSeed", 0);
  private static final long MOST_STEPS_EACH = 400_000;

  /** Those that are slow to scan share a history with a quick one. */
  private static final List<List<String>> POLICIES =
      List.of(
          List.of("most-free-cpu"),
          List.of("binpack"),
          List.of("kubernetes", "most-free-memory"),
          List.of("most-free-cpu", "most-free-memory", "spread"),
          List.of("by-machine", "by-shape"),
          List.of("by-parts", "spread", "binpack"),
          List.of("fgd", "tight", "random", "binpack", "by-machine", "by-machine"),
          List.of("kubernetes", "binpack", "by-machine"),
          List.of("by-shape", "most-free-cpu"));

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + histories());
  }

  private static long histories() {
    return Math.max(POLICIES.size(), STEPS / MOST_STEPS_EACH);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyPlacementIsThePlainScans(long seed) {
    long steps = LongMath.divide(STEPS, histories(), RoundingMode.CEILING);
    int machines = seed % 10 == 3 ? 4000 : seed % 10 == 0 ? 2000 : 1000;
    FleetHistory history =
        new FleetHistory(seed, machines, POLICIES.get(Math.floorMod(seed, POLICIES.size())));

    history.play(steps);

    System.out.printf(
        "seed %d: %d steps, %d placed, %d refused%n",
        seed, steps, history.placed(), history.refused());
    assertThat(history.placed()).isGreaterThan(steps / 50);
    assertThat(history.refused()).isPositive();
  }
}
