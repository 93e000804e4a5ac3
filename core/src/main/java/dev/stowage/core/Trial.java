package dev.stowage.core;

/** What would happen to a plan. */
public interface Trial {
  /** What committing it would have answered. */
  Outcome outcome();

  /**
   * The plan, tied to what the trial saw: the machines and devices that policies chose, and the
   * incarnations that steps acted on. Committing it later does just that, or is refused.
   *
   * @throws IllegalStateException if the trial was refused
   */
  Plan pinned();
}
