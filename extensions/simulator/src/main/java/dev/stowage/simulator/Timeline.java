package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.shared.Durations;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Virtual time in milliseconds, and what is to happen in it. */
final class Timeline {
  static final long NEVER = Long.MAX_VALUE;

  /** Leaves room to add a few of the longest times. */
  private static final long LATEST = NEVER - 8 * Durations.LONGEST.toMillis();

  /** Something that will happen unless it is cancelled. */
  record Due(long millis, long number, Runnable action) {}

  private final NavigableSet<Due> due =
      new TreeSet<>(comparingLong(Due::millis).thenComparingLong(Due::number));
  private long numbered;

  long now;

  Due at(long millis, Runnable action) {
    Due entry = new Due(millis, numbered++, action);
    due.add(entry);
    return entry;
  }

  Due after(Duration time, Runnable action) {
    return at(now + time.toMillis(), action);
  }

  void cancel(@Nullable Due entry) {
    if (entry != null) {
      due.remove(entry);
    }
  }

  long next() {
    return due.isEmpty() ? NEVER : due.first().millis;
  }

  void passTo(long millis) {
    if (millis > LATEST) {
      throw new IllegalArgumentException(
          "the run would last over 292 million years, more than its clock can count; shorten the durations");
    }
    now = millis;
  }

  void runDue() {
    while (next() <= now) {
      requireNonNull(due.pollFirst()).action.run();
    }
  }
}
