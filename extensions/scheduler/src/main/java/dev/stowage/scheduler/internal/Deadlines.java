package dev.stowage.scheduler.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Things that each fall due one fixed delay after they were set, and so in that order. */
final class Deadlines<T> {
  private final Time time;
  private final long delay;
  private final Map<T, Long> due = new LinkedHashMap<>();

  Deadlines(Time time, long delay) {
    this.time = time;
    this.delay = delay;
  }

  /** Starts the delay, afresh if it was running. */
  void set(T thing) {
    due.remove(thing);
    due.put(thing, time.now() + delay);
  }

  /** The caller keeps them in order. */
  void setNoLaterThan(T thing, long latest) {
    set(thing);
    due.merge(thing, latest, Math::min);
  }

  void clear(T thing) {
    due.remove(thing);
  }

  long of(T thing) {
    return due.getOrDefault(thing, Time.NEVER);
  }

  long next() {
    return due.isEmpty() ? Time.NEVER : due.values().iterator().next();
  }

  /** The first that is due. It stays so until cleared, so a failure to act on it loses nothing. */
  @Nullable T firstDue() {
    return next() <= time.now() ? due.keySet().iterator().next() : null;
  }
}
