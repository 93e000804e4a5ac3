package dev.stowage.core.internal.plan;

import org.jspecify.annotations.Nullable;

/** One step of a plan. */
public interface Step {
  /** Checks the step and, if it passes, writes it. Returns null, or why not. */
  @Nullable Refused apply(Transaction transaction);

  /** The existing container that it acts on, whose incarnation a pinned plan expects. */
  default @Nullable String target() {
    return null;
  }

  /** The step with its choices made, given the transaction that has just applied it. */
  default Step pinned(Transaction transaction) {
    return this;
  }
}
