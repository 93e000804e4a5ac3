package dev.stowage.kubernetes.internal.control;

import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Things to do later, in order of time. */
final class Timers {
  /** One action may be due more than once. */
  private static final class Due {
    final Runnable action;

    Due(Runnable action) {
      this.action = action;
    }
  }

  private final InstantSource clock;
  private final TimerQueue<Due> due = new TimerQueue<>();

  Timers(InstantSource clock) {
    this.clock = clock;
  }

  Instant now() {
    return clock.instant();
  }

  void at(Instant time, Runnable action) {
    // Rounded up, so that it never runs early.
    due.set(new Due(action), time.plusNanos(999_999).toEpochMilli());
  }

  void after(Duration delay, Runnable action) {
    at(now().plus(delay), action);
  }

  void runDue() {
    due.takeDue(clock.millis(), each -> each.action.run());
  }

  Instant next() {
    return due.nextDue() == TimerQueue.NEVER ? Instant.MAX : Instant.ofEpochMilli(due.nextDue());
  }
}
