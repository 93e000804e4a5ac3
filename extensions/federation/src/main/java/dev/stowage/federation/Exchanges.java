package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Orders out and reports in. Orders carry all that is still wished for, and a cell takes none that
 * is older than some that it has had, so any may be lost, late or repeated.
 */
final class Exchanges {
  interface Sender {
    void send(CellState cell, Cell link, CellOrders orders);
  }

  private record Arrival(CellState cell, CellReport report) {}

  private final Cells cells;
  private final Jobs jobs;
  private final Moves moves;
  private final Assignments assignments;
  private final Times times;

  /** Under a lock of its own, so that a reply never waits for the router. */
  private final List<Arrival> arrivals = new ArrayList<>();

  Exchanges(Cells cells, Jobs jobs, Moves moves, Assignments assignments, Times times) {
    this.cells = cells;
    this.jobs = jobs;
    this.moves = moves;
    this.assignments = assignments;
    this.times = times;
  }

  void arrived(CellState cell, CellReport report) {
    synchronized (arrivals) {
      arrivals.add(new Arrival(cell, report));
    }
  }

  void receive(Instant now) {
    List<Arrival> taken;
    synchronized (arrivals) {
      taken = List.copyOf(arrivals);
      arrivals.clear();
    }
    for (Arrival each : taken) {
      if (cells.isKnown(each.cell) && each.report.number() > each.cell.heard) {
        receive(each.cell, each.report, now);
      }
    }
    for (CellState cell : cells.all()) {
      if (cell.state != CellStatus.State.FAILED
          && !times.failover(cell.heardAt, cell.lease).isAfter(now)) {
        fail(cell);
      } else if (cell.state == CellStatus.State.ACTIVE
          && cell.heard < cell.sent
          && !retryTime(cell).isAfter(now)) {
        setState(cell, CellStatus.State.SILENT);
      }
    }
  }

  private void setState(CellState cell, CellStatus.State state) {
    if (cell.state != state) {
      cell.state = state;
      cells.changed();
    }
  }

  /**
   * Its lease ran from a time of its own that the router had heard, so it has stopped all by now.
   */
  void fail(CellState cell) {
    setState(cell, CellStatus.State.FAILED);
    List.copyOf(cell.tickets.values()).forEach(assignments::takeBack);
    cell.wishes.clear();
    cell.fleet = Fleet.NONE;
    cell.identity = "";
    // Only an answer to later orders shows that it lives.
    cell.heard = cell.sent;
    cell.hasNews = true;
  }

  private void receive(CellState cell, CellReport report, Instant now) {
    cell.heard = report.number();
    cell.heardAt = now;
    cell.ownTime = report.time();
    cell.problem = report.problem();
    report
        .machines()
        .ifPresent(
            machines -> {
              cell.fleet = new Fleet(machines);
              cells.changed();
            });
    setState(cell, CellStatus.State.ACTIVE);
    boolean met = report.identity().equals(cell.identity);
    List<Long> recalled = met ? cell.wishes.answered(report.number()) : List.of();
    if (!met) {
      meet(cell, report.identity());
    } else if (report.number() > cell.metAt && !cell.lease.equals(times.lease())) {
      cells.setLease(cell, times.lease());
    }
    for (CellReport.TicketStatus standing : report.tickets()) {
      Job job = cell.tickets.get(standing.ticket());
      if (job != null) {
        assignments.heard(job, standing);
      } else if (standing.stage() == CellReport.Stage.WAITING
          || standing.stage() == CellReport.Stage.RUNNING) {
        cell.wishes.put(standing.ticket(), Wishes.Kind.CANCEL);
      }
    }
    // A job that is still there had started, or was about to.
    recalled.stream().map(cell.tickets::get).filter(Objects::nonNull).forEach(this::kept);
    if (met && report.number() == cell.sent && !cell.wishes.anyUnsent()) {
      moves.answered(cell, report.room());
    }
  }

  private void kept(Job job) {
    Moves.settle(job);
    if (job.stage == Job.Stage.WAITING) {

      moves.add(job);
      assignments.recallIfDraining(job);
    }
  }

  /** One side has restarted, or the cell has lost its store. What it already has it passes over. */
  private void meet(CellState cell, String identity) {
    cell.metAt = cell.sent;
    if (cell.lease.compareTo(times.lease()) < 0) {
      cells.setLease(cell, times.lease());
    }
    cell.identity = identity;
    cell.queues = List.of();
    cell.wishes.clear();
    cell.hasNews = true;
    cells.changed();
    for (Job job : cell.tickets.values()) {
      Moves.settle(job);
      cell.wishes.put(job.ticket, job.cancelled ? Wishes.Kind.CANCEL : Wishes.Kind.ASSIGN);
    }
  }

  private Instant retryTime(CellState cell) {
    return Times.after(cell.sentAt, times.timeout());
  }

  private Instant sendTime(CellState cell) {
    if (cell.link == null) {
      return Instant.MAX;
    }
    if (cell.heard < cell.sent) {
      return retryTime(cell);
    }
    boolean wanted =
        cell.hasNews
            || cell.wishes.anyUnsent()
            || (cell.takesWork() && cell.probedVersion != moves.version());
    return wanted ? Instant.MIN : Times.after(cell.sentAt, times.poll());
  }

  void send(Instant now, Sender sender) {
    for (CellState cell : cells.all()) {
      if (cell.link != null && !sendTime(cell).isAfter(now)) {
        sender.send(cell, cell.link, ordersFor(cell, now));
      }
    }
  }

  private CellOrders ordersFor(CellState cell, Instant now) {
    cell.sent = jobs.nextNumber();
    cell.sentAt = now;
    cell.hasNews = false;
    ListMultimap<Wishes.Kind, Long> wishes = cell.wishes.send(cell.sent);
    return new CellOrders(
        cell.sent,
        cell.identity,
        cell.heard,
        cell.identity.isEmpty() ? Instant.MIN : Times.after(cell.ownTime, times.lease()),
        wishes.containsKey(Wishes.Kind.QUEUES) ? cell.queues : List.of(),
        wishes.get(Wishes.Kind.ASSIGN).stream()
            .map(
                ticket ->
                    new CellOrders.Assignment(
                        ticket, requireNonNull(cell.tickets.get(ticket)).forACell()))
            .toList(),
        List.copyOf(wishes.get(Wishes.Kind.RECALL)),
        List.copyOf(wishes.get(Wishes.Kind.CANCEL)),
        moves.probesFor(cell));
  }

  Instant nextDue() {
    synchronized (arrivals) {
      if (!arrivals.isEmpty()) {
        return Instant.MIN;
      }
    }
    Instant next = Instant.MAX;
    for (CellState cell : cells.all()) {
      next = Comparators.min(next, sendTime(cell));
      next =
          cell.state == CellStatus.State.FAILED
              ? next
              : Comparators.min(next, times.failover(cell.heardAt, cell.lease));
    }
    return next;
  }
}
