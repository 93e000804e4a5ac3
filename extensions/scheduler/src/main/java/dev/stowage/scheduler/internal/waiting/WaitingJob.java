package dev.stowage.scheduler.internal.waiting;

import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.Bid;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.Comparator;

/** A job's entry in the {@link Backlog}. */
public final class WaitingJob implements Bid {
  /** The order within one application, which leaves out shares. */
  public static final Comparator<WaitingJob> ORDER = (a, b) -> a.turn.compareTo(b.turn);

  public final Job job;
  public final ShapeBucket bucket;

  /**
   * The longest that any of its tasks declares, or {@link TimerQueue#NEVER} if one declares none.
   */
  public final long timeLimit;

  final ApplicationBucket siblings;
  final Turn turn;

  WaitingJob(Job job, ApplicationBucket siblings, Turn turn) {
    this.job = job;
    this.siblings = siblings;
    this.bucket = siblings.bucket;
    this.turn = turn;
    long longest = 0;
    for (Task task : job.tasks()) {
      longest = Math.max(longest, task.timeLimit());
    }
    this.timeLimit = longest;
  }

  @Override
  public Resources amounts() {
    return job.amounts();
  }

  @Override
  public int asked() {
    return bucket.shape.sizes.get(0).asked();
  }

  @Override
  public long arrival() {
    return turn.arrival();
  }
}
