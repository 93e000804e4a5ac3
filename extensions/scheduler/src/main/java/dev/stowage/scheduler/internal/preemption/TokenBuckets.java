package dev.stowage.scheduler.internal;

import com.google.common.math.LongMath;
import dev.stowage.spi.Resources;

/** Limits how fast each resource is taken by preemption. A bucket holds one minute's refill. */
final class TokenBuckets {
  private static final double MINUTE = 60_000;

  /** Waits are rounded up to this, so that a busy scheduler is not woken for each token. */
  private static final long TICK = 1000;

  private final Time time;
  private final Fleet fleet;
  private final double rate;

  /** What is missing from each full bucket, so that a bucket grows with the cluster. */
  private final double[] spent = new double[Dimension.COUNT];

  private long refilledAt;

  TokenBuckets(Time time, Fleet fleet, double rate) {
    this.time = time;
    this.fleet = fleet;
    this.rate = rate;
    this.refilledAt = time.now();
  }

  private double size(Dimension dimension) {
    return rate * dimension.of(fleet.capacity());
  }

  private double debt(Dimension dimension) {
    // The slack is for rounding, which must not put off an eviction that is due just now.
    return spent[dimension.index()] - size(dimension) * (1 + 1e-9);
  }

  private void refill() {
    for (Dimension each : Dimension.ALL) {
      spent[each.index()] =
          Math.max(0, spent[each.index()] - size(each) * (time.now() - refilledAt) / MINUTE);
    }
    refilledAt = time.now();
  }

  /** The {@linkplain Dimension#asked bits} of the buckets that are in debt. */
  int inDebt() {
    refill();
    int bits = 0;
    for (Dimension each : Dimension.ALL) {
      bits |= debt(each) > 0 ? 1 << each.index() : 0;
    }
    return bits;
  }

  void charge(Resources amounts) {
    refill();
    for (Dimension each : Dimension.ALL) {
      spent[each.index()] += (double) each.of(amounts);
    }
  }

  /** When the first of these debts will have been paid. */
  long firstPaid(int bits) {
    long first = Time.NEVER;
    for (Dimension each : Dimension.ALL) {
      if ((bits >> each.index() & 1) != 0 && size(each) > 0) {
        long ticks = (long) Math.ceil(debt(each) / size(each) * MINUTE / TICK);
        first =
            Math.min(
                first,
                LongMath.saturatedAdd(
                    time.now(), LongMath.saturatedMultiply(Math.max(1, ticks), TICK)));
      }
    }
    return first;
  }
}
