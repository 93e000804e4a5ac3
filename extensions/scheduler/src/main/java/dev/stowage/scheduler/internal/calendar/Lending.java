package dev.stowage.scheduler.internal.calendar;

import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Loan;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;

/** The rules for letting work into booked room, and for taking that room back. */
public final class Lending {
  /**
   * For how long a hold keeps its room from work that it could not otherwise evict, its least
   * {@link #horizon}, and for how long it expects work that has overrun to end at any moment.
   */
  public static final long PATIENCE = 600_000;

  /** The horizon doubles whenever it would still be no more than the wait divided by this. */
  private static final int WAITS_PER_HORIZON = 4;

  private static final int MOST_DOUBLINGS = 20;

  private final MonotonicClock clock;
  private final Options options;
  private final QueueTree queues;

  public Lending(MonotonicClock clock, Options options, QueueTree queues) {
    this.clock = clock;
    this.options = options;
    this.queues = queues;
  }

  /**
   * How far ahead a hold counts as due while it waits for work with no known end. That bounds how
   * long it can be delayed once such work has ended.
   */
  public long horizon(Booking hold) {
    return PATIENCE * Math.max(1, Long.highestOneBit(waited(hold) / WAITS_PER_HORIZON / PATIENCE));
  }

  private long waited(Booking hold) {
    return Math.max(0, clock.now() - hold.job.heldSince());
  }

  /** When a hold's room is due, as far as other work is concerned. */
  public long dueAt(Booking booking) {
    return Math.max(booking.start, clock.now() + (booking.foreseen ? 0 : horizon(booking)));
  }

  /** When time alone may next let more work into a hold's room. */
  public long nextEasing(Booking hold, long longestLimit) {
    long since = hold.job.heldSince();
    if (anyLoans() && waited(hold) < PATIENCE) {
      return since + PATIENCE;
    }
    return !hold.foreseen && horizon(hold) < longestLimit
        ? since + 2 * WAITS_PER_HORIZON * horizon(hold)
        : TimerQueue.NEVER;
  }

  /**
   * An eviction that the host confirms may take any time, so nothing is lent on the strength of
   * one.
   */
  public boolean anyLoans() {
    return options.preemption() && !options.confirmEvictions();
  }

  private boolean isEvictable(Job job) {
    return options.preemption() && job.preemptible() && !queues.leafOf(job).safeFromPreemption();
  }

  private boolean canBorrow(Job job) {
    // Not in the instant of an eviction, or with no grace a round could lend and evict for ever.
    return anyLoans()
        && isEvictable(job)
        && !(job.first().isDisrupted() && job.waitingSince() == clock.now())
        && job.app.disruptionBudget() == Integer.MAX_VALUE;
  }

  /**
   * Whether a job may use the room of a promise or a window until that is due. One with a limit
   * would start only to be evicted.
   */
  public boolean mayBorrowFirmRoom(Job job) {
    return job.timeLimit() == TimerQueue.NEVER && canBorrow(job);
  }

  /**
   * The shortest loan that is worth a start. It grows with each eviction, so that no job is evicted
   * over and over.
   */
  public long leastLoan(Job job) {
    return options.grace()
        + (job.reclaims() == 0 ? 1 : PATIENCE << Math.min(MOST_DOUBLINGS, job.reclaims()));
  }

  /** Whether a job may use a hold's room until that is due. */
  public boolean lendsTo(Booking hold, Job job) {
    return canBorrow(job)
        && lendsAtAll(hold)
        && (!hold.foreseen || hold.start - clock.now() >= leastLoan(job))
        && (queues.couldGoBefore(hold.job, job)
            || (lendsToPeers(hold, job.timeLimit() == TimerQueue.NEVER)
                && waited(hold) >= leastLoan(job) - options.grace()));
  }

  public boolean lendsAtAll(Booking hold) {
    return anyLoans()
        && hold.job.mayPreempt()
        && (!hold.foreseen || hold.start - clock.now() > options.grace());
  }

  /**
   * Whether a hold has stood, and will stand, long enough to lend to work that it could not
   * otherwise evict.
   */
  public boolean lendsToPeers(Booking hold, boolean endless) {
    return waited(hold) >= PATIENCE
        && (!hold.foreseen || (endless && hold.start - clock.now() >= PATIENCE));
  }

  public boolean hasOverrun(Job running) {
    return running.tasks().stream().anyMatch(task -> task.run().endsBy() <= clock.now());
  }

  /** Whether a running job must leave if a booking needs its room. */
  public boolean givesWay(Job job, Booking booking) {
    Loan loan = job.loan();
    if (booking.isFirm()
        ? loan.until() <= dueAt(booking)
        : loan.lenders().contains(booking.job.arrival())) {
      return true;
    }
    return (booking.isFirm() || loan.passed().contains(booking.job.arrival()))
        && isEvictable(job)
        && hasOverrun(job)
        && (job.isWarned() || job.app.disruptionsAllowed() >= job.tasks().size());
  }

  /** The soonest that a job which gives way can be gone. */
  public long soonestEviction(Job job) {
    return job.recall() != null
        ? Math.max(clock.now(), job.warning().evictAt())
        : clock.now() + options.grace();
  }
}
