package dev.stowage.scheduler.internal.promises;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.calendar.Calendar;
import dev.stowage.scheduler.internal.calendar.Clearance;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.lifecycle.Admission;
import dev.stowage.scheduler.internal.lifecycle.Announcer;
import dev.stowage.scheduler.internal.lifecycle.Bookings;
import dev.stowage.scheduler.internal.lifecycle.Lifecycle;
import dev.stowage.scheduler.internal.lifecycle.LifecycleListener;
import dev.stowage.scheduler.internal.lifecycle.Loans;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Loan;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.Starter;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Promises deadlines at submission. As a phase, it starts each promised job when its slot comes.
 */
public final class Promises implements Phase, LifecycleListener {
  private final MonotonicClock clock;
  private final Tasks tasks;
  private final Lifecycle lifecycle;
  private final Admission admission;
  private final Bookings bookings;
  private final Loans loans;
  private final Calendar calendar;
  private final Starter starter;
  private final PromisePlanner planner;
  private final Announcer announcer;

  /**
   * For a waiting job its slot, or once that has come its latest start. For a running one, the end
   * of its limit.
   */
  private final TimerQueue<Job> due = new TimerQueue<>();

  /** Those whose slots have come, and have had no room yet. */
  private final Set<Job> late = new LinkedHashSet<>();

  /** Those, and the ones whose machines may have room before their slots. */
  private final Set<Job> toTry = new LinkedHashSet<>();

  private Runnable onLateStart = () -> {};

  public Promises(
      MonotonicClock clock,
      Tasks tasks,
      Lifecycle lifecycle,
      Admission admission,
      Bookings bookings,
      Loans loans,
      Calendar calendar,
      Starter starter,
      PromisePlanner planner,
      Announcer announcer) {
    this.clock = clock;
    this.tasks = tasks;
    this.lifecycle = lifecycle;
    this.admission = admission;
    this.bookings = bookings;
    this.loans = loans;
    this.calendar = calendar;
    this.starter = starter;
    this.planner = planner;
    this.announcer = announcer;
  }

  /** Takes a submission whole, with each of its deadlines promised, or not at all. */
  public Optional<Rejection> submit(List<Work> work) {
    if (work.stream().allMatch(each -> each.deadline().isEmpty() && each.gang().isEmpty())) {
      return admission.submit(work, true);
    }
    List<String> fresh =
        work.stream().map(Work::name).filter(name -> tasks.find(name) == null).distinct().toList();
    Optional<Rejection> rejection = admission.submit(work, true);
    if (rejection.isPresent()) {
      return rejection;
    }
    List<Task> added = fresh.stream().map(name -> requireNonNull(tasks.find(name))).toList();
    List<Job> jobs =
        added.stream()
            .map(task -> task.job)
            .distinct()
            .filter(job -> job.state() == JobState.WAITING && job.latestStart() != TimerQueue.NEVER)
            .toList();
    List<Booking> booked = jobs.isEmpty() ? List.of() : planner.admit(jobs);
    if (booked == null) {
      Rejection why = planner.refuse(jobs);
      added.forEach(lifecycle::forget);
      return Optional.of(why);
    }
    booked.forEach(bookings::book);
    return Optional.empty();
  }

  @Override
  public void jobChanged(Job job) {
    if (!job.isPromised() && due.nextDue() == TimerQueue.NEVER) {
      return;
    }
    Booking booking = job.booking();
    late.remove(job);
    if (job.isPromised() && job.isRunning() && !job.tasks().isEmpty()) {
      // Its tasks are given their runs after this is heard, so the next step looks for their ends.
      due.set(job, clock.now(), job.arrival());
    } else if (job.isPromised() && booking != null) {
      due.set(job, booking.start, job.arrival());
    } else {
      due.clear(job);
    }
  }

  private static long lastEnd(Job job) {
    return job.tasks().stream()
        .filter(Task::isRunning)
        .mapToLong(task -> task.run().endsBy())
        .max()
        .orElseThrow();
  }

  @Override
  public void runEnded(String machineId, boolean early) {
    toTry.addAll(late);
    roomFreed(machineId);
  }

  @Override
  public void bookedRoomFreed(Booking booking) {
    booking.machineIds().forEach(this::roomFreed);
  }

  /** Room also comes free when no run ends, as when a hold is given up. */
  @Override
  public void roomFreed(String machineId) {
    if (bookings.anyFirm()) {
      bookings.on(machineId).stream()
          .filter(booking -> booking.kind == CalendarEntry.Kind.PROMISE)
          .sorted(comparingLong(booking -> booking.start))
          .forEach(booking -> toTry.add(booking.job));
    }
  }

  @Override
  public void beginRound() {
    toTry.addAll(late);
  }

  @Override
  public boolean step() {
    Job job = toTry.isEmpty() ? due.firstDue(clock.now()) : toTry.iterator().next();
    if (job == null) {
      return false;
    }
    toTry.remove(job);
    Booking booking = job.booking();
    if (job.isRunning() && job.isPromised() && lastEnd(job) <= clock.now()) {
      due.clear(job);
      loans.endPromise(job);
    } else if (job.isRunning() && job.isPromised()) {
      due.set(job, lastEnd(job), job.arrival());
    } else if (job.isPromised()
        && booking != null
        && booking.start <= clock.now()
        && !start(booking)) {
      postpone(job);
    } else if (job.booking() == booking
        && booking != null
        && booking.isFirm()
        && booking.start > clock.now()) {
      startEarly(booking);
    }
    return true;
  }

  private void startEarly(Booking booking) {
    Job job = booking.job;
    Outlook outlook = calendar.forStartOf(job, each -> true);
    long end = job.endFrom(clock.now());
    if (booking.machineIds().stream()
            .allMatch(id -> Dimension.fits(booking.amountsOn(id), outlook.freeOn(id)))
        && outlook.ceilingsAllowUntil(job, clock.now()) >= end) {
      starter.startAsBooked(booking, Clearance.of(outlook, end, booking.machineIds()::contains));
    }
  }

  /** If it is late, and would run into later promises, they are planned again after it. */
  private boolean start(Booking booking) {
    return clock.now() <= booking.job.latestStart()
        && (start(booking, Booking::isFirm)
            || start(
                booking,
                other -> other.window != null || (other.isFirm() && other.start <= booking.start)));
  }

  private boolean start(Booking booking, Predicate<Booking> heeds) {
    Job job = booking.job;
    Outlook outlook = calendar.forStartOf(job, heeds).beforeClaims();
    long end = job.endFrom(clock.now());
    boolean started =
        outlook.ceilingsAllowUntil(job, clock.now()) >= end
            && (starter.startAsBooked(
                    booking, Clearance.of(outlook, end, booking.machineIds()::contains))
                || starter.start(job, List.of(Clearance.of(outlook, end, id -> true)), Loan.NONE));
    if (started && clock.now() > booking.start) {
      onLateStart.run();
    }
    return started;
  }

  /**
   * Sets what is told when a job has started after its slot, and so may be in the way of others.
   */
  void onLateStart(Runnable review) {
    onLateStart = review;
  }

  /** What is in its way may end at any moment, so the promise stands until its latest start. */
  private void postpone(Job job) {
    Booking later = planner.later(job);
    if (later != null) {
      bookings.book(later);
    } else if (clock.now() < job.latestStart()) {
      late.add(job);
      due.set(job, job.latestStart(), job.arrival());
    } else {
      breakPromise(job, "its room did not come free in time");
    }
  }

  void breakPromise(Job job, String why) {
    bookings.endPromise(job);
    job.tasks().forEach(task -> announcer.event(Event.Kind.PROMISE_BROKEN, task, why));
  }

  @Override
  public long nextDue() {
    return due.nextDue();
  }
}
