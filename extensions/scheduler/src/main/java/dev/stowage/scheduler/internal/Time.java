package dev.stowage.scheduler.internal;

import java.time.InstantSource;

/** The host's clock in milliseconds, read once for each call, and never going back. */
final class Time {
  static final long NEVER = Long.MAX_VALUE;

  final InstantSource clock;
  private long now;

  Time(InstantSource clock) {
    this.clock = clock;
    this.now = clock.millis();
  }

  void advance() {
    now = Math.max(now, clock.millis());
  }

  /** An earlier leader's clock may have been ahead of this one. */
  void reach(long millis) {
    now = Math.max(now, millis);
  }

  long now() {
    return now;
  }
}
