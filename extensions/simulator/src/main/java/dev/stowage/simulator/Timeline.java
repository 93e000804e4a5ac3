package dev.stowage.simulator;

import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Virtual time in milliseconds, and what is to happen in it. */
final class Timeline {
  static final long NEVER = TimerQueue.NEVER;

  /** Leaves room to add a few of the longest times. */
  private static final long LATEST = NEVER - 8 * Durations.LONGEST.toMillis();

  /** Something that will happen unless it is cancelled. */
  static final class Due {
    private final Runnable action;

    private Due(Runnable action) {
      this.action = action;
    }
  }

  private final TimerQueue<Due> due = new TimerQueue<>();
  long now;

  Due at(long millis, Runnable action) {
    Due entry = new Due(action);
    due.set(entry, millis);
    return entry;
  }

  Due after(Duration time, Runnable action) {
    return at(now + time.toMillis(), action);
  }

  void cancel(@Nullable Due entry) {
    if (entry != null) {
      due.clear(entry);
    }
  }

  long next() {
    return due.nextDue();
  }

  void passTo(long millis) {
    if (millis > LATEST) {
      throw new IllegalArgumentException(
          "the run would last over 292 million years, more than its clock can count; shorten the durations");
    }
    now = millis;
  }

  void runDue() {
    due.takeDue(now, each -> each.action.run());
  }
}
