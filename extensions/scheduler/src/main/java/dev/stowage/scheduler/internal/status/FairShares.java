package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What each queue would get of its demand, by handing out the cluster in slivers in the fair order.
 */
final class FairShares {
  private static final double SLIVER = 1.0 / 2000;

  /** A leaf's demand, of which it is given more and more in the same proportions. */
  private static final class Demand implements FairOrder.Bid {
    final QueueNode leaf;
    final double[] wanted = new double[Dimension.COUNT];
    final long arrival;
    int asked;
    Resources given = Resources.NONE;
    double met;
    boolean closed;

    Demand(QueueNode leaf, long arrival) {
      this.leaf = leaf;
      this.arrival = arrival;
    }

    /** A sliver is too small to count. */
    @Override
    public Resources amounts() {
      return Resources.NONE;
    }

    @Override
    public int asked() {
      return asked;
    }

    @Override
    public long arrival() {
      return arrival;
    }
  }

  private final Parts parts;
  private final Map<QueueNode, Demand> demands = new HashMap<>();
  private final Map<QueueNode, Resources> shares = new HashMap<>();

  FairShares(Parts parts) {
    this.parts = parts;
    parts.tree.leaves().forEach(leaf -> demands.put(leaf, demandOf(leaf)));
    for (Demand next = next(); next != null; next = next()) {
      giveSliver(next);
    }
  }

  Resources of(QueueNode queue) {
    return shares.getOrDefault(queue, Resources.NONE);
  }

  private Demand demandOf(QueueNode leaf) {
    Demand demand = new Demand(leaf, demands.size());
    for (Dimension each : Dimension.ALL) {
      double wanted = (double) each.of(leaf.account.use);
      for (Group group : leaf.line.groups()) {
        if (group.shape.state != Shape.State.NEVER) {
          wanted += (double) each.of(group.head.amounts) * group.size();
        }
      }
      demand.wanted[each.index()] = wanted;
      demand.asked |= wanted > 0 ? 1 << each.index() : 0;
    }
    demand.closed = demand.asked == 0;
    return demand;
  }

  private @Nullable Demand next() {
    return parts.fairOrder.pick(
        leaf -> {
          Demand demand = requireNonNull(demands.get(leaf));
          return demand.closed ? null : demand;
        },
        this::of);
  }

  private void giveSliver(Demand demand) {
    double sliver = Double.MAX_VALUE;
    double most = 1 - demand.met;
    for (Dimension each : Dimension.ALL) {
      double wanted = demand.wanted[each.index()];
      if (wanted > 0) {
        long capacity = each.of(parts.fleet.capacity());
        sliver = Math.min(sliver, SLIVER * capacity / wanted);
        for (QueueNode queue : demand.leaf.lineage) {
          long room = Math.min(capacity, each.of(queue.account.ceiling)) - each.of(of(queue));
          most = Math.min(most, Math.max(0, room) / wanted);
        }
      }
    }
    demand.closed = most <= sliver;
    demand.met += Math.min(most, sliver);
    Resources given = Dimension.each(each -> Math.round(demand.met * demand.wanted[each.index()]));
    Resources more = given.minus(demand.given);
    demand.given = given;
    demand.leaf.lineage.forEach(queue -> shares.merge(queue, more, Resources::plus));
  }
}
