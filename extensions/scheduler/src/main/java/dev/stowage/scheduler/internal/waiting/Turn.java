package dev.stowage.scheduler.internal.waiting;

import com.google.common.math.LongMath;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.shared.TimerQueue;

/**
 * A place in a leaf's order. Everything that a {@link QueueSpec.Order} means is here.
 *
 * @param share the dominant share of the job's application in a fair queue, and else zero
 * @param rank what the queue's order makes of the job alone; the lowest goes first
 */
record Turn(int priority, double share, long rank, long arrival) implements Comparable<Turn> {
  /** How much later a job as large as the largest machine counts as arriving, by size. */
  private static final double MILLIS_PER_MACHINE = 600_000;

  /**
   * By the shortest first, a job is old once it has waited this many times its limit, or this long.
   */
  private static final int LIMITS_UNTIL_OLD = 30;

  private static final long LONGEST_UNTIL_OLD = 60 * 3_600_000;

  /** Puts the old before any time limit. */
  private static final long OLD = Long.MIN_VALUE / 2;

  /** A job's turn among the jobs of its own application. */
  static Turn of(Job job, QueueSpec.Order order, ClusterCapacity capacity, long now) {
    long rank =
        switch (order) {
          case SHORTEST_FIRST ->
              now < oldAt(job, order) ? job.timeLimit() : OLD + oldAt(job, order);
          case FIFO, FAIR -> 0;
          case SIZE_WEIGHTED ->
              LongMath.saturatedAdd(
                  job.arrivedAt(),
                  (long)
                      (Dimension.dominantShare(job.amounts(), capacity.largest())
                          * MILLIS_PER_MACHINE));
        };
    return new Turn(job.priority(), 0, rank, job.arrival());
  }

  /** When a job's age changes its turn; {@link TimerQueue#NEVER} in most orders. */
  static long oldAt(Job job, QueueSpec.Order order) {
    return order != QueueSpec.Order.SHORTEST_FIRST
        ? TimerQueue.NEVER
        : job.arrivedAt()
            + Math.min(
                LONGEST_UNTIL_OLD, LongMath.saturatedMultiply(LIMITS_UNTIL_OLD, job.timeLimit()));
  }

  /** Whether a job with this turn takes over the hold of a job with another. */
  boolean takesHoldFrom(Turn that, QueueSpec.Order order) {
    return order == QueueSpec.Order.SHORTEST_FIRST ? compareTo(that) < 0 : priority > that.priority;
  }

  /** Whether an order sets applications against each other by their shares. */
  static boolean isByShare(QueueSpec.Order order) {
    return order == QueueSpec.Order.FAIR;
  }

  Turn withShare(double share) {
    return share == this.share ? this : new Turn(priority, share, rank, arrival);
  }

  @Override
  public int compareTo(Turn that) {
    if (priority != that.priority) {
      return priority > that.priority ? -1 : 1;
    }
    if (share != that.share) {
      return share < that.share ? -1 : 1;
    }
    return rank != that.rank ? Long.compare(rank, that.rank) : Long.compare(arrival, that.arrival);
  }
}
