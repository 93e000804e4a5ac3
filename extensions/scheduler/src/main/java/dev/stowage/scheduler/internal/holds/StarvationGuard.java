package dev.stowage.scheduler.internal.holds;

import dev.stowage.scheduler.internal.lifecycle.Reservations;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.NextJob;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import dev.stowage.scheduler.internal.waiting.Backlog;
import dev.stowage.scheduler.internal.waiting.BacklogChanges;
import dev.stowage.scheduler.internal.waiting.BacklogOrder;
import dev.stowage.scheduler.internal.waiting.BlockedShapeIndex;
import dev.stowage.scheduler.internal.waiting.ParkedBuckets;
import dev.stowage.scheduler.internal.waiting.ShapeBucket;
import dev.stowage.scheduler.internal.waiting.WaitingJob;
import org.jspecify.annotations.Nullable;

/**
 * Keeps later work from starving a large job, by deciding who gets the hold. As a phase, it gives
 * it to the refused job whose turn it is, once the {@link NextJob} is about to pass that one.
 */
public final class StarvationGuard implements Phase {
  private final boolean enabled;
  private final QueueTree queues;
  private final ClusterCapacity capacity;
  private final Backlog backlog;
  private final BlockedShapeIndex blocked;
  private final ParkedBuckets parked;
  private final Reservations reservations;
  private final NextJob nextJob;
  private final Holds holds;

  private final BacklogOrder contenders;
  private final BacklogOrder.Filter mayHold = new MayHold();

  /** The job whose turn it was when the last round ended, which later arrivals must not starve. */
  private @Nullable Job overdue;

  /** At most once in a round, or its own changes could bring it on again. */
  private boolean yieldedInRound;

  public StarvationGuard(
      Options options,
      QueueTree queues,
      ClusterCapacity capacity,
      BacklogChanges changes,
      Backlog backlog,
      BlockedShapeIndex blocked,
      ParkedBuckets parked,
      Reservations reservations,
      NextJob nextJob,
      Holds holds) {
    this.enabled = options.holds();
    this.queues = queues;
    this.capacity = capacity;
    this.backlog = backlog;
    this.blocked = blocked;
    this.parked = parked;
    this.reservations = reservations;
    this.nextJob = nextJob;
    this.holds = holds;
    this.contenders = new BacklogOrder(queues, changes, StarvationGuard::contends);
  }

  private static boolean contends(ShapeBucket bucket) {
    return bucket.shape.contends() && !bucket.isParked();
  }

  private final class MayHold implements BacklogOrder.Filter {
    @Override
    public boolean passes(ShapeBucket bucket) {
      return !holds.hasFailed(bucket.shape) || !blocked.isRefused(bucket);
    }

    @Override
    public boolean mayPass(Bounds bounds, Bounds.Size size) {
      return true;
    }

    @Override
    public boolean allPass(Bounds bounds) {
      return !holds.anyFailed();
    }
  }

  @Override
  public void beginRound() {

    yieldedInRound = false;
  }

  @Override
  public boolean step() {
    WaitingJob passing = nextJob.get();
    if (passing == null || passing.job.reservation() != null) {
      return false;
    }
    Reservation hold = reservations.hold();
    if (hold != null) {
      holds.passed(hold, capacity.machineCount());
      return false;
    }
    return holdAgainst(passing);
  }

  /** Says whether it did anything for a job that this one would pass. */
  boolean holdAgainst(WaitingJob passing) {
    ShapeBucket next =
        passing.job.isPromised() || reservations.hold() != null ? null : toProtectFrom(passing);
    if (next != null && !parked.parkIfAtCeiling(next)) {
      holds.make(next.head().job);
    }
    return next != null;
  }

  /** For a job that a controller, and no other waiting job, is about to pass. */
  public boolean holdFor(Job job) {
    if (!enabled
        || reservations.hold() != null
        || job.state() != JobState.WAITING
        || job.isRevocable()
        || job.reservation() != null) {
      return false;
    }
    ShapeBucket bucket = backlog.bucketOf(job);
    if (!contends(bucket) || holds.hasFailed(bucket.shape) || parked.parkIfAtCeiling(bucket)) {
      return false;
    }
    holds.make(job);
    return job.reservation() != null || job.isRunning();
  }

  private boolean mayMakeHold() {
    return enabled && reservations.hold() == null && blocked.anyRefused();
  }

  private @Nullable ShapeBucket toProtectFrom(WaitingJob passing) {
    WaitingJob next = mayMakeHold() ? contenders.pick(mayHold) : null;
    if (next != null && competes(next.bucket, passing)) {
      // Between level queues a hold would favour one arbitrarily, so the next free room decides.
      ShapeBucket bucket = next.bucket;
      return contenders.areLevel(mayHold, bucket.queue, passing.bucket.queue) ? null : bucket;
    }
    ShapeBucket left =
        overdue == null || overdue.state() != JobState.WAITING ? null : backlog.bucketOf(overdue);
    return left != null
            && left.queue != passing.bucket.queue
            && contends(left)
            && mayHold.passes(left)
            && competes(left, passing)
        ? left
        : null;
  }

  private boolean competes(ShapeBucket bucket, WaitingJob passing) {
    int asked = bucket.head().asked();
    return bucket.head() != passing
        && blocked.isRefused(bucket)
        && (asked == 0 || (asked & passing.asked()) != 0);
  }

  @Override
  public void endRound() {
    WaitingJob next = mayMakeHold() ? contenders.pickUnlessTied(mayHold) : null;
    overdue = next == null ? null : next.job;
  }

  /** A phase that ends the hold if a job that its queue puts first is refused. */
  public boolean yieldToEarlierTurn() {
    Reservation hold = reservations.hold();
    WaitingJob first =
        hold == null || yieldedInRound ? null : contenders.first(queues.leafOf(hold.job), mayHold);
    if (hold == null
        || first == null
        || !first.takesHoldFrom(backlog.entryOf(hold.job))
        || !blocked.isRefused(first.bucket)) {
      return false;
    }
    yieldedInRound = true;
    reservations.release(hold, "");
    return true;
  }

  public SchedulerRecords.NextInLine record() {
    return new SchedulerRecords.NextInLine(
        holds.passes,
        overdue == null || overdue.state() != JobState.WAITING ? "" : overdue.first().name());
  }

  public void restore(int passes, @Nullable Task overdue) {
    holds.passes = passes;
    this.overdue = overdue == null ? null : overdue.job;
  }
}
