package dev.stowage.scheduler.internal;

import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;

/** Times decisions. Nothing is decided from it. */
final class Meter {
  private final LongSupplier ticker;
  private final long createdAt;

  /** In nanoseconds. */
  final Histogram decisions = new Histogram(2);

  private long began;
  private long lastDecision;
  private long busy;

  Meter(LongSupplier ticker) {
    this.ticker = ticker;
    this.createdAt = ticker.getAsLong();
  }

  void begin() {
    began = ticker.getAsLong();
    lastDecision = began;
  }

  void decided() {
    long now = ticker.getAsLong();
    decisions.recordValue(Math.max(0, now - lastDecision));
    lastDecision = now;
  }

  void end() {
    busy += ticker.getAsLong() - began;
  }

  double busyShare() {
    long elapsed = ticker.getAsLong() - createdAt;
    return elapsed <= 0 ? 0 : (double) busy / elapsed;
  }
}
