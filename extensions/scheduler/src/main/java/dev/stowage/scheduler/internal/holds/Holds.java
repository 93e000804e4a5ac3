package dev.stowage.scheduler.internal.calendar;

import com.google.common.collect.Sets;
import dev.stowage.core.Cluster;
import dev.stowage.scheduler.internal.lifecycle.Announcer;
import dev.stowage.scheduler.internal.lifecycle.LedgerFollower;
import dev.stowage.scheduler.internal.lifecycle.Reservations;
import dev.stowage.scheduler.internal.lifecycle.Retries;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.placement.Starter;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.waiting.Backlog;
import dev.stowage.scheduler.internal.waiting.Shape;
import java.util.HashSet;
import java.util.Set;

/** Makes the hold, starts its job when the room is free, and plans it afresh until then. */
public final class Holds {
  /** A hold is planned afresh once this many jobs have passed it, or more on a large cluster. */
  private static final int PASSES = 16;

  /** Planning takes time in a gang's size, so a large one pauses between plans. */
  private static final long PAUSE_PER_MEMBER = 20;

  private final Cluster cluster;
  private final MonotonicClock clock;
  private final QueueTree queues;
  private final Backlog backlog;
  private final Tasks tasks;
  private final Reservations reservations;
  private final LedgerFollower follower;
  private final Starter starter;

  /** The shapes for which no hold could be made. */
  private final Retries<Shape> retries;

  private final Set<Shape> failedInRound = new HashSet<>();

  /** At most once in a round, or the plan's own changes could bring it on again. */
  private boolean replannedInRound;

  private long plannedAt;
  int passes;

  public Holds(
      Cluster cluster,
      MonotonicClock clock,
      QueueTree queues,
      Backlog backlog,
      Tasks tasks,
      Reservations reservations,
      LedgerFollower follower,
      Starter starter,
      Announcer announcer) {
    this.cluster = cluster;
    this.clock = clock;
    this.queues = queues;
    this.backlog = backlog;
    this.tasks = tasks;
    this.reservations = reservations;
    this.follower = follower;
    this.starter = starter;
    this.retries = new Retries<>(clock, announcer, shape -> {});
  }

  void beginRound() {
    failedInRound.clear();
    replannedInRound = false;
  }

  /** Whether, for any shape, a plan has failed too lately to be worth repeating. */
  boolean anyFailed() {
    retries.update();
    return !failedInRound.isEmpty() || retries.anyPending();
  }

  boolean hasFailed(Shape shape) {
    return anyFailed() && (failedInRound.contains(shape) || retries.isPending(shape));
  }

  void make(Job job) {
    Shape shape = backlog.bucketOf(job).shape;
    HoldPlanner planner = new HoldPlanner(cluster, queues, tasks, job, clock.now());
    HoldPlanner.Found found = starter.guarded(job, planner::plan);
    Reservation hold = found == null ? null : reservations.make(job, found.assignments(), false);
    if (found == null || hold == null) {
      failedInRound.add(shape);
      retries.failed(shape, planner.effort);
      return;
    }
    passes = 0;
    plannedAt = clock.now();
    reservations.setWindow(
        hold,
        Sets.difference(hold.machines.keySet(), found.unforeseen()).immutableCopy(),
        found.expectedAt());
    if (job.tasks().size() > 1) {
      // Its room may all be free, where the policy's own order of choices found too little.
      starter.confirm(job);
    }
  }

  /** Another job is about to start ahead of the holder. */
  void passed(Reservation hold, int machineCount) {
    if (++passes >= Math.max(PASSES, machineCount / PASSES)) {
      passes = 0;
      reservations.markDue(hold);
    }
  }

  /** Starts the holder if it can, for when its room may have come free. */
  public void startOrReplan(Reservation hold) {
    Job job = hold.job;
    if (!releaseIfAtCeiling(hold)
        && !starter.start(job)
        && job.reservation() == hold
        && !starter.confirm(job)) {
      replan(hold);
    }
  }

  public boolean releaseIfAtCeiling(Reservation hold) {
    boolean atCeiling = queues.ceilingAgainst(hold.job) != null;
    if (atCeiling) {
      reservations.release(hold, "");
    }
    return atCeiling;
  }

  /** The holder still does not fit, and other machines may now be sooner. */
  private void replan(Reservation hold) {
    int size = hold.job.tasks().size();
    if (size > Starter.SMALL_GANG && clock.now() < plannedAt + PAUSE_PER_MEMBER * size) {
      // Its room may now come sooner than planned, so no limit is known to be short enough.
      if (!hold.window().machineIds().isEmpty()) {
        reservations.setWindow(hold, Set.of(), hold.window().until());
      }
    } else if (!replannedInRound) {
      replannedInRound = true;
      reservations.release(hold, "");
      follower.catchUp();
      renew(hold.job);
    }
  }

  /** Holds room again for a job whose hold has just been released. */
  public void renew(Job job) {
    if (job.state() == JobState.WAITING
        && job.reservation() == null
        && queues.ceilingAgainst(job) == null) {
      make(job);
    }
  }
}
