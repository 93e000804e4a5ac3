package dev.stowage.benchmarks.planning;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Comparator.comparingLong;

import ai.timefold.solver.core.api.domain.entity.PlanningEntity;
import ai.timefold.solver.core.api.domain.solution.PlanningEntityCollectionProperty;
import ai.timefold.solver.core.api.domain.solution.PlanningScore;
import ai.timefold.solver.core.api.domain.solution.PlanningSolution;
import ai.timefold.solver.core.api.domain.valuerange.ValueRangeProvider;
import ai.timefold.solver.core.api.domain.variable.PlanningVariable;
import ai.timefold.solver.core.api.score.buildin.hardmediumsoftlong.HardMediumSoftLongScore;
import ai.timefold.solver.core.api.score.calculator.IncrementalScoreCalculator;
import ai.timefold.solver.core.api.solver.SolverFactory;
import ai.timefold.solver.core.config.score.director.ScoreDirectorFactoryConfig;
import ai.timefold.solver.core.config.solver.SolverConfig;
import com.google.common.base.Stopwatch;
import com.google.common.math.StatsAccumulator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Packs the same instances with the planner, and with Timefold in ten times the planner's time:
 * {@code FOLDER SUMMARY STEP}. Timefold has its default phases, its fastest kind of score
 * calculation, the largest items first, and a third score level that rewards fuller machines.
 */
@SuppressWarnings(
    "NullAway.Init") // Timefold makes these classes by reflection, and then sets their fields.
public final class TimefoldComparison {
  private TimefoldComparison() {}

  public static void main(String[] args) throws IOException {
    List<Instance.Known> sample =
        Instance.sample(Path.of(args[0]), Path.of(args[1]), Integer.parseInt(args[2]));
    Instance first = Instance.read(sample.get(0).file());
    first.machinesUsed(1);
    solve(first, Duration.ofSeconds(3));
    StatsAccumulator ours = new StatsAccumulator();
    StatsAccumulator theirs = new StatsAccumulator();
    int worse = 0;
    for (Instance.Known known : sample) {
      Instance instance = Instance.read(known.file());
      Stopwatch watch = Stopwatch.createStarted();
      int planned = instance.machinesUsed(1);
      long solved = solve(instance, Duration.ofMillis(10 * watch.elapsed().toMillis()));
      ours.add(100.0 * planned / known.optimum() - 100);
      theirs.add(100.0 * (double) solved / known.optimum() - 100);
      worse += planned > solved ? 1 : 0;
    }
    System.out.printf(
        "%d instances: the planner is %.2f%% over the optimum, and Timefold %.2f%%; the planner is worse on %d%n",
        sample.size(), ours.mean(), theirs.mean(), worse);
  }

  private static long solve(Instance instance, Duration time) {
    Packing problem = new Packing();
    problem.capacity = instance.capacity();
    problem.machines = IntStream.range(0, instance.items().size()).boxed().toList();
    problem.items =
        instance.items().stream()
            .sorted(comparingLong(size -> -LongStream.of(size).sum()))
            .map(
                size -> {
                  Piece piece = new Piece();
                  piece.size = size;
                  return piece;
                })
            .toList();
    SolverConfig config =
        new SolverConfig()
            .withSolutionClass(Packing.class)
            .withEntityClasses(Piece.class)
            .withScoreDirectorFactory(
                new ScoreDirectorFactoryConfig().withIncrementalScoreCalculatorClass(Scoring.class))
            .withTerminationSpentLimit(time);
    Packing best = SolverFactory.<Packing>create(config).buildSolver().solve(problem);
    checkState(best.score.isFeasible(), "Timefold overfilled a machine");
    // An item that it had no time to place counts as a machine.
    return -best.score.mediumScore()
        + best.items.stream().filter(piece -> piece.machine == null).count();
  }

  @PlanningEntity
  public static class Piece {
    long[] size;
    @PlanningVariable @Nullable Integer machine;
  }

  @PlanningSolution
  public static class Packing {
    long[] capacity;
    @ValueRangeProvider List<Integer> machines;
    @PlanningEntityCollectionProperty List<Piece> items;
    @PlanningScore HardMediumSoftLongScore score;
  }

  public static class Scoring
      implements IncrementalScoreCalculator<Packing, HardMediumSoftLongScore> {
    private long[] capacity;
    private long[][] loads;
    private int[] counts;
    private long excess;
    private long used;
    private long squares;

    @Override
    public void resetWorkingSolution(Packing packing) {
      capacity = packing.capacity;
      loads = new long[packing.machines.size()][capacity.length];
      counts = new int[loads.length];
      excess = 0;
      used = 0;
      squares = 0;
      packing.items.forEach(piece -> count(piece, 1));
    }

    private void count(Object entity, int sign) {
      Piece piece = (Piece) entity;
      if (piece.machine != null) {
        int machine = piece.machine;
        for (int d = 0; d < capacity.length; d++) {
          long before = loads[machine][d];
          long after = before + sign * piece.size[d];
          loads[machine][d] = after;
          excess += Math.max(0, after - capacity[d]) - Math.max(0, before - capacity[d]);
          squares += after * after - before * before;
        }
        used += Integer.signum(counts[machine] + sign) - Integer.signum(counts[machine]);
        counts[machine] += sign;
      }
    }

    @Override
    public void beforeEntityAdded(Object entity) {}

    @Override
    public void afterEntityAdded(Object entity) {
      count(entity, 1);
    }

    @Override
    public void beforeVariableChanged(Object entity, String variable) {
      count(entity, -1);
    }

    @Override
    public void afterVariableChanged(Object entity, String variable) {
      count(entity, 1);
    }

    @Override
    public void beforeEntityRemoved(Object entity) {
      count(entity, -1);
    }

    @Override
    public void afterEntityRemoved(Object entity) {}

    @Override
    public HardMediumSoftLongScore calculateScore() {
      return HardMediumSoftLongScore.of(-excess, -used, squares);
    }
  }
}
