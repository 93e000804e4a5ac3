package dev.stowage.scheduler.internal;

import com.google.common.collect.Multiset;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue as it stands. It outlives a change of its terms. */
final class QueueNode {
  final String path;
  final @Nullable QueueNode parent;
  final Account account = new Account(this);
  final Standing standing = new Standing();
  final QueueTotals totals = new QueueTotals();

  /** This queue and those above it, up to the root. */
  final List<QueueNode> lineage;

  final List<Account> accounts;

  QueueSpec spec;
  List<QueueNode> children = List.of();
  Resources guarantee = Resources.NONE;

  /** The shapes that wait under it, counted only if they are capped. */
  @Nullable Multiset<Request> shapes;

  // The rest is for leaves.
  final Line line = new Line();
  final App anonymous = new App(null, this);

  /** Its running jobs that allow preemption and have not been warned. */
  final NavigableSet<Job> evictable = new TreeSet<>(Job.LEAST_MISSED);

  QueueNode(String path, @Nullable QueueNode parent, QueueSpec spec) {
    this.path = path;
    this.parent = parent;
    this.spec = spec;
    this.lineage =
        Stream.concat(Stream.of(this), parent == null ? Stream.empty() : parent.lineage.stream())
            .toList();
    this.accounts = lineage.stream().map(queue -> queue.account).toList();
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isUnder(QueueNode above) {
    int steps = lineage.size() - above.lineage.size();
    return steps >= 0 && lineage.get(steps) == above;
  }

  /** The queue on its way to the root that is just under the parent it shares with another leaf. */
  QueueNode branchApartFrom(QueueNode leaf) {
    return parent == null || leaf.isUnder(parent) ? this : parent.branchApartFrom(leaf);
  }

  boolean safeFromPreemption() {
    return !spec.preemptible() || (parent != null && parent.safeFromPreemption());
  }

  /**
   * Whether its guarantee covers some amounts, when it uses a total that includes them: they ask
   * for a guaranteed resource, and in each such resource the total is within the guarantee.
   */
  boolean covers(Resources amounts, Resources total) {
    int judged = Dimension.asked(amounts) & Dimension.asked(guarantee);
    return judged != 0 && (judged & Dimension.asked(total.minus(guarantee))) == 0;
  }
}
