package dev.stowage.scheduler.internal.waiting;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.SummaryTree;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some of the backlog's buckets, each leaf's in the order of their turns and with their {@link
 * Bounds}. It follows changes only when it is next asked, so one that is not used costs little.
 */
public final class BucketIndex {
  private record Filed(ShapeBucket bucket, Turn turn, Bounds bounds) {}

  private static final SummaryTree.Summary<Filed, Bounds> BOUNDS =
      new SummaryTree.Summary<>(0, Filed::bounds, Bounds::and);

  private final Predicate<ShapeBucket> includes;
  private final Function<ShapeBucket, Bounds> boundsOf;
  private final Consumer<QueueNode> onChange;
  private final int bit;
  private final Map<QueueNode, SummaryTree<Filed>> byLeaf = new HashMap<>();
  private final Map<ShapeBucket, Filed> filed = new HashMap<>();
  private final Set<ShapeBucket> stale = new LinkedHashSet<>();

  public BucketIndex(BacklogChanges changes, Predicate<ShapeBucket> includes) {
    this(changes, includes, ShapeBucket::bounds, leaf -> {});
  }

  BucketIndex(
      BacklogChanges changes,
      Predicate<ShapeBucket> includes,
      Function<ShapeBucket, Bounds> boundsOf,
      Consumer<QueueNode> onChange) {
    this.boundsOf = boundsOf;
    this.includes = includes;
    this.onChange = onChange;
    bit = changes.watch(this::reconsider);
  }

  void reconsider(ShapeBucket bucket) {
    if (bucket.isEmpty()) {
      // At once, or an index that is never asked would keep every bucket that there has been.
      stale.remove(bucket);
      unfile(bucket);
    } else if ((bucket.staleIn & bit) == 0) {
      bucket.staleIn |= bit;
      stale.add(bucket);
    }
  }

  void refresh() {
    if (stale.isEmpty()) {
      return;
    }
    // First, as a job that has moved to another bucket may have its old turn again.
    stale.forEach(this::unfile);
    for (Iterator<ShapeBucket> buckets = stale.iterator(); buckets.hasNext(); buckets.remove()) {
      ShapeBucket bucket = buckets.next();
      bucket.staleIn &= ~bit;
      if (includes.test(bucket)) {
        Filed entry = new Filed(bucket, bucket.inOrder.first().turn(), boundsOf.apply(bucket));
        filed.put(bucket, entry);
        byLeaf
            .computeIfAbsent(bucket.queue, leaf -> new SummaryTree<>(comparing(Filed::turn)))
            .add(entry);
        onChange.accept(bucket.queue);
      }
    }
  }

  private void unfile(ShapeBucket bucket) {
    Filed entry = filed.remove(bucket);
    if (entry != null) {
      SummaryTree<Filed> tree = requireNonNull(byLeaf.get(bucket.queue));
      tree.remove(entry);
      if (tree.all() == null) {
        byLeaf.remove(bucket.queue);
      }
      onChange.accept(bucket.queue);
    }
  }

  Bounds bounds(QueueNode leaf) {
    SummaryTree<Filed> tree = byLeaf.get(leaf);
    SummaryTree.Run<Filed> all = tree == null ? null : tree.all();
    return all == null ? Bounds.EMPTY : all.get(BOUNDS);
  }

  /**
   * A leaf's first bucket that passes a test. The filter only spares a look at those that cannot.
   */
  public @Nullable ShapeBucket first(
      QueueNode leaf, Bounds.Filter filter, Predicate<ShapeBucket> test) {
    refresh();
    SummaryTree<Filed> tree = byLeaf.get(leaf);
    Filed found =
        tree == null
            ? null
            : tree.find(run -> run.get(BOUNDS).mayPass(filter), each -> test.test(each.bucket));
    return found == null ? null : found.bucket;
  }
}
