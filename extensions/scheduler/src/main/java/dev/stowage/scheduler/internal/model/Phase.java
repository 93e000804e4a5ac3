package dev.stowage.scheduler.internal.model;

import dev.stowage.scheduler.internal.shared.TimerQueue;

/** One kind of decision that a round makes. The scheduler has an ordered list of them. */
public interface Phase {
  /**
   * Makes one decision, and says whether there was one to make. If not, it must change nothing that
   * an earlier phase reads.
   */
  boolean step();

  /** When time alone will give it a decision to make. */
  default long nextDue() {
    return TimerQueue.NEVER;
  }

  default void beginRound() {}

  /** Called when no phase has a decision left, and not when a round is cut short. */
  default void endRound() {}
}
