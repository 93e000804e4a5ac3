package dev.stowage.scheduler.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.time.Instant;

/** The one bound on the times that users give. */
public final class Durations {
  /** Short enough to be added to any time in milliseconds. */
  public static final Duration LONGEST = Duration.ofDays(365_000);

  private Durations() {}

  /** The same, for a time that may be zero. */
  public static long millis(String what, Duration time) {
    return millis(what, time, 0);
  }

  /** The time in milliseconds; throws {@link IllegalArgumentException} if it is out of range. */
  public static long millis(String what, Duration time, long leastMillis) {
    checkArgument(
        time.compareTo(Duration.ofMillis(leastMillis)) >= 0 && time.compareTo(LONGEST) <= 0,
        "%s must be from %s to 1,000 years, not %s",
        what,
        leastMillis == 0 ? "0" : leastMillis + " ms",
        time);
    return time.toMillis();
  }

  /**
   * A point in time as milliseconds since 1970; throws {@link IllegalArgumentException} if it is
   * out of range.
   */
  public static long millis(String what, Instant time) {
    checkArgument(
        Duration.between(Instant.EPOCH, time).abs().compareTo(LONGEST.multipliedBy(10)) <= 0,
        "%s must be within 10,000 years of 1970, not %s",
        what,
        time);
    return time.toEpochMilli();
  }
}
