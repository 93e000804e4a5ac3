package dev.stowage.core;

/** The answer to a plan: it is {@link Accepted} whole, or there is a {@link Refusal}. */
public sealed interface Outcome permits Accepted, Refusal {
  /** Whether this is {@link Accepted}. */
  default boolean isAccepted() {
    return this instanceof Accepted;
  }

  /**
   * For callers to whom a refusal is a fault.
   *
   * @throws IllegalStateException with the refusal's message
   */
  Accepted orThrow();
}
