package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A tenant's program, which asks for {@link Work} as it sees fit. Immutable: each {@code with}
 * gives a copy.
 */
public final class Application {
  private final String id;
  private final @Nullable String queue;
  private final int disruptionBudget;
  private final int maxWaiting;

  private Application(String id, @Nullable String queue, int disruptionBudget, int maxWaiting) {
    checkArgument(!id.isBlank(), "an application's id is blank");
    checkArgument(disruptionBudget >= 0, "%s: a disruption budget cannot be negative", id);
    checkArgument(maxWaiting > 0, "%s: the cap on waiting work must be positive", id);
    this.id = id;
    this.queue = queue;
    this.disruptionBudget = disruptionBudget;
    this.maxWaiting = maxWaiting;
  }

  /** An application whose work goes to a queue, named by its path or, if unique, its name. */
  public static Application of(String id, String queue) {
    return new Application(
        id, requireNonNull(queue, "queue"), Integer.MAX_VALUE, Integer.MAX_VALUE);
  }

  /** An application whose work goes to the only leaf, else the one named {@code default}. */
  public static Application of(String id) {
    return new Application(id, null, Integer.MAX_VALUE, Integer.MAX_VALUE);
  }

  /** Allows preemption only while at most this many containers are warned, or down and waiting. */
  public Application withDisruptionBudget(int containers) {
    return new Application(id, queue, containers, maxWaiting);
  }

  /** Rejects work beyond this many waiting containers. */
  public Application withMaxWaiting(int containers) {
    return new Application(id, queue, disruptionBudget, containers);
  }

  /** Its id. */
  public String id() {
    return id;
  }

  /** Its queue, if it names one. */
  public Optional<String> queue() {
    return Optional.ofNullable(queue);
  }

  /** Its disruption budget; {@link Integer#MAX_VALUE} for none. */
  public int disruptionBudget() {
    return disruptionBudget;
  }

  /** Its cap on waiting containers; {@link Integer#MAX_VALUE} for none. */
  public int maxWaiting() {
    return maxWaiting;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Application that
        && id.equals(that.id)
        && Objects.equals(queue, that.queue)
        && disruptionBudget == that.disruptionBudget
        && maxWaiting == that.maxWaiting;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, queue, disruptionBudget, maxWaiting);
  }

  @Override
  public String toString() {
    return id;
  }
}
