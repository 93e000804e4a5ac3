package dev.stowage.scheduler.internal.placement;

import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.waiting.BacklogChanges;
import dev.stowage.scheduler.internal.waiting.BacklogOrder;
import dev.stowage.scheduler.internal.waiting.BlockedShapeIndex;
import dev.stowage.scheduler.internal.waiting.ParkedBuckets;
import dev.stowage.scheduler.internal.waiting.WaitingJob;
import org.jspecify.annotations.Nullable;

/**
 * Finds the ready job whose turn it is. As a phase, it sets that job's bucket aside if a ceiling or
 * a lack of room plainly stands in its way, so later phases see only a job that may well start.
 */
public final class NextJob implements Phase {
  private final BlockedShapeIndex blocked;
  private final ParkedBuckets parked;
  private final BacklogOrder ready;
  private @Nullable WaitingJob next;

  public NextJob(
      QueueTree queues, BacklogChanges changes, BlockedShapeIndex blocked, ParkedBuckets parked) {
    this.blocked = blocked;
    this.parked = parked;
    this.ready = new BacklogOrder(queues, changes, BlockedShapeIndex::mayBeReady);
  }

  /** For the later phases of this step; null if no job is ready. */
  public @Nullable WaitingJob get() {
    return next;
  }

  @Override
  public boolean step() {
    next = ready.pick(blocked);
    return next != null
        && (parked.parkIfAtCeiling(next.bucket) || !blocked.isStillReady(next.bucket));
  }

  @Override
  public void endRound() {
    blocked.endRound();
  }
}
