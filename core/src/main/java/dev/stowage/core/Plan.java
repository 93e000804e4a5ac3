package dev.stowage.core;

import dev.stowage.core.internal.plan.StepList;

/** Steps that take effect in order, all together or not at all. A plan belongs to no cluster. */
public sealed interface Plan permits StepList {
  /** Starts a plan. */
  static Builder builder() {
    return new StepList.Recorder();
  }

  /** Collects a plan's steps. Not thread-safe. */
  interface Builder extends Operations<Builder> {
    /**
     * Refuses the plan unless the name belongs to this {@linkplain Container#incarnation
     * incarnation}. Put it before acting on a report that may have come late.
     */
    Builder expect(String name, long incarnation);

    /** The plan so far. */
    Plan build();
  }
}
