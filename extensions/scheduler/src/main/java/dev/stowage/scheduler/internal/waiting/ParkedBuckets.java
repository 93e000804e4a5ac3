package dev.stowage.scheduler.internal.waiting;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.queue.Account;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.QueueTree;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The buckets that wait under a ceiling. When one makes way, each leaf under it lets out only its
 * first bucket that is admitted, and the next once that has had its turn.
 */
public final class ParkedBuckets {
  private final QueueTree queues;
  private final BlockedShapeIndex blocked;
  private final BacklogChanges changes;
  private final BucketIndex parked;

  /** For each ceiling, the leaves in which it has stopped a bucket since it last made way. */
  private final SetMultimap<Account, QueueNode> stopped = LinkedHashMultimap.create();

  /**
   * The leaves that may have more to let out, and those of them that have changed since they did.
   */
  private final Set<QueueNode> opening = new HashSet<>();

  private final Set<QueueNode> due = new LinkedHashSet<>();

  public ParkedBuckets(QueueTree queues, BlockedShapeIndex blocked, BacklogChanges changes) {
    this.queues = queues;
    this.blocked = blocked;
    this.changes = changes;
    this.parked = new BucketIndex(changes, ShapeBucket::isParked);
    changes.watch(
        bucket -> {
          if (opening.contains(bucket.queue)) {
            due.add(bucket.queue);
          }
        });
  }

  /** Parks a bucket if a ceiling does not admit its first job, and says whether it did. */
  public boolean parkIfAtCeiling(ShapeBucket bucket) {
    if (isAdmitted(bucket)) {
      return false;
    }
    bucket.parked = true;
    bucket.shape.wasParked = true;
    changes.changed(bucket);
    changes.stuck();
    return true;
  }

  private boolean isAdmitted(ShapeBucket bucket) {
    Account ceiling = queues.ceilingAgainst(bucket.head().job);
    if (ceiling != null) {
      stopped.put(ceiling, bucket.queue);
    }
    return ceiling == null;
  }

  /** Whether a ceiling may be keeping some bucket parked. */
  public boolean hasStopped(Account ceiling) {
    return stopped.containsKey(ceiling);
  }

  /** Whether a ceiling may be keeping any bucket parked. */
  public boolean any() {
    return !stopped.isEmpty();
  }

  public boolean anyIn(QueueNode leaf) {
    return parked.first(leaf, Bounds.Filter.ALL, bucket -> true) != null;
  }

  /** Whether a parked bucket may only be waiting for its turn to be let out. */
  public boolean mayBeLetOut(ShapeBucket bucket) {
    return bucket.parked && opening.contains(bucket.queue);
  }

  /** A job's accounts have less use, or have promised less. */
  public void madeWay(Job job) {
    if (!stopped.isEmpty()) {
      queues.accountsOf(job).forEach(this::madeWay);
    }
  }

  public void ceilingsChanged() {
    List.copyOf(stopped.keySet()).forEach(this::madeWay);
  }

  private void madeWay(Account ceiling) {
    Set<QueueNode> leaves = stopped.removeAll(ceiling);
    opening.addAll(leaves);
    due.addAll(leaves);
  }

  /** Lets out the buckets whose turn may have come. */
  public void letOut() {
    while (!due.isEmpty()) {
      QueueNode leaf = due.iterator().next();
      ShapeBucket next =
          parked.first(leaf, (bounds, size) -> mayBeAdmitted(leaf, size), this::isAdmitted);
      if (next == null) {
        opening.remove(leaf);
      } else {
        next.parked = false;
        blocked.beginWatching(next);
        changes.changed(next);
      }
      if (next == null || next.isUntried()) {
        due.remove(leaf);
      }
    }
  }

  private boolean mayBeAdmitted(QueueNode leaf, Bounds.Size size) {
    for (QueueNode queue : leaf.lineage) {
      if (!Dimension.fits(size.amounts(), queue.account.ceiling().minus(queue.account.use()))) {
        stopped.put(queue.account, leaf);
        return false;
      }
    }
    return true;
  }
}
