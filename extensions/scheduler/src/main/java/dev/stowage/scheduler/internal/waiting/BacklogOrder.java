package dev.stowage.scheduler.internal.waiting;

import dev.stowage.scheduler.internal.queue.Account;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.FairOrder;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.spi.Resources;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Some of the backlog's buckets across all queues, in the {@link FairOrder}. */
public final class BacklogOrder {
  /** Which of the buckets may bid in one pick. */
  public interface Filter extends Bounds.Filter {
    boolean passes(ShapeBucket bucket);

    /** The job that bids for a bucket that passes. */
    default WaitingJob bidOf(ShapeBucket bucket) {
      return bucket.head();
    }

    /** A closer filter of one leaf's bounds. */
    default Bounds.Filter within(QueueNode leaf) {
      return this;
    }
  }

  private final BucketIndex index;
  private final FairOrder<WaitingJob> order;

  /** All leaves take part, by what they use now. */
  public BacklogOrder(QueueTree queues, BacklogChanges changes, Predicate<ShapeBucket> includes) {
    this(queues, changes, includes, ShapeBucket::bounds);
  }

  /** The same, for filters that go by other bounds. */
  public BacklogOrder(
      QueueTree queues,
      BacklogChanges changes,
      Predicate<ShapeBucket> includes,
      Function<ShapeBucket, Bounds> boundsOf) {
    this(queues, changes, includes, boundsOf, Account::use, (leaf, bounds) -> true);
  }

  /**
   * Some leaves take part.
   *
   * @param takesPart asked again when a leaf's buckets or use change, or it is {@linkplain
   *     #reconsider reconsidered}
   */
  public BacklogOrder(
      QueueTree queues,
      BacklogChanges changes,
      Predicate<ShapeBucket> includes,
      Function<ShapeBucket, Bounds> boundsOf,
      Function<Account, Resources> use,
      BiPredicate<QueueNode, Bounds> takesPart) {
    index = new BucketIndex(changes, includes, boundsOf, this::reconsider);
    order =
        new FairOrder<>(
            queues,
            new FairOrder.Leaves<>() {
              @Override
              public Resources use(QueueNode leaf) {
                return use.apply(leaf.account);
              }

              @Override
              public Bounds bounds(QueueNode leaf) {
                Bounds bounds = index.bounds(leaf);
                return takesPart.test(leaf, bounds) ? bounds : Bounds.EMPTY;
              }

              @Override
              public @Nullable WaitingJob first(QueueNode leaf) {
                ShapeBucket first =
                    bounds(leaf).isEmpty()
                        ? null
                        : index.first(leaf, Bounds.Filter.ALL, each -> true);
                return first == null ? null : first.head();
              }
            });
    queues.watchUse(this::reconsider);
  }

  /** For when a bucket's membership has changed for a reason that the backlog does not see. */
  public void reconsider(ShapeBucket bucket) {
    index.reconsider(bucket);
  }

  public void reconsider(QueueNode leaf) {
    order.changed(leaf);
  }

  /** Null if no bucket passes. */
  public @Nullable WaitingJob pick(Filter filter) {
    return order.pick(query(filter));
  }

  /** The same, but null too if its queue is owed no more than another. */
  public @Nullable WaitingJob pickUnlessTied(Filter filter) {
    return order.pickUnlessTied(query(filter));
  }

  /** Whether two leaves' branches are level among those that pass, and already use something. */
  public boolean areLevel(Filter filter, QueueNode leaf, QueueNode other) {
    return order.areLevel(query(filter), leaf, other);
  }

  /** One leaf's first bid that passes. */
  public @Nullable WaitingJob first(QueueNode leaf, Filter filter) {
    ShapeBucket bucket = index.first(leaf, filter.within(leaf), filter::passes);
    WaitingJob bid = bucket == null ? null : filter.bidOf(bucket);
    return bid == null || bid == bid.bucket.head() ? bid : earliestBid(leaf, filter, bid);
  }

  /** A bid from deep in its bucket may come after one of a later bucket. */
  private WaitingJob earliestBid(QueueNode leaf, Filter filter, WaitingJob known) {
    WaitingJob[] best = {known};
    index.first(
        leaf,
        filter.within(leaf),
        bucket -> {
          if (!bucket.head().isBefore(best[0])) {
            return true;
          }
          WaitingJob bid = filter.passes(bucket) ? filter.bidOf(bucket) : best[0];
          best[0] = bid.isBefore(best[0]) ? bid : best[0];
          return false;
        });
    return best[0];
  }

  private FairOrder.Query<WaitingJob> query(Filter filter) {
    index.refresh();
    return new FairOrder.Query<>(filter, leaf -> first(leaf, filter));
  }
}
