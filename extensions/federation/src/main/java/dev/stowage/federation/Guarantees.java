package dev.stowage.federation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Splits each queue's guarantee between the cells: first to where its work runs, then job by job to
 * where that waits, and the rest to where there is most to spare. Each cell's scheduler then
 * preempts for its part.
 */
final class Guarantees {
  private static final String ROOT = "root";

  private final List<QueueSpec> queues;
  private final QueueShares shares;
  private final List<CellState> cells;

  /** By queue and cell. */
  private final Table<String, CellState, Resources> parts = HashBasedTable.create();

  /** By queue, what has gone to no cell yet. */
  private final Map<String, Resources> rest = new HashMap<>();

  Guarantees(List<QueueSpec> queues, QueueShares shares, List<CellState> cells) {
    this.queues = queues;
    this.shares = shares;
    this.cells = cells;
    giveToWhatRuns(queues, "");
  }

  static boolean any(List<QueueSpec> queues) {
    return queues.stream()
        .anyMatch(queue -> !queue.guarantee().equals(Quota.NONE) || any(queue.children()));
  }

  private void giveToWhatRuns(List<QueueSpec> siblings, String prefix) {
    for (QueueSpec queue : siblings) {
      String path = prefix + queue.name();
      rest.put(path, shares.guarantee(path));
      split(path, cell -> cell.runningUnder(path), 1);
      giveToWhatRuns(queue.children(), path + ".");
    }
  }

  /**
   * Gives out what is left of a guarantee in proportion to some amounts, up to so many times those.
   */
  private void split(String path, Function<CellState, Resources> amountsOf, double mostTimes) {
    Map<CellState, Resources> amounts = Maps.toMap(cells, amountsOf::apply);
    Resources left = restOf(path);
    for (String resource : left.names()) {
      double sum =
          amounts.values().stream().mapToDouble(each -> Math.max(0, each.get(resource))).sum();
      double times = sum == 0 ? 0 : Math.min(mostTimes, Math.max(0, left.get(resource)) / sum);
      amounts.forEach(
          (cell, each) ->
              give(
                  path,
                  cell,
                  Resources.NONE.with(
                      resource, Math.round(times * Math.max(0, each.get(resource))))));
    }
  }

  private Resources restOf(String path) {
    return requireNonNull(rest.get(path));
  }

  private Resources partOf(String path, CellState cell) {
    return path.equals(ROOT)
        ? cell.capacity()
        : requireNonNullElse(parts.get(path, cell), Resources.NONE);
  }

  private void give(String path, CellState cell, Resources amounts) {
    parts.put(path, cell, partOf(path, cell).plus(amounts));
    rest.put(path, restOf(path).minus(amounts));
  }

  /** What a queue has in a cell beyond the parts of its children. */
  private Resources spare(String parent, List<QueueSpec> children, CellState cell) {
    String prefix = parent.equals(ROOT) ? "" : parent + ".";
    return children.stream()
        .map(child -> partOf(prefix + child.name(), cell))
        .reduce(partOf(parent, cell), Resources::minus);
  }

  /**
   * Those of a job's amounts that a queue is guaranteed, if what is left covers them all; else
   * none.
   */
  private Resources covered(String path, Job job) {
    Resources covered = Resources.NONE;
    for (String resource : shares.guarantee(path).names()) {
      covered = covered.with(resource, job.amounts().get(resource));
    }
    return fit(covered, restOf(path)) ? covered : Resources.NONE;
  }

  private static boolean fit(Resources asked, Resources room) {
    return asked.names().stream().allMatch(resource -> asked.get(resource) <= room.get(resource));
  }

  /**
   * Gives a waiting job its part, if its guarantee still covers it.
   *
   * @param possible the cells in which it could have that, the best first
   * @return the cell in which it has; empty if none
   */
  Optional<CellState> giveTo(Job job, Supplier<Stream<CellState>> possible) {
    List<String> lineage = Gate.lineageOf(job.queue);
    Map<String, Resources> owed = Maps.toMap(lineage, path -> covered(path, job));
    Resources ofBranch = covered(lineage.get(0), job);
    if (owed.values().stream().allMatch(Resources.NONE::equals)) {
      return Optional.empty();
    }
    Optional<CellState> chosen =
        possible.get().filter(cell -> fit(ofBranch, spare(ROOT, queues, cell))).findFirst();
    chosen.ifPresent(cell -> owed.forEach((path, amounts) -> give(path, cell, amounts)));
    return chosen;
  }

  /** Gives out the rest, so that work which comes before the next split finds some guarantee. */
  void finish() {
    giveTheRest(ROOT, queues);
  }

  private void giveTheRest(String parent, List<QueueSpec> children) {
    Map<CellState, Resources> spare = Maps.toMap(cells, cell -> spare(parent, children, cell));
    for (QueueSpec child : children) {
      String path = parent.equals(ROOT) ? child.name() : parent + "." + child.name();
      split(path, cell -> requireNonNull(spare.get(cell)), Double.POSITIVE_INFINITY);
      giveTheRest(path, child.children());
    }
  }

  /** The tree as one cell is to have it. Ceilings and caps are the router's to keep. */
  List<QueueSpec> forCell(CellState cell) {
    return forCell(cell, queues, "");
  }

  private List<QueueSpec> forCell(CellState cell, List<QueueSpec> siblings, String prefix) {
    return siblings.stream()
        .map(
            queue ->
                queue.toBuilder()
                    .guarantee(Quota.of(partOf(prefix + queue.name(), cell)))
                    .ceiling(Quota.NONE)
                    .maxRunning(Integer.MAX_VALUE)
                    .maxWaiting(Integer.MAX_VALUE)
                    .maxShapes(Integer.MAX_VALUE)
                    .children(forCell(cell, queue.children(), prefix + queue.name() + "."))
                    .build())
        .toList();
  }
}
