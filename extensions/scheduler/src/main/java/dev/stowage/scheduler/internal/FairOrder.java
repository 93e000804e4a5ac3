package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.Resources;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says whose turn it is, by hierarchical Dominant Resource Fairness (Bhattacharya et al., SoCC
 * 2013). At each level, queues below their guarantee go first, the emptiest leading; then the least
 * dominant share for its weight.
 *
 * <p>Summing children's use would let one child's CPUs starve its sibling of GPUs. So a resource
 * that no bid asks for is left out, and a parent counts each bidding child as if it had no more
 * than the poorest of them.
 */
final class FairOrder {
  /** What a leaf would start next. */
  interface Bid {
    /** The {@linkplain Dimension#asked resources} that it asks for. */
    int asked();

    Resources amounts();

    /** Breaks ties: the lowest goes first. */
    long arrival();
  }

  private final QueueTree tree;
  private final Fleet fleet;
  private final double[] perUnit = new double[Dimension.COUNT];
  private int contested;
  private int bids;

  FairOrder(QueueTree tree, Fleet fleet) {
    this.tree = tree;
    this.fleet = fleet;
  }

  /** The winning bid by what leaves use now, or null if none bids. */
  <B extends Bid> @Nullable B pick(Function<QueueNode, @Nullable B> bidOf) {
    return pick(bidOf, leaf -> leaf.account.use);
  }

  @SuppressWarnings("unchecked") // Every bid in a standing has just come from bidOf.
  <B extends Bid> @Nullable B pick(
      Function<QueueNode, @Nullable B> bidOf, Function<QueueNode, Resources> useOf) {
    contested = 0;
    B last = null;
    bids = 0;
    for (QueueNode leaf : tree.leaves()) {
      B bid = bidOf.apply(leaf);
      leaf.standing.setBid(bid);
      contested |= leaf.standing.asked;
      if (bid != null) {
        last = bid;
        bids++;
      }
    }
    tree.root.standing.tied = false;
    if (bids <= 1) {
      return last;
    }
    for (int i = 0; i < Dimension.COUNT; i++) {
      long total = Dimension.ALL.get(i).of(fleet.capacity());
      perUnit[i] = total == 0 ? 0 : 1.0 / total;
    }
    choose(tree.root, useOf);
    return (B) tree.root.standing.bid;
  }

  /** Whether the last pick was of a queue that is owed no more than another bidder. */
  boolean wasTied() {
    return tree.root.standing.tied;
  }

  /** Whether, in the last pick, two leaves' branches were level and already used something. */
  boolean wereLevel(QueueNode leaf, QueueNode other) {
    Standing one = leaf.branchApartFrom(other).standing;
    Standing two = other.branchApartFrom(leaf).standing;
    return one != two
        && one.bid != null
        && two.bid != null
        && bids > 1
        && one.share > 0
        && one.compareNeed(two) == 0;
  }

  private void choose(QueueNode parent, Function<QueueNode, Resources> useOf) {
    Standing best = null;
    boolean tied = false;
    double least = Double.MAX_VALUE;
    int asked = 0;
    for (QueueNode child : parent.children) {
      Standing standing = child.standing;
      if (!child.isLeaf()) {
        choose(child, useOf);
        rate(child);
      } else if (standing.updateBasis(useOf.apply(child), contested, tree.version())) {
        measure(standing, useOf.apply(child));
        rate(child);
      }
      if (standing.bid != null) {
        asked |= standing.asked;
        least = Math.min(least, standing.share);
        int order = best == null ? -1 : standing.compareNeed(best);
        tied = order == 0 ? standing.share > 0 : tied && order > 0;
        if (best == null
            || order < 0
            || (order == 0 && standing.bid.arrival() < requireNonNull(best.bid).arrival())) {
          best = standing;
        }
      }
    }
    parent.standing.bid = best == null ? null : best.bid;
    parent.standing.tied = tied || (best != null && best.tied);
    parent.standing.asked = asked;
    if (parent != tree.root) {
      sumChildren(parent, least);
    }
  }

  private void measure(Standing leaf, Resources use) {
    leaf.shares[0] = use.milliCpu() * perUnit[0];
    leaf.shares[1] = use.memoryBytes() * perUnit[1];
    leaf.shares[2] = use.milliGpu() * perUnit[2];
    leaf.tied = false;
  }

  private void rate(QueueNode queue) {
    Standing standing = queue.standing;
    int guaranteed = standing.asked & Dimension.asked(queue.guarantee);
    double dominant = 0;
    double fill = guaranteed == 0 ? Double.MAX_VALUE : 0;
    double fillWithBid = fill;
    Resources more = standing.bid == null ? Resources.NONE : standing.bid.amounts();
    for (int i = 0; i < Dimension.COUNT; i++) {
      if ((contested >> i & 1) != 0) {
        dominant = Math.max(dominant, standing.shares[i]);
      }
      if ((guaranteed >> i & 1) != 0) {
        Dimension each = Dimension.ALL.get(i);
        double part = standing.shares[i] / (each.of(queue.guarantee) * perUnit[i]);
        fill = Math.max(fill, part);
        fillWithBid = Math.max(fillWithBid, part + each.share(more, queue.guarantee));
      }
    }
    standing.share = dominant / queue.spec.weight();
    standing.setFill(fill, fillWithBid);
  }

  private static void sumChildren(QueueNode parent, double least) {
    double[] sum = parent.standing.shares;
    Arrays.fill(sum, 0);
    for (QueueNode child : parent.children) {
      Standing standing = child.standing;
      double scale = standing.bid != null && standing.share > least ? least / standing.share : 1;
      for (int i = 0; i < Dimension.COUNT; i++) {
        sum[i] += standing.shares[i] * scale;
      }
    }
  }
}
