package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The terms on which a scheduler runs a container, as they were submitted. Immutable. */
public final class WorkTerms {
  private final String queue;
  private final int priority;
  private final @Nullable String gang;
  private final int gangSize;
  private final @Nullable Duration timeLimit;

  private WorkTerms(
      String queue,
      int priority,
      @Nullable String gang,
      int gangSize,
      @Nullable Duration timeLimit) {
    this.queue = requireNonNull(queue, "queue");
    this.priority = priority;
    this.gang = gang;
    this.gangSize = gangSize;
    this.timeLimit = timeLimit;
  }

  /** Terms with no gang and no time limit. */
  public static WorkTerms of(String queue, int priority) {
    return new WorkTerms(queue, priority, null, 1, null);
  }

  /** A copy for one of {@code size} containers that start together. The size must be positive. */
  public WorkTerms withGang(String name, int size) {
    if (size < 1) {
      throw new IllegalArgumentException("a gang's size must be positive, not " + size);
    }
    return new WorkTerms(queue, priority, requireNonNull(name, "name"), size, timeLimit);
  }

  /** A copy with a time limit, which must not be negative. */
  public WorkTerms withTimeLimit(Duration limit) {
    if (limit.isNegative()) {
      throw new IllegalArgumentException("a time limit cannot be negative: " + limit);
    }
    return new WorkTerms(queue, priority, gang, gangSize, limit);
  }

  /** The full path of its queue, such as {@code research.vision}. */
  public String queue() {
    return queue;
  }

  /** Its priority within its queue. It may be negative, and higher goes first. */
  public int priority() {
    return priority;
  }

  /** The name of the gang that it starts with. */
  public Optional<String> gang() {
    return Optional.ofNullable(gang);
  }

  /** How many containers start together; 1 without a gang. */
  public int gangSize() {
    return gangSize;
  }

  /** The longest that it says it will run, which may be zero. */
  public Optional<Duration> timeLimit() {
    return Optional.ofNullable(timeLimit);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WorkTerms that
        && priority == that.priority
        && gangSize == that.gangSize
        && queue.equals(that.queue)
        && Objects.equals(gang, that.gang)
        && Objects.equals(timeLimit, that.timeLimit);
  }

  @Override
  public int hashCode() {
    return Objects.hash(queue, priority, gang, timeLimit);
  }

  @Override
  public String toString() {
    return "queue "
        + queue
        + ", priority "
        + priority
        + (gang == null ? "" : ", gang " + gang + " of " + gangSize)
        + (timeLimit == null ? "" : ", time limit " + timeLimit);
  }
}
