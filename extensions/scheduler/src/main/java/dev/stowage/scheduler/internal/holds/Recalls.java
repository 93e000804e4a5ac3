package dev.stowage.scheduler.internal.holds;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.internal.calendar.Calendar;
import dev.stowage.scheduler.internal.calendar.Lending;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.calendar.Projection;
import dev.stowage.scheduler.internal.lifecycle.Announcer;
import dev.stowage.scheduler.internal.lifecycle.Bookings;
import dev.stowage.scheduler.internal.lifecycle.Lifecycle;
import dev.stowage.scheduler.internal.lifecycle.Reservations;
import dev.stowage.scheduler.internal.lifecycle.StateMachine;
import dev.stowage.scheduler.internal.lifecycle.Warnings;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Takes booked room back. A grace period before a booking is due, it warns as few as will do of the
 * jobs that must give way to it; and it spares any that are no longer needed gone.
 */
public final class Recalls implements Phase {
  private final Cluster cluster;
  private final MonotonicClock clock;
  private final Options options;
  private final QueueTree queues;
  private final StateMachine states;
  private final Lifecycle lifecycle;
  private final Reservations reservations;
  private final Warnings warnings;
  private final Bookings bookings;
  private final Calendar calendar;
  private final Lending lending;
  private final Announcer announcer;
  private List<Long> reviewedAt = List.of();

  /**
   * The jobs that must go, each with the first booking that needs it gone. A claim may have warned
   * some.
   */
  private final Map<Job, Booking> needed = new LinkedHashMap<>();

  public Recalls(
      Cluster cluster,
      MonotonicClock clock,
      Options options,
      QueueTree queues,
      StateMachine states,
      Lifecycle lifecycle,
      Reservations reservations,
      Warnings warnings,
      Bookings bookings,
      Calendar calendar,
      Lending lending,
      Announcer announcer) {
    this.cluster = cluster;
    this.clock = clock;
    this.options = options;
    this.queues = queues;
    this.states = states;
    this.lifecycle = lifecycle;
    this.reservations = reservations;
    this.warnings = warnings;
    this.bookings = bookings;
    this.calendar = calendar;
    this.lending = lending;
    this.announcer = announcer;
  }

  /** Warns and spares. */
  @Override
  public boolean step() {
    if (bookings.firstStartAfter(Long.MIN_VALUE) > clock.now() + options.grace()
        && needed.isEmpty()
        && warnings.recalled().isEmpty()) {
      return false;
    }
    List<Long> now = List.of(clock.now(), announcer.revision(), bookings.version());
    if (now.equals(reviewedAt)) {
      return false;
    }
    reviewedAt = now;
    Set<Job> irregular = calendar.irregular(queues.root);
    needed.clear();
    bookings
        .all()
        .takeWhile(
            booking -> !irregular.isEmpty() && booking.start <= clock.now() + options.grace())
        .filter(booking -> booking.foreseen)
        .forEach(
            booking ->
                inTheWayOf(booking, irregular).forEach(job -> needed.putIfAbsent(job, booking)));
    List<Job> spared =
        warnings.recalled().stream().filter(job -> !needed.containsKey(job)).toList();
    spared.forEach(job -> reservations.spare(job, "its room is no longer needed"));
    boolean warned = false;
    for (Map.Entry<Job, Booking> each : needed.entrySet()) {
      // An earlier warning may have used up its application's budget.
      if (!each.getKey().isWarned() && lending.givesWay(each.getKey(), each.getValue())) {
        warnings.recall(each.getKey(), each.getValue(), lending.hasOverrun(each.getKey()));
        warned = true;
      }
      warned |= warnings.endLoanInTime(each.getKey(), each.getValue());
    }
    return warned || !spared.isEmpty();
  }

  /** A phase that evicts those whose grace period is over, and that are still needed gone. */
  public boolean evict() {
    if ((options.grace() > 0 && states.firstOutOfGrace() == null)
        || (bookings.isEmpty() && warnings.recalled().isEmpty())) {
      return false;
    }
    boolean changed = step();
    List<Job> due =
        needed.keySet().stream()
            .filter(job -> job.state() == JobState.WARNED && job.warning().evictAt() <= clock.now())
            .toList();
    due.forEach(options.confirmEvictions() ? warnings::askHostToEvict : lifecycle::evict);
    return changed || !due.isEmpty();
  }

  private List<Job> inTheWayOf(Booking booking, Set<Job> irregular) {
    List<Job> going =
        new ArrayList<>(
            irregular.stream()
                .filter(job -> mayMatter(job, booking) && lending.givesWay(job, booking))
                .sorted(
                    Comparator.<Job, Boolean>comparing(Job::isWarned)
                        .thenComparing(Job.VICTIM_ORDER.reversed()))
                .toList());
    if (going.isEmpty()) {
      return going;
    }
    Outlook outlook = calendar.forRecall(booking).without(going, clock.now());
    // A window takes whatever part of its room it can get.
    if (booking.window == null && !fits(booking, outlook, booking.machineIds())) {
      return List.of();
    }
    going.removeIf(
        job -> {
          outlook.keep(job);
          boolean spares =
              fits(
                  booking,
                  outlook,
                  booking.reachesOtherMachines ? booking.machineIds() : machinesOf(job, booking));
          outlook.without(spares ? List.of() : List.of(job), clock.now());
          return spares;
        });
    return going;
  }

  private boolean mayMatter(Job job, Booking booking) {
    return (booking.window == null || !booking.window.name().equals(job.loan().window()))
        && (booking.reachesOtherMachines
            || !machinesOf(job, booking).isEmpty()
            || bookings
                .queuesOf(booking)
                .anyMatch(queue -> queue.account.isLimited() && queues.leafOf(job).isUnder(queue)));
  }

  private static Set<String> machinesOf(Job job, Booking booking) {
    return job.tasks().stream()
        .map(task -> task.run().machineId())
        .filter(booking.machineIds()::contains)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private boolean fits(Booking booking, Outlook outlook, Set<String> machineIds) {
    long due = outlook.startOf(booking);
    return outlook.isWithinCeilings(booking)
        && cluster.whatIf(
            whatIf ->
                new Projection(outlook, whatIf).firstConflict(machineIds, due, due + 1) == null);
  }

  @Override
  public long nextDue() {
    long next = bookings.firstStartAfter(clock.now() + options.grace());
    return next == TimerQueue.NEVER ? next : next - options.grace();
  }
}
