package dev.stowage.scheduler.internal.waiting;

import com.google.common.math.LongMath;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;

/**
 * A place in a leaf's order. Everything that a {@link QueueSpec.Order} means is here.
 *
 * @param share the dominant share of the job's application in a fair queue, and else zero
 * @param rank what the queue's order makes of the job alone; the lowest goes first
 */
record Turn(int priority, double share, long rank, long arrival) implements Comparable<Turn> {
  /** How much later a job as large as the largest machine counts as arriving, by size. */
  private static final double MILLIS_PER_MACHINE = 600_000;

  /** A job's turn among the jobs of its own application. */
  static Turn of(Job job, QueueSpec.Order order, ClusterCapacity capacity) {
    long rank =
        switch (order) {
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
