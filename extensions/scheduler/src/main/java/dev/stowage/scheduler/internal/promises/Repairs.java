package dev.stowage.scheduler.internal.promises;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.PolicyException;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.internal.calendar.Calendar;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.calendar.Projection;
import dev.stowage.scheduler.internal.health.Heartbeats;
import dev.stowage.scheduler.internal.lifecycle.Announcer;
import dev.stowage.scheduler.internal.lifecycle.Bookings;
import dev.stowage.scheduler.internal.lifecycle.LifecycleListener;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A phase that plans again when a firm booking has lost its room, or a promised job its machine,
 * and tells the host of what cannot be kept.
 */
public final class Repairs implements Phase, LifecycleListener {
  private final Cluster cluster;
  private final QueueTree queues;
  private final Bookings bookings;
  private final Calendar calendar;
  private final Heartbeats heartbeats;
  private final Promises promises;
  private final PromisePlanner promisePlanner;
  private final Windows windows;
  private final WindowPlanner windowPlanner;
  private final Announcer announcer;

  /** Booked machines that have gone, have been described anew, or have more on them. */
  private final Set<String> inDoubt = new LinkedHashSet<>();

  /** Promised jobs that may be waiting with no booking. */
  private final Set<Job> unbooked = new LinkedHashSet<>();

  /** Whether there may be new room for the windows that have lost containers. */
  private boolean mayRefill;

  private boolean ceilingsInDoubt;

  /** The windows that have opened since the last step. */
  private final Set<Booking> opened = new LinkedHashSet<>();

  /**
   * Those that found other work in their room. They are looked at again in each round, as room may
   * have come elsewhere.
   */
  private final Set<Booking> obstructed = new LinkedHashSet<>();

  private long queuesVersion = -1;

  public Repairs(
      Cluster cluster,
      QueueTree queues,
      Bookings bookings,
      Calendar calendar,
      Heartbeats heartbeats,
      Promises promises,
      PromisePlanner promisePlanner,
      Windows windows,
      WindowPlanner windowPlanner,
      Announcer announcer) {
    this.cluster = cluster;
    this.queues = queues;
    this.bookings = bookings;
    this.calendar = calendar;
    this.heartbeats = heartbeats;
    this.promises = promises;
    this.promisePlanner = promisePlanner;
    this.windows = windows;
    this.windowPlanner = windowPlanner;
    this.announcer = announcer;
    promises.onLateStart(() -> ceilingsInDoubt = true);
    windows.onOpening(opened::add);
  }

  @Override
  public void machineChanged(String id, @Nullable Machine now) {
    roomTaken(id);
    mayRefill |= now != null && anyShort();
  }

  @Override
  public void runEnded(String machineId, boolean early) {
    mayRefill |= anyShort();
  }

  @Override
  public void bookedRoomFreed(Booking booking) {
    mayRefill |=
        booking.window != null && bookings.window(booking.window.name()) == null && anyShort();
  }

  @Override
  public void useImposed(Job job) {
    ceilingsInDoubt |= bookings.anyFirm();
  }

  private boolean anyShort() {
    return bookings.anyFirm() && bookings.windows().stream().anyMatch(Windows::isShort);
  }

  @Override
  public void roomTaken(String machineId) {
    if (bookings.anyFirm() && !bookings.on(machineId).isEmpty()) {
      inDoubt.add(machineId);
    }
  }

  @Override
  public void jobChanged(Job job) {
    if (lacksABooking(job)) {
      unbooked.add(job);
    }
  }

  private static boolean lacksABooking(Job job) {
    return job.isPromised() && job.state() == JobState.WAITING && job.booking() == null;
  }

  /** For after a restart, as the cluster may have been changed meanwhile. */
  public void doubtAll() {
    inDoubt.addAll(bookings.machineIds());
  }

  @Override
  public void beginRound() {
    opened.addAll(obstructed);
  }

  @Override
  public boolean step() {
    boolean newQuotas = queuesVersion != queues.version() || ceilingsInDoubt;
    // A restart closes machines until they report, which says nothing of their room.
    if ((inDoubt.isEmpty() && unbooked.isEmpty() && opened.isEmpty() && !mayRefill && !newQuotas)
        || (bookings.anyFirm() && heartbeats.anyUnreported(bookings.machineIds()))) {
      return false;
    }
    queuesVersion = queues.version();
    ceilingsInDoubt = false;
    Set<Booking> displaced = displaced(List.copyOf(inDoubt), newQuotas);
    List<Booking> toPlan =
        bookings.windows().stream()
            .filter(
                window ->
                    displaced.contains(window)
                        || ((mayRefill || newQuotas) && Windows.isShort(window)))
            .toList();
    inDoubt.clear();
    mayRefill = false;
    long before = bookings.version();
    toPlan.forEach(window -> replan(window, displaced));
    Set<Booking> left =
        toPlan.isEmpty() ? displaced : displaced(List.copyOf(bookings.machineIds()), true);
    List<Job> jobs =
        Stream.concat(
                unbooked.stream().filter(Repairs::lacksABooking),
                left.stream().filter(booking -> booking.window == null).map(booking -> booking.job))
            .toList();
    if (!jobs.isEmpty()) {
      replan(jobs);
    }
    unbooked.clear();
    opened.forEach(this::checkOnOpening);
    opened.clear();
    return !jobs.isEmpty() || bookings.version() != before;
  }

  /**
   * The work that is in its way may end at any moment, so it keeps its room unless it can move
   * whole.
   */
  private void checkOnOpening(Booking booking) {
    boolean told = obstructed.remove(booking);
    Window window = requireNonNull(booking.window);
    Outlook outlook = calendar.forFirm(each -> each == booking).withoutClaims();
    if (bookings.window(window.name()) == booking
        && (!outlook.isWithinCeilings(booking)
            || booking.machineIds().stream().anyMatch(id -> conflictOn(id, outlook) != null))) {
      Booking moved = plan(booking, Booking::isFirm);
      if (moved.assignments.size() >= booking.assignments.size()
          && !moved.byMachine.keys().equals(booking.byMachine.keys())) {
        windows.book(moved);
      } else if (obstructed.add(booking) && !told) {
        announcer.event(
            Event.Kind.WINDOW_BROKEN,
            window.name(),
            "it has opened, and other work has yet to leave its room");
      }
    }
  }

  /**
   * Enough of the bookings that the rest fit. Promises go before windows, as they can move in time.
   */
  private Set<Booking> displaced(List<String> machineIds, boolean underCeilings) {
    Set<Booking> displaced = new LinkedHashSet<>();
    for (Predicate<Booking> among :
        List.<Predicate<Booking>>of(booking -> booking.window != null, booking -> true)) {
      Outlook outlook = calendar.forReview(among.and(booking -> !displaced.contains(booking)));
      for (String id : machineIds) {
        for (Projection.Conflict conflict = conflictOn(id, outlook);
            conflict != null;
            conflict = conflictOn(id, outlook)) {
          displaced.add(toMove(conflict, outlook));
        }
      }
      if (underCeilings) {
        Lists.reverse(
                outlook.bookings().sorted(comparing(booking -> booking.window == null)).toList())
            .forEach(
                booking -> {
                  if (!outlook.isWithinCeilings(booking)) {
                    displaced.add(booking);
                  }
                });
      }
    }
    return displaced;
  }

  private static Booking toMove(Projection.Conflict conflict, Outlook outlook) {
    return conflict.booking().window == null
        ? conflict.booking()
        : outlook.on(conflict.machineId()).stream()
            .filter(
                each ->
                    each.window == null
                        && outlook.startOf(each) <= conflict.time()
                        && outlook.endOf(each) > conflict.time())
            .findFirst()
            .orElse(conflict.booking());
  }

  private Projection.@Nullable Conflict conflictOn(String machineId, Outlook outlook) {
    return cluster
        .whatIf(
            whatIf ->
                Optional.ofNullable(
                    new Projection(outlook, whatIf)
                        .firstConflict(List.of(machineId), outlook.now(), TimerQueue.NEVER)))
        .orElse(null);
  }

  /** Beside the promises if it can, and else in their room. */
  private void replan(Booking before, Set<Booking> displaced) {
    Window window = requireNonNull(before.window);
    Booking after =
        plan(
            before,
            booking ->
                booking.isFirm() && (booking.window != null || !displaced.contains(booking)));
    if (after.assignments.size() < before.assignments.size()) {
      Booking ahead = plan(before, booking -> booking.window != null);
      after = ahead.assignments.size() >= before.assignments.size() ? ahead : after;
    }
    if (displaced.contains(before) || after.assignments.size() > before.assignments.size()) {
      windows.book(after);
    }
    if (displaced.contains(before) && after.assignments.size() < before.assignments.size()) {
      announcer.event(
          Event.Kind.WINDOW_BROKEN,
          window.name(),
          "there is room for only "
              + after.assignments.size()
              + " of its "
              + window.count()
              + " containers");
    }
  }

  private Booking plan(Booking before, Predicate<Booking> heeds) {
    Window window = requireNonNull(before.window);
    try {
      return windowPlanner.plan(window, before.job.app.queue, windows.machinesOf(before), heeds);
    } catch (PolicyException broken) {
      // With no policy to choose machines, it keeps what it has.
      return windowPlanner.bookingOn(
          window,
          before.job.app.queue,
          windowPlanner.stillFitting(
              window, before.job.app.queue, windows.machinesOf(before), heeds));
    }
  }

  private void replan(List<Job> displaced) {
    PromisePlanner.Replan replan = promisePlanner.replan(displaced);
    replan.bookings().forEach(bookings::book);
    Set<Job> kept = replan.bookings().stream().map(booking -> booking.job).collect(toSet());
    replan.jobs().stream()
        .filter(job -> !kept.contains(job))
        .forEach(
            job ->
                promises.breakPromise(
                    job, "room was lost, and what is left cannot keep every promise"));
  }
}
