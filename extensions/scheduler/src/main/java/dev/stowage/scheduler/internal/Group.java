package dev.stowage.scheduler.internal;

import dev.stowage.spi.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The jobs of one shape in one queue. If the first cannot start, none can. */
final class Group extends Ranked implements FairOrder.Bid {
  final QueueNode queue;
  final Shape shape;
  private final int asked;
  final Map<App, Lane> lanesByApp = new HashMap<>(2);
  final NavigableSet<Lane> lanes = new TreeSet<>(ORDER);
  final Retry preemptionRetry = new Retry();

  /** Those that declare a time limit, the shortest first. */
  final NavigableSet<Job> limited =
      new TreeSet<>(Comparator.<Job>comparingLong(job -> job.timeLimit).thenComparing(JOBS));

  /** The ceiling that it waits under. */
  @Nullable Account parkedOn;

  // Kept by Line.
  boolean ready;
  boolean contends;

  Group(Shape shape, Job head) {
    super(head);
    this.queue = head.queue;
    this.shape = shape;
    this.asked = Dimension.asked(head.amounts);
  }

  /** How many jobs it has. */
  int size() {
    return lanes.stream().mapToInt(lane -> lane.jobs.size()).sum();
  }

  @Override
  public Resources amounts() {
    return head.amounts;
  }

  @Override
  public int asked() {
    return asked;
  }

  @Override
  public long arrival() {
    return head.arrival;
  }
}
