package dev.stowage.spi;

/** A policy whose scores follow the requests that it has seen. */
public interface LearningPolicy extends PlacementPolicy {
  /**
   * Hears of a real request, placed or refused, once it has been decided. Dry runs are never
   * reported. Apart from {@link #restoreState}, this is the only call that may change the policy.
   *
   * @return whether any score or veto may now differ, which empties the engine's caches
   */
  boolean learn(RequestView request);

  /**
   * What has been learnt, in a form that {@link #restoreState} reads. Keep it cheap: the engine
   * uses it to take back a lesson whose commit fails.
   */
  byte[] saveState();

  /** Replaces what has been learnt with a saved state. */
  void restoreState(byte[] state);
}
