package dev.stowage.scheduler.internal.calendar;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.stowage.core.Cluster;
import dev.stowage.scheduler.internal.lifecycle.Reservations;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.Starter;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.waiting.BacklogChanges;
import dev.stowage.scheduler.internal.waiting.BacklogOrder;
import dev.stowage.scheduler.internal.waiting.ShapeBucket;
import dev.stowage.scheduler.internal.waiting.WaitingJob;
import dev.stowage.spi.Resources;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Lends held room that stands idle to jobs that say they will end before it is needed (EASY). */
public final class Backfill implements Phase {
  private final Cluster cluster;
  private final MonotonicClock clock;
  private final QueueTree queues;
  private final Reservations reservations;
  private final Starter starter;

  private final BacklogOrder limited;
  private final Set<ShapeBucket> refusedInRound = new HashSet<>();

  public Backfill(
      Cluster cluster,
      MonotonicClock clock,
      QueueTree queues,
      BacklogChanges changes,
      Reservations reservations,
      Starter starter) {
    this.cluster = cluster;
    this.clock = clock;
    this.queues = queues;
    this.reservations = reservations;
    this.starter = starter;
    this.limited =
        new BacklogOrder(
            queues,
            changes,
            bucket ->
                bucket.shortest() != null
                    && bucket.shape.contends()
                    && bucket.head().job.reservation() == null);
  }

  @Override
  public void beginRound() {
    refusedInRound.clear();
  }

  @Override
  public boolean step() {
    Reservation hold = reservations.hold();
    if (hold == null
        || hold.window().machineIds().isEmpty()
        || hold.window().until() <= clock.now()) {
      return false;
    }
    WaitingJob next = limited.pick(new FitsWindow(hold));
    if (next == null) {
      return false;
    }
    List<Task> holders =
        hold.job.tasks().stream()
            .filter(
                task ->
                    hold.window().machineIds().contains(requireNonNull(task.hold()).machineId()))
            .toList();
    if (!starter.backfill(next.job, holders)) {
      refusedInRound.add(next.bucket);
    }
    return true;
  }

  private final class FitsWindow implements BacklogOrder.Filter {
    private final long window;

    /** Only found once some job is short enough, as a large gang holds many machines. */
    private final Supplier<List<Resources>> idle;

    FitsWindow(Reservation hold) {
      window = hold.window().until() - clock.now();
      idle =
          Suppliers.memoize(
              () ->
                  hold.window().machineIds().stream()
                      .flatMap(
                          id ->
                              cluster
                                  .free(id)
                                  .map(
                                      free ->
                                          free.plus(hold.machines.getOrDefault(id, Resources.NONE)))
                                  .stream())
                      .distinct()
                      .toList());
    }

    @Override
    public boolean mayPass(Bounds bounds, Bounds.Size size) {
      return bounds.shortestLimit() <= window && fits(size.amounts());
    }

    private boolean fits(Resources amounts) {
      return idle.get().stream().anyMatch(room -> Dimension.fits(amounts, room));
    }

    @Override
    public boolean passes(ShapeBucket bucket) {
      Job head = bucket.head().job;
      return bidOf(bucket).timeLimit <= window
          && !refusedInRound.contains(bucket)
          && queues.ceilingAgainst(head) == null
          && head.kinds().stream().anyMatch(kind -> fits(kind.get(0).amounts()));
    }

    @Override
    public WaitingJob bidOf(ShapeBucket bucket) {
      return bucket.head().timeLimit <= window ? bucket.head() : requireNonNull(bucket.shortest());
    }
  }
}
