package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Moves waiting jobs to cells that have room. Each cell is asked how many of them could start
 * there, so the router need not follow its machines. A job is sent on only once its old cell has
 * given it back.
 */
final class Moves {
  private static final int MOST_KINDS = 32;
  private static final int MOST_OF_A_KIND = 256;

  /** A cell may have room for a job and still keep it waiting, as for the masters' share. */
  private static final int MOST_MOVES = 5;

  private static final class Backlog {
    final NavigableSet<Job> jobs = new TreeSet<>(Job.ORDER);
    final Multiset<CellState> cells = HashMultiset.create();
  }

  private final Cells cells;
  private final Map<Job.Kind, Backlog> waiting = new LinkedHashMap<>();

  /** Rises when there may be something new to ask. */
  private long version;

  Moves(Cells cells) {
    this.cells = cells;
  }

  long version() {
    return version;
  }

  static boolean canMove(Job job) {
    return job.stage == Job.Stage.WAITING
        && !job.recalled
        && !job.cancelled
        && job.moves < MOST_MOVES;
  }

  /** For a job that waits in its cell. */
  void add(Job job) {
    if (canMove(job)) {
      Backlog backlog = waiting.computeIfAbsent(job.kind(), unused -> new Backlog());
      if (backlog.jobs.add(job) && backlog.cells.add(requireNonNull(job.cell), 1) == 0) {
        version++;
      }
    }
  }

  void remove(Job job) {
    Backlog backlog = waiting.get(job.kind());
    if (backlog != null && backlog.jobs.remove(job)) {
      backlog.cells.remove(job.cell);
      if (backlog.jobs.isEmpty()) {
        version += waiting.size() > MOST_KINDS ? 1 : 0;
        waiting.remove(job.kind());
      }
    }
  }

  List<Job> movable() {
    return waiting.values().stream()
        .flatMap(backlog -> backlog.jobs.stream())
        .sorted(Job.ORDER)
        .toList();
  }

  /** None while jobs are on their way to it, as it would count their room again. */
  List<CellOrders.Probe> probesFor(CellState cell) {
    List<Backlog> chosen =
        !cell.takesWork() || cell.incoming > 0
            ? List.of()
            : waiting.values().stream()
                .filter(
                    backlog ->
                        !backlog.cells.contains(cell)
                            && cells.couldTake(backlog.jobs.first()).contains(cell))
                .skip(cell.probeOffset)
                .limit(MOST_KINDS)
                .toList();
    cell.probed = chosen.stream().map(backlog -> backlog.jobs.first().kind()).toList();
    cell.probedVersion = version;
    return chosen.stream()
        .map(
            backlog ->
                new CellOrders.Probe(
                    backlog.jobs.first().forACell(), Math.min(MOST_OF_A_KIND, backlog.jobs.size())))
        .toList();
  }

  /** Takes a cell's answers to its latest probes. */
  void answered(CellState cell, List<Integer> room) {
    // Kinds that can start nowhere must not hide the rest. A cell with no backlog of its own goes
    // through them at once.
    boolean more = room.size() == MOST_KINDS && room.stream().allMatch(count -> count == 0);
    cell.probeOffset = more ? cell.probeOffset + MOST_KINDS : 0;
    cell.hasNews |=
        more && waiting.values().stream().noneMatch(backlog -> backlog.cells.contains(cell));
    for (int i = 0; i < room.size() && cell.takesWork(); i++) {
      Backlog backlog = waiting.get(cell.probed.get(i));
      if (backlog != null && room.get(i) > 0) {
        backlog.jobs.stream()
            .filter(
                job ->
                    !cell.equals(job.cell)
                        && requireNonNull(job.cell).state == CellStatus.State.ACTIVE)
            .limit(room.get(i))
            .toList()
            .forEach(job -> recall(job, cell));
      }
    }
  }

  /** With no target it goes wherever the rule says. */
  void recall(Job job, @Nullable CellState target) {
    remove(job);
    job.recalled = true;
    job.target = target;
    if (target != null) {
      target.incoming++;
    }
    requireNonNull(job.cell).wishes.put(job.ticket, Wishes.Kind.RECALL);
  }

  /** The recall is over, one way or the other. */
  static void settle(Job job) {
    if (job.target != null) {
      job.target.incoming--;
      job.target.hasNews = true;
    }
    job.target = null;
    job.recalled = false;
  }
}
