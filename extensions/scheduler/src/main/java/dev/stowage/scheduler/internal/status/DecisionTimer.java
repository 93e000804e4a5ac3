package dev.stowage.scheduler.internal.status;

import dev.stowage.scheduler.internal.queue.Distribution;
import java.util.function.LongSupplier;

/** Times decisions. Nothing is decided from it. */
public final class DecisionTimer {
  private final LongSupplier ticker;
  private final long createdAt;

  /** In nanoseconds. */
  final Distribution decisions = new Distribution();

  private long began;
  private long lastDecision;
  private long busy;

  public DecisionTimer(LongSupplier ticker) {
    this.ticker = ticker;
    this.createdAt = ticker.getAsLong();
  }

  public void begin() {
    began = ticker.getAsLong();
    lastDecision = began;
  }

  public void decided() {
    long now = ticker.getAsLong();
    decisions.record(Math.max(0, now - lastDecision));
    lastDecision = now;
  }

  public void end() {
    busy += ticker.getAsLong() - began;
  }

  double busyShare() {
    long elapsed = ticker.getAsLong() - createdAt;
    return elapsed <= 0 ? 0 : (double) busy / elapsed;
  }
}
