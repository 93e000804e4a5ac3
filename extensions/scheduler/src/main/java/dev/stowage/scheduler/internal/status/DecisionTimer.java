package dev.stowage.scheduler.internal;

import java.util.function.LongSupplier;

/** Times decisions. Nothing is decided from it. */
final class Meter {
  private final LongSupplier ticker;
  private final long createdAt;

  /** In nanoseconds. */
  final Distribution decisions = new Distribution();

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
    decisions.record(Math.max(0, now - lastDecision));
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
