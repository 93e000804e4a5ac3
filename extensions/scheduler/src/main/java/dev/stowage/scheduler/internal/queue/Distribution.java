package dev.stowage.scheduler.internal.queue;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.MathContext;
import org.HdrHistogram.Histogram;

/** Values in bounded memory, whose percentiles are within 1%, and whose largest is exact. */
public final class Distribution {
  /** More digits would show the edges of the histogram's buckets, not the values. */
  private static final MathContext SHOWN = new MathContext(3);

  private final Histogram histogram = new Histogram(2);
  private long largest;

  public void record(long value) {
    histogram.recordValue(value);
    largest = Math.max(largest, value);
  }

  public Distribution add(Distribution other) {
    histogram.add(other.histogram);
    largest = Math.max(largest, other.largest);
    return this;
  }

  public long count() {
    return histogram.getTotalCount();
  }

  public long at(double percentile) {
    checkArgument(
        percentile >= 0 && percentile <= 100, "a percentile is from 0 to 100, not %s", percentile);
    long top = histogram.getValueAtPercentile(percentile);
    return top >= largest
        ? largest
        : Math.min(
            largest,
            BigDecimal.valueOf(histogram.medianEquivalentValue(top)).round(SHOWN).longValue());
  }
}
