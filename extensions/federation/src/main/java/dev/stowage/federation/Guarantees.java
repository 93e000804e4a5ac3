package dev.stowage.federation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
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

  /** The queues and kinds of job for which no cell could be cleared. */
  private final SetMultimap<String, Job.Kind> unplaced = HashMultimap.create();

  Guarantees(List<QueueSpec> queues, QueueShares shares, List<CellState> cells) {
    this.queues = queues;
    this.shares = shares;
    this.cells = cells;
    giveToWhatRuns(queues, ROOT);
  }

  static boolean any(List<QueueSpec> queues) {
    return queues.stream()
        .anyMatch(queue -> !queue.guarantee().equals(Quota.NONE) || any(queue.children()));
  }

  private void giveToWhatRuns(List<QueueSpec> siblings, String parent) {
    for (QueueSpec queue : siblings) {
      String path = pathOf(parent, queue);
      rest.put(path, shares.guarantee(path));
      split(path, cell -> cell.runningUnder(path), 1);
      giveToWhatRuns(queue.children(), path);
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

  private static String pathOf(String parent, QueueSpec child) {
    return parent.equals(ROOT) ? child.name() : parent + "." + child.name();
  }

  /** What a queue has in a cell beyond the parts of its children. */
  private Resources spare(String parent, List<QueueSpec> children, CellState cell) {
    return children.stream()
        .map(child -> partOf(pathOf(parent, child), cell))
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
    Resources ofBranch = requireNonNull(owed.get(lineage.get(0)));
    if (owed.values().stream().allMatch(Resources.NONE::equals)
        || unplaced.containsEntry(job.queue, job.kind())) {
      return Optional.empty();
    }
    Optional<CellState> chosen =
        possible
            .get()
            .filter(cell -> fit(ofBranch, spare(ROOT, queues, cell)))
            .findFirst()
            .or(
                () ->
                    possible
                        .get()
                        .filter(cell -> makeRoom(ROOT, queues, ofBranch, cell))
                        .findFirst());
    if (chosen.isEmpty()) {
      if (Moves.canMove(job)) {
        unplaced.put(job.queue, job.kind());
      }
      return chosen;
    }
    String parent = ROOT;
    List<QueueSpec> siblings = queues;
    for (String path : lineage) {
      Resources amounts = requireNonNull(owed.get(path));
      // One resource at a time, as a parent may yet get more of some when the rest is given out.
      for (String resource : amounts.names()) {
        makeRoom(
            parent, siblings, Resources.NONE.with(resource, amounts.get(resource)), chosen.get());
      }
      give(path, chosen.get(), amounts);
      siblings = childrenOf(path, parent, siblings);
      parent = path;
    }
    return chosen;
  }

  private static List<QueueSpec> childrenOf(String path, String parent, List<QueueSpec> siblings) {
    return siblings.stream()
        .filter(each -> pathOf(parent, each).equals(path))
        .findAny()
        .orElseThrow()
        .children();
  }

  /**
   * Frees some of a queue's part in one cell, or changes nothing. A child that runs more than its
   * guarantee is as well served by having its part in other cells in which it runs.
   */
  @CanIgnoreReturnValue
  private boolean makeRoom(
      String parent, List<QueueSpec> children, Resources asked, CellState cell) {
    if (fit(asked, spare(parent, children, cell))) {
      return true;
    }
    Table<String, CellState, Resources> before = HashBasedTable.create(parts);
    for (String resource : asked.names()) {
      for (CellState other : cells) {
        if (!other.equals(cell)) {
          long lack = asked.get(resource) - spare(parent, children, cell).get(resource);
          long room = spare(parent, children, other).get(resource);
          shift(parent, children, resource, Math.min(lack, room), cell, other);
        }
      }
    }
    boolean made = fit(asked, spare(parent, children, cell));
    if (!made) {
      parts.clear();
      parts.putAll(before);
    }
    return made;
  }

  /**
   * Moves up to so much of the children's parts to a cell in which they run uncovered, and says how
   * much.
   */
  @CanIgnoreReturnValue
  private long shift(
      String parent,
      List<QueueSpec> children,
      String resource,
      long most,
      CellState from,
      CellState to) {
    long moved = 0;
    for (QueueSpec child : children) {
      String path = pathOf(parent, child);
      long wanted =
          Math.min(most - moved, to.runningUnder(path).minus(partOf(path, to)).get(resource));
      if (wanted > 0) {
        long own = Math.min(wanted, Math.max(0, spare(path, child.children(), from).get(resource)));
        long amount = own + shift(path, child.children(), resource, wanted - own, from, to);
        give(path, from, Resources.NONE.with(resource, -amount));
        give(path, to, Resources.NONE.with(resource, amount));
        moved += amount;
      }
    }
    return moved;
  }

  /** Gives out the rest, so that work which comes before the next split finds some guarantee. */
  void finish() {
    giveTheRest(ROOT, queues);
  }

  private void giveTheRest(String parent, List<QueueSpec> children) {
    children.forEach(child -> nameEachResource(pathOf(parent, child), parent, children));
    Map<CellState, Resources> spare = Maps.toMap(cells, cell -> spare(parent, children, cell));
    for (QueueSpec child : children) {
      String path = pathOf(parent, child);
      split(path, cell -> requireNonNull(spare.get(cell)), Double.POSITIVE_INFINITY);
      giveTheRest(path, child.children());
    }
  }

  /**
   * A scheduler judges work only by the resources that a guarantee names. So a part with no CPU
   * must have one unit of it, or its memory alone would cover the queue's work.
   */
  private void nameEachResource(String path, String parent, List<QueueSpec> siblings) {
    for (CellState cell : cells) {
      for (String resource : shares.guarantee(path).names()) {
        if (partOf(path, cell).get(resource) == 0
            && spare(parent, siblings, cell).get(resource) > 0) {
          give(path, cell, Resources.NONE.with(resource, 1));
        }
      }
    }
  }

  /** Whether it runs some resource of which not even a unit could be found for it. */
  private boolean isCrowdedOut(String path, CellState cell) {
    return shares.guarantee(path).names().stream()
        .anyMatch(
            resource ->
                partOf(path, cell).get(resource) == 0 && cell.runningUnder(path).get(resource) > 0);
  }

  /** The tree as one cell is to have it. Ceilings and caps are the router's to keep. */
  List<QueueSpec> forCell(CellState cell) {
    return forCell(cell, queues, ROOT, false);
  }

  private List<QueueSpec> forCell(
      CellState cell, List<QueueSpec> siblings, String parent, boolean parentHasNone) {
    return siblings.stream()
        .map(
            queue -> {
              String path = pathOf(parent, queue);
              boolean none = parentHasNone || isCrowdedOut(path, cell);
              return queue.toBuilder()
                  .guarantee(none ? Quota.NONE : Quota.of(partOf(path, cell)))
                  .ceiling(Quota.NONE)
                  .maxRunning(Integer.MAX_VALUE)
                  .maxWaiting(Integer.MAX_VALUE)
                  .maxShapes(Integer.MAX_VALUE)
                  .children(forCell(cell, queue.children(), path, none))
                  .build();
            })
        .toList();
  }
}
