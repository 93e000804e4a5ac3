package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Durations;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Work, with when it is submitted and how long it runs. Times are cut to milliseconds. Immutable.
 */
public final class TimedWork {

  private final Work work;
  final long submitMillis;
  final long durationMillis;

  private final List<String> after;

  private TimedWork(Work work, Duration submitTime, Duration duration, List<String> after) {
    this.after = after;
    this.work = requireNonNull(work, "work");
    this.submitMillis = Durations.millis(work.name() + ": its submit time", submitTime);
    this.durationMillis = Durations.millis(work.name() + ": its duration", duration);
  }

  /**
   * Timed work.
   *
   * @throws IllegalArgumentException unless both times are from 0 to 1,000 years
   */
  public static TimedWork of(Work work, Duration submitTime, Duration duration) {
    return new TimedWork(work, submitTime, duration, List.of());
  }

  /**
   * A copy that is submitted only once some other work has finished, and is rejected if any of that
   * is.
   */
  public TimedWork withAfter(Collection<String> names) {
    return new TimedWork(work, submitTime(), duration(), List.copyOf(names));
  }

  /** The names of the work that must finish first. */
  public List<String> after() {
    return after;
  }

  /** What is submitted. */
  public Work work() {
    return work;
  }

  /** When, from time zero. */
  public Duration submitTime() {
    return Duration.ofMillis(submitMillis);
  }

  /** How long it runs, whatever limit it declares. After an eviction it runs all of this again. */
  public Duration duration() {
    return Duration.ofMillis(durationMillis);
  }
}
