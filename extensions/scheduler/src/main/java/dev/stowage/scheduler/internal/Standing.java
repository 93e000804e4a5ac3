package dev.stowage.scheduler.internal;

import dev.stowage.spi.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Where a queue stands in one pass of {@link FairOrder}. Kept on the queue, to spare allocation.
 */
final class Standing {
  private static final double SAME = 1e-12;

  /** Its use of each resource, as a share of the cluster. */
  final double[] shares = new double[Dimension.COUNT];

  /** The bid that it would pass up; null if nothing under it bids. */
  FairOrder.@Nullable Bid bid;

  /** The {@linkplain Dimension#asked resources} that bids under it ask for. */
  int asked;

  /** Its dominant share over its weight. */
  double share;

  /** Its dominant share of its guarantee. */
  private double fill;

  /** 0 if its guarantee covers its bid, 1 if it is below its guarantee, and else 2. */
  private int tier;

  /** Whether its bid won only by being older, among queues that already use something. */
  boolean tied;

  // What a leaf's figures were worked out from. Between two passes, most leaves have not changed.
  private @Nullable Resources basisUse;
  private long basis = -1;

  void setBid(FairOrder.@Nullable Bid next) {
    if (bid != next) {
      bid = next;
      basis = -1;
    }
    asked = next == null ? 0 : next.asked();
  }

  /** Whether a leaf's figures must be worked out again. */
  @SuppressWarnings("ReferenceEquality") // An equal copy only costs the work that would be spared.
  boolean updateBasis(Resources use, int contested, long treeVersion) {
    long next = (treeVersion << Dimension.COUNT | contested) << Dimension.COUNT | asked;
    if (use == basisUse && next == basis) {
      return false;
    }
    basisUse = use;
    basis = next;
    return true;
  }

  /** A bid that would overshoot goes after those that would not, which could evict it at once. */
  void setFill(double now, double withBid) {
    fill = now;
    tier = now >= 1 - SAME ? 2 : withBid > 1 + SAME ? 1 : 0;
  }

  /** Negative if it is owed more than the other, and zero if they are level. */
  int compareNeed(Standing that) {
    if (tier != that.tier) {
      return tier - that.tier;
    }
    double mine = tier < 2 ? fill : share;
    double theirs = tier < 2 ? that.fill : that.share;
    return Math.abs(mine - theirs) <= SAME * mine ? 0 : mine < theirs ? -1 : 1;
  }
}
