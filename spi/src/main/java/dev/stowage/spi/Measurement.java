package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A figure that a host has reported, with its time. Immutable.
 *
 * <p>A policy has no clock to compare the time with, and must not use one. The engine marks a
 * figure as {@linkplain #isStale stale} when it grows old, and then asks the policy again.
 *
 * @param <T> {@link Resources} for use, or {@link Double} for a metric
 */
public final class Measurement<T> {
  private final T value;
  private final Instant time;
  private final boolean stale;

  private Measurement(T value, Instant time, boolean stale) {
    this.value = requireNonNull(value, "value");
    this.time = requireNonNull(time, "time");
    this.stale = stale;
  }

  /** A figure that is not stale. */
  public static <T> Measurement<T> of(T value, Instant time) {
    return new Measurement<>(value, time, false);
  }

  /** A copy that is stale. */
  public Measurement<T> asStale() {
    return new Measurement<>(value, time, true);
  }

  /** What was measured. */
  public T value() {
    return value;
  }

  /** When it was measured. */
  public Instant time() {
    return time;
  }

  /** Whether it is too old to go by, which unless the host says otherwise is after five minutes. */
  public boolean isStale() {
    return stale;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Measurement<?> that
        && stale == that.stale
        && value.equals(that.value)
        && time.equals(that.time);
  }

  @Override
  public int hashCode() {
    return Objects.hash(value, time, stale);
  }

  @Override
  public String toString() {
    return value + " at " + time + (stale ? " (stale)" : "");
  }
}
