package dev.stowage.reports.internal.shared;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.simulator.CellResult;
import dev.stowage.simulator.SimulationResult;
import dev.stowage.simulator.Timing;
import dev.stowage.spi.Resources;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One policy's run, as it is printed. Times are in seconds, and shares in percent. */
public record SimulationReport(
    String policy,
    BigDecimal endTime,
    int submitted,
    int finished,
    long evictions,
    Map<String, BigDecimal> allocated,
    Map<String, BigDecimal> allocatedWhileWaiting,
    List<Queue> queues,
    List<Unrun> rejected,
    List<Unrun> leftWaiting,
    @Nullable BigDecimal cost,
    Map<String, Integer> machinesOrdered,
    List<ScenarioReport> workloads,
    Map<String, Integer> waitingByReason,
    @Nullable BigDecimal imbalance,
    Map<String, BigDecimal> ownFigures,
    @Nullable BigDecimal meanWait,
    @Nullable BigDecimal meanBoundedSlowdown,
    int promised,
    int promisesKept,
    int timedOut,
    List<Unrun> rejectedWindows,
    @Nullable LendingReport lending,
    List<Cell> cells) {
  /** One cell of a federation. */
  public record Cell(
      String cell,
      int machines,
      long starts,
      long evictions,
      long movedIn,
      Map<String, BigDecimal> allocated) {
    static Cell of(CellResult cell, SimulationResult result) {
      QueueFigures all = cell.figures().queues().get(0);
      return new Cell(
          cell.id(),
          cell.machines().size(),
          all.starts(),
          all.evictions(),
          cell.movedIn(),
          shares(resource -> allocated(cell.machines(), resource, result)));
    }

    private static OptionalDouble allocated(
        List<Machine> machines, String resource, SimulationResult result) {
      double had = 0;
      double used = 0;
      for (Machine machine : machines) {
        had += (double) machine.capacity().get(resource);
        used += result.allocatedOn(machine.id(), resource);
      }
      return had > 0 ? OptionalDouble.of(100 * used / had) : OptionalDouble.empty();
    }
  }

  public record Unrun(String container, String code, String message) {}

  public record Queue(
      String queue,
      long starts,
      long evictions,
      int leftWaiting,
      BigDecimal waitP50,
      BigDecimal waitP95,
      BigDecimal waitMax,
      BigDecimal cpuSeconds,
      BigDecimal memoryMbSeconds,
      BigDecimal gpuSeconds) {
    static Queue of(QueueFigures figures) {
      return new Queue(
          figures.path(),
          figures.starts(),
          figures.evictions(),
          figures.waiting(),
          Words.seconds(figures.waitTime(50)),
          Words.seconds(figures.waitTime(95)),
          Words.seconds(figures.waitTime(100)),
          rounded(figures.resourceSeconds(Resources.CPU) / 1000),
          rounded(figures.resourceSeconds(Resources.MEMORY) / Resources.MB),
          rounded(figures.resourceSeconds(Resources.GPU) / 1000));
    }
  }

  public static SimulationReport of(String policy, SimulationResult result) {
    List<QueueFigures> queues = result.figures().queues();
    Timing timing = result.timing();
    return new SimulationReport(
        policy,
        Words.seconds(result.endTime()),
        result.submitted(),
        result.finished(),
        queues.get(0).evictions(),
        shares(result::allocated),
        shares(result::allocatedWhileWaiting),
        queues.stream().map(Queue::of).toList(),
        unrun(result.rejected()),
        result.leftWaiting().entrySet().stream()
            .map(
                each ->
                    new Unrun(
                        each.getKey(),
                        each.getValue().code(),
                        each.getKey() + ": " + each.getValue().message()))
            .toList(),
        result.cost().isPresent()
            ? Words.plain(Words.rounded(result.cost().getAsDouble(), 4))
            : null,
        result.ordered(),
        result.workloads().stream().map(ScenarioReport::of).toList(),
        result.figures().waitingByReason(),
        result.imbalance().isPresent() ? rounded(result.imbalance().getAsDouble()) : null,
        ImmutableMap.copyOf(
            Maps.transformValues(
                result.ownFigures(), value -> Words.plain(Words.rounded(value, 4)))),
        timing.meanWait().map(wait -> rounded(wait.toMillis() / 1000.0)).orElse(null),
        timing.meanBoundedSlowdown().isPresent()
            ? Words.plain(Words.rounded(timing.meanBoundedSlowdown().getAsDouble(), 2))
            : null,
        timing.promised(),
        timing.promisesKept(),
        timing.timedOut(),
        unrun(result.rejectedWindows()),
        result.lending().map(lending -> LendingReport.of(lending, result.figures())).orElse(null),
        result.cells().stream().map(cell -> Cell.of(cell, result)).toList());
  }

  private static List<Unrun> unrun(Map<String, Rejection> rejected) {
    return rejected.entrySet().stream()
        .map(each -> new Unrun(each.getKey(), each.getValue().code(), each.getValue().message()))
        .toList();
  }

  private static Map<String, BigDecimal> shares(Function<String, OptionalDouble> shareOf) {
    Map<String, BigDecimal> shares = new LinkedHashMap<>();
    Dimensions.NAMES.forEach(
        resource ->
            shareOf.apply(resource).ifPresent(share -> shares.put(resource, rounded(share))));
    return shares;
  }

  private static BigDecimal rounded(double number) {
    return Words.plain(Words.rounded(number, 1));
  }
}
