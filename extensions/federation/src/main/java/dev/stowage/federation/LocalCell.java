package dev.stowage.federation;

import dev.stowage.core.Change;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Subscription;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.spi.Selector;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The cell's end of a {@link Cell}: it carries out a router's orders on one scheduler. What it must
 * remember it keeps with that scheduler, so give it one from a store to have it outlive a restart.
 *
 * <p>Build it before anything else calls the scheduler. Call {@link #schedule} in place of {@link
 * Scheduler#schedule}, and again by {@link #nextWake}, since it must stop the router's work when
 * its lease ends. The router sets the scheduler's queues. Thread-safe, but a listener of its
 * scheduler or cluster must call neither it nor the router, except for {@link #hasNews}.
 */
public final class LocalCell implements Cell, AutoCloseable {
  static final String PREFIX = "stowage.dev/cell/";
  private static final String STATE = PREFIX + "state";

  private final Scheduler scheduler;
  private final Control control;
  private final Tickets tickets;
  private final List<Subscription> subscriptions;

  /** Empty until its first orders, whose number with the time tells it from any earlier cell. */
  private String identity = "";

  /**
   * With {@link #machinesChanged}, under a lock of its own, as listeners are called under the
   * scheduler's.
   */
  private final List<Event> events = new ArrayList<>();

  private boolean machinesChanged = true;

  /** The first report that had the present machines; 0 once that has been heard. */
  private long machinesReportedIn;

  private long lastOrders;
  private Instant leaseEnd = Instant.MIN;
  private List<QueueSpec> queuesToTake = List.of();
  private String problem = "";

  /**
   * Takes up what the scheduler has kept of an earlier one, and stops the work if its lease has
   * ended.
   */
  public LocalCell(Scheduler scheduler) {
    this.scheduler = scheduler;
    control = scheduler.control();
    List<String> kept = control.notes(STATE).stream().findAny().map(Note::values).orElse(List.of());
    if (!kept.isEmpty()) {
      identity = kept.get(0);
      lastOrders = Long.parseLong(kept.get(1));
      leaseEnd = Instant.parse(kept.get(2));
    }
    tickets = new Tickets(scheduler);
    subscriptions =
        List.of(
            control.subscribe(this::heard),
            scheduler.cluster().subscribe(snapshot -> {}, this::changed));
    keepToTheLease();
  }

  private Instant now() {
    return control.clock().instant();
  }

  private void heard(Event event) {
    synchronized (events) {
      events.add(event);
    }
  }

  private void changed(List<Change> changes) {
    for (Change change : changes) {
      if (change instanceof Change.OfMachine) {
        synchronized (events) {
          machinesChanged = true;
        }
      }
    }
  }

  /** Schedules, up to a number of starts, and takes in the events. */
  private void run(int starts) {
    scheduler.schedule(starts);
    List<Event> taken;
    synchronized (events) {
      taken = List.copyOf(events);
      events.clear();
    }
    if (!taken.isEmpty()) {
      control.inOneCommit(() -> taken.forEach(tickets::hear));
    }
  }

  private void keepToTheLease() {
    if (tickets.anyLive() && !leaseEnd.isAfter(now())) {
      control.inOneCommit(tickets::giveBackAll);
    }
  }

  /** Stops the router's work if the lease has ended, and schedules. */
  public synchronized void schedule() {
    keepToTheLease();
    run(Integer.MAX_VALUE);
  }

  /** When {@link #schedule} next has something to do, if nothing else happens before. */
  public synchronized Optional<Instant> nextWake() {
    return Stream.concat(
            scheduler.nextWake().stream(),
            Stream.of(leaseEnd).filter(end -> tickets.anyLive() && !end.equals(Instant.MAX)))
        .min(Comparator.naturalOrder());
  }

  /**
   * Whether it has something to report, which its host may {@linkplain Router#poll tell the
   * router}.
   */
  public boolean hasNews() {
    synchronized (events) {
      return machinesChanged || tickets.anyUnreported();
    }
  }

  /**
   * Carries out orders, schedules, and replies at once. Orders that are no newer than some that it
   * has had get no reply.
   */
  @Override
  public void send(CellOrders orders, Consumer<CellReport> reply) {
    handle(orders).ifPresent(reply);
  }

  private synchronized Optional<CellReport> handle(CellOrders orders) {
    if (orders.number() <= lastOrders) {
      return Optional.empty();
    }
    identity = identity.isEmpty() ? orders.number() + " at " + now() : identity;
    boolean forThisCell = orders.identity().equals(identity);
    run(0);
    keepToTheLease();
    control.inOneCommit(
        () -> {
          lastOrders = orders.number();
          if (forThisCell) {
            takeBack(orders);
          } else {
            tickets.reportAllAgain();
            machinesReportedIn = orders.number();
          }
          control.putNote(
              new Note(
                  STATE,
                  List.of(identity, Long.toString(lastOrders), leaseEnd.toString()),
                  List.of()));
        });
    // The events of what was cancelled must not be taken for those of new work with its name.
    run(0);
    if (forThisCell && !orders.assigned().isEmpty()) {
      boolean leased = leaseEnd.isAfter(now());
      control.inOneCommit(() -> orders.assigned().forEach(each -> tickets.assign(each, leased)));
    }
    run(Integer.MAX_VALUE);
    return Optional.of(
        new CellReport(
            lastOrders,
            identity,
            now(),
            machinesToReport(),
            tickets.report(lastOrders),
            Probes.answer(scheduler, orders.probes()),
            problem));
  }

  private void takeBack(CellOrders orders) {
    leaseEnd = orders.leaseEnd();
    tickets.heard(orders.acknowledged());
    machinesReportedIn = machinesReportedIn <= orders.acknowledged() ? 0 : machinesReportedIn;
    orders.recalled().forEach(ticket -> tickets.giveBack(ticket, false));
    orders.cancelled().forEach(ticket -> tickets.giveBack(ticket, true));
    queuesToTake = orders.queues().isEmpty() ? queuesToTake : orders.queues();
    if (!queuesToTake.isEmpty()) {
      try {
        scheduler.reconfigure(queuesToTake);
        queuesToTake = List.of();
        problem = "";
      } catch (IllegalArgumentException e) {
        problem = "it keeps its old queues: " + e.getMessage();
      }
    }
  }

  private Optional<List<Machine>> machinesToReport() {
    synchronized (events) {
      machinesReportedIn = machinesChanged ? lastOrders : machinesReportedIn;
      machinesChanged = false;
    }
    return machinesReportedIn == 0
        ? Optional.empty()
        : Optional.of(
            scheduler.cluster().machines(Selector.ALL).stream()
                .map(MachineStatus::machine)
                .toList());
  }

  /**
   * Stops following the scheduler, which stays open. Its work goes on running, lease or no lease.
   */
  @Override
  public void close() {
    subscriptions.forEach(Subscription::close);
  }
}
