package dev.stowage.scheduler.internal.preemption;

import com.google.common.math.LongMath;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;

/** Limits how fast each resource is taken by preemption. A bucket holds one minute's refill. */
public final class TokenBuckets {
  private static final double MINUTE = 60_000;

  /** Waits are rounded up to this, so that a busy scheduler is not woken for each token. */
  private static final long TICK = 1000;

  private final MonotonicClock clock;
  private final ClusterCapacity capacity;
  private final double rate;

  /** What is missing from each full bucket, so that a bucket grows with the cluster. */
  private final double[] spent = new double[Dimension.COUNT];

  private long refilledAt;

  public TokenBuckets(MonotonicClock clock, ClusterCapacity capacity, double rate) {
    this.clock = clock;
    this.capacity = capacity;
    this.rate = rate;
    this.refilledAt = clock.now();
  }

  private double size(Dimension dimension) {
    return rate * dimension.of(capacity.total());
  }

  private double debt(Dimension dimension) {
    // The slack is for rounding, which must not put off an eviction that is due just now.
    return spent[dimension.index()] - size(dimension) * (1 + 1e-9);
  }

  private void refill() {
    for (Dimension each : Dimension.ALL) {
      spent[each.index()] =
          Math.max(0, spent[each.index()] - size(each) * (clock.now() - refilledAt) / MINUTE);
    }
    refilledAt = clock.now();
  }

  /** The {@linkplain Dimension#asked bits} of the buckets that are in debt. */
  int inDebt() {
    if (Double.isInfinite(rate)) {
      return 0;
    }
    refill();
    int bits = 0;
    for (Dimension each : Dimension.ALL) {
      bits |= debt(each) > 0 ? 1 << each.index() : 0;
    }
    return bits;
  }

  void charge(Resources amounts) {
    if (Double.isInfinite(rate)) {
      return;
    }
    refill();
    for (Dimension each : Dimension.ALL) {
      spent[each.index()] += (double) each.of(amounts);
    }
  }

  /** When the first of these debts will have been paid. */
  long firstPaid(int bits) {
    long first = TimerQueue.NEVER;
    for (Dimension each : Dimension.ALL) {
      if ((bits >> each.index() & 1) != 0 && size(each) > 0) {
        long ticks = (long) Math.ceil(debt(each) / size(each) * MINUTE / TICK);
        first =
            Math.min(
                first,
                LongMath.saturatedAdd(
                    clock.now(), LongMath.saturatedMultiply(Math.max(1, ticks), TICK)));
      }
    }
    return first;
  }
}
