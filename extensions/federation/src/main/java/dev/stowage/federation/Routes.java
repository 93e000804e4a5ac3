package dev.stowage.federation;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A router's decisions. Callers hold its lock. */
final class Routes {
  /** A cell works out its queues afresh whenever they change. */
  private static final Duration SPLIT_EVERY = Duration.ofSeconds(5);

  final Control control;
  final Cells cells;
  final Jobs jobs;
  final Submissions submissions;

  private final Scheduler books;
  private final CellRule rule;
  private final Gate gate;
  private final Moves moves;
  private final Assignments assignments;
  private final Exchanges exchanges;
  private List<QueueSpec> queues;
  private Instant nextSplit = Instant.MIN;

  Routes(Scheduler books, CellRule rule, Times times) {
    this.books = books;
    this.rule = rule;
    control = books.control();
    queues = control.queues();
    cells = new Cells(control);
    moves = new Moves(cells);
    jobs = new Jobs(control);
    gate = new Gate(queues);
    submissions = new Submissions(jobs, gate, () -> queues);
    assignments = new Assignments(jobs, gate, moves);
    exchanges = new Exchanges(cells, jobs, moves, assignments, times);
    for (Job job : jobs.restore(id -> cells.getOrAdd(id, now()))) {
      if (job.cell != null) {
        job.stage = Job.Stage.SENT;
        job.cell.tickets.put(job.ticket, job);
        assignments.count(job, 1);
      } else if (job.stage == Job.Stage.HELD) {
        gate.hold(job);
      }
    }
  }

  private Instant now() {
    return control.clock().instant();
  }

  Consumer<CellReport> inboxOf(CellState cell) {
    return report -> exchanges.arrived(cell, report);
  }

  void join(String id, Cell link, double weight) {
    CellState cell = cells.getOrAdd(id, now());
    cell.link = link;
    cell.weight = weight;
    cell.hasNews = true;
    cells.changed();
  }

  void drain(String id, boolean draining) {
    CellState cell = cells.get(id);
    cells.setDraining(cell, draining);
    cell.hasNews = true;
    cell.tickets.values().forEach(assignments::recallIfDraining);
  }

  void remove(String id) {
    CellState cell = cells.get(id);
    checkState(
        cell.state != CellStatus.State.ACTIVE || cell.tickets.isEmpty(),
        "cell %s still has work; it can be removed once it is drained and that work has ended",
        id);
    exchanges.fail(cell);
    cells.remove(cell);
  }

  void cancel(Job job) {
    if (job.cell == null) {
      gate.drop(job);
      jobs.end(job, name -> WorkState.CANCELLED);
    } else if (!job.cancelled) {
      job.cancelled = true;
      moves.remove(job);
      Moves.settle(job);
      job.cell.wishes.put(job.ticket, Wishes.Kind.CANCEL);
      jobs.save(job);
    }
  }

  Routing statusOf(Job job, String name) {
    return new Jobs.Status(
        job.members().stream().filter(each -> each.name().equals(name)).findAny().orElseThrow(),
        job.state(),
        Jobs.cellOf(job),
        job.stage == Job.Stage.GATHERING
            ? "gang-incomplete"
            : job.stage == Job.Stage.HELD ? gate.whyHeld(job) : "",
        Optional.empty());
  }

  void reconfigure(List<QueueSpec> others) {
    Set<String> leaves = Set.copyOf(QueueShares.of(others, Resources.NONE).leaves());
    jobs.all()
        .forEach(
            job ->
                checkArgument(
                    leaves.contains(job.queue),
                    "queue %s has work, so it must stay a leaf",
                    job.queue));
    books.reconfigure(others);
    queues = List.copyOf(others);
    gate.reset(queues, cells.capacity(), cells.all());
    cells.changed();
  }

  void route(Exchanges.Sender sender) {
    Instant now = now();
    exchanges.receive(now);
    boolean otherCells = cells.takeChanged();
    if (otherCells) {
      gate.reset(queues, cells.capacity(), cells.all());
      recallWhatIsOverACeiling();
    }
    gate.release(job -> !cells.couldTake(job).isEmpty(), this::sendHome);
    if (otherCells || !splitTime().isAfter(now)) {
      splitGuarantees();
      nextSplit = now.plus(SPLIT_EVERY);
    }
    exchanges.send(now, sender);
  }

  /** A ceiling falls with the capacity, or by a change of the queues. What runs stays. */
  private void recallWhatIsOverACeiling() {
    List<Job> over = new ArrayList<>();
    for (Job job : Lists.reverse(moves.movable())) {
      gate.count(job, -1);
      if (gate.admits(job)) {
        gate.count(job, 1);
      } else {
        over.add(job);
      }
    }
    for (Job job : over) {
      gate.count(job, 1);
      moves.recall(job, null);
    }
  }

  /** A rule that throws must not keep the cells from hearing of their leases. */
  private void sendHome(Job job) {
    CellState cell;
    try {
      cell = choose(job);
    } catch (RuntimeException broken) {
      jobs.reject(job, "rule-failed", "the rule failed: " + broken);
      return;
    }
    assignments.send(job, cell);
  }

  private CellState choose(Job job) {
    List<CellState> possible = cells.couldTake(job);
    CellState home = jobs.homeOf(job);
    if (home != null && possible.contains(home)) {
      return home;
    }
    int index = possible.indexOf(rule.choose(job.members(), possible));
    checkState(index >= 0, "the rule chose a cell that it was not given");
    return possible.get(index);
  }

  private Instant splitTime() {
    return assignments.hasChanged() && Guarantees.any(queues) ? nextSplit : Instant.MAX;
  }

  private void splitGuarantees() {
    assignments.seen();
    List<CellState> known = cells.all().stream().filter(cell -> !cell.identity.isEmpty()).toList();
    Guarantees guarantees = new Guarantees(queues, gate.shares(), List.copyOf(cells.all()));
    if (Guarantees.any(queues)) {
      known.stream()
          .flatMap(cell -> cell.tickets.values().stream())
          .filter(job -> job.stage != Job.Stage.RUNNING && !job.cancelled)
          .sorted(Job.ORDER)
          .forEachOrdered(job -> giveItsPart(job, guarantees));
    }
    guarantees.finish();
    for (CellState cell : known) {
      List<QueueSpec> own = guarantees.forCell(cell);
      if (!own.equals(cell.queues)) {
        cell.queues = own;
        cell.wishes.put(Wishes.QUEUES, Wishes.Kind.QUEUES);
      }
    }
  }

  /** If all of its cell is promised to others, it goes to one in which it can preempt. */
  private void giveItsPart(Job job, Guarantees guarantees) {
    CellState own = requireNonNull(job.target != null ? job.target : job.cell);
    guarantees
        .giveTo(
            job,
            () ->
                Stream.concat(
                    Stream.of(own),
                    Moves.canMove(job) ? cells.couldTake(job).stream() : Stream.empty()))
        .filter(cell -> !cell.equals(own))
        .ifPresent(cell -> moves.recall(job, cell));
  }

  Optional<Instant> nextWake() {
    Instant next =
        gate.isDue() || cells.hasChanged() || !jobs.untold.isEmpty()
            ? Instant.MIN
            : Comparators.min(exchanges.nextDue(), splitTime());
    return next.equals(Instant.MAX) ? Optional.empty() : Optional.of(Comparators.max(next, now()));
  }
}
