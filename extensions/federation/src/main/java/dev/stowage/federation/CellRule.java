package dev.stowage.federation;

import com.google.common.hash.Hashing;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Chooses the home of an application, a gang or a piece of work. */
@FunctionalInterface
public interface CellRule {
  /**
   * Chooses one of some cells. It is called under the router's lock, and must keep none of them.
   *
   * @param work one piece, or a whole gang
   * @param cells those that take work and where it could fit, by their ids; never empty
   */
  CellStatus choose(List<Work> work, List<? extends CellStatus> cells);

  /**
   * The cell that would have the least load for its weight. That is the larger of the shares of its
   * CPU and its memory that are assigned, plus the share of its GPUs, so that other work leaves
   * those reachable.
   */
  static CellRule load() {
    return (work, cells) -> {
      Resources more = Job.sum(work);
      return least(cells, cell -> loadOf(cell.assigned(), more, cell.capacity()) / cell.weight());
    };
  }

  /** Each cell in turn, as often as its weight says. Give each router its own. */
  static CellRule weight() {
    Map<String, Double> credit = new HashMap<>();
    return (work, cells) -> {
      double all = cells.stream().mapToDouble(CellStatus::weight).sum();
      cells.forEach(cell -> credit.merge(cell.id(), cell.weight() / all, Double::sum));
      CellStatus chosen = least(cells, cell -> -credit.getOrDefault(cell.id(), 0.0));
      credit.merge(chosen.id(), -1.0, Double::sum);
      return chosen;
    };
  }

  /**
   * By the name of the application, the gang or the work, and in proportion to the weights. When a
   * cell comes or goes, only the names that it wins or had change their home.
   */
  static CellRule hash() {
    return (work, cells) -> {
      Work first = work.get(0);
      String key = first.application().or(first::gang).orElse(first.name());
      return least(
          cells,
          cell -> {
            long bits = Hashing.murmur3_128().hashUnencodedChars(cell.id() + "\n" + key).asLong();
            return -StrictMath.log(((bits >>> 11) + 1) * 0x1p-53) / cell.weight();
          });
    };
  }

  /**
   * A cell with the most of the work's {@linkplain Work#preferredMachines preferred machines}, and
   * among those by another rule.
   */
  static CellRule locality(CellRule otherwise) {
    return (work, cells) -> {
      ToLongFunction<CellStatus> preferred =
          cell ->
              work.stream()
                  .flatMap(each -> each.preferredMachines().stream())
                  .filter(cell::hasMachine)
                  .count();
      long most = cells.stream().mapToLong(preferred).max().orElseThrow();
      return otherwise.choose(
          work, cells.stream().filter(cell -> preferred.applyAsLong(cell) == most).toList());
    };
  }

  private static CellStatus least(
      List<? extends CellStatus> cells, ToDoubleFunction<CellStatus> cost) {
    CellStatus best = cells.get(0);
    double least = Double.POSITIVE_INFINITY;
    for (CellStatus cell : cells) {
      double own = cost.applyAsDouble(cell);
      if (own < least) {
        best = cell;
        least = own;
      }
    }
    return best;
  }

  private static double loadOf(Resources has, Resources more, Resources whole) {
    double cpu = ((double) has.milliCpu() + more.milliCpu()) / Math.max(1, whole.milliCpu());
    double memory =
        ((double) has.memoryBytes() + more.memoryBytes()) / Math.max(1, whole.memoryBytes());
    return Math.max(cpu, memory)
        + (whole.milliGpu() == 0
            ? 0
            : ((double) has.milliGpu() + more.milliGpu()) / whole.milliGpu());
  }
}
