package dev.stowage.scheduler;

import dev.stowage.scheduler.internal.queue.CopiedShares;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tree of queues and what each uses, for a controller that hands out room by the scheduler's
 * rules. It belongs to its caller, and changing it changes no scheduler. Not thread-safe. Only
 * Stowage implements this.
 *
 * <p>A queue is named by its path; an unknown one throws {@link IllegalArgumentException}.
 */
public interface QueueShares {
  /**
   * Some queues that use nothing yet, on a cluster of some capacity.
   *
   * @throws IllegalArgumentException if the tree is invalid
   */
  static QueueShares of(List<QueueSpec> queues, Resources capacity) {
    return CopiedShares.of(queues, capacity);
  }

  /** The paths of the leaves. */
  List<String> leaves();

  /**
   * The path of the leaf that takes work which names this queue, or with null none.
   *
   * @throws IllegalArgumentException with the cause, if there is no one such leaf
   */
  String leafFor(@Nullable String queue);

  /** Counts more use by a leaf. Negative numbers take some away. */
  void add(String leaf, Resources amounts, int containers);

  /** What a queue uses, with all that is under it. */
  Resources use(String queue);

  /** A queue's guarantee. That of {@code root} is the capacity. */
  Resources guarantee(String queue);

  /** A queue's ceiling, or the capacity where it has none. */
  Resources ceiling(String queue);

  /**
   * Whether some more use keeps a queue, and those above it, within ceilings and {@code
   * max_running}.
   */
  boolean admits(String queue, Resources amounts, int containers);

  /** As much of some amounts as those ceilings leave room for. */
  Resources allowed(String leaf, Resources amounts);

  /**
   * As much of some amounts as a leaf's guarantee would let it take from another: what keeps its
   * branch within its guarantee, if the other's is above its own. A resource that is not guaranteed
   * is not cut.
   */
  Resources owed(String leaf, Resources amounts, String other);

  /**
   * Whose turn it is among some leaves, given what each would take next. Of those that are level,
   * the first in the map's order goes.
   *
   * @throws IllegalArgumentException if there are none
   */
  String next(Map<String, Resources> bids);
}
