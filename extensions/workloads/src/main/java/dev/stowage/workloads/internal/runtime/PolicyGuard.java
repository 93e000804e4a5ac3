package dev.stowage.workloads.internal.runtime;

import dev.stowage.core.Accepted;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.PolicyException;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns a policy's exception into a refusal, so that it fails one placement and not a pass. */
public final class PolicyGuard {

  private PolicyGuard() {}

  /** The last container of an accepted plan. */
  public static Optional<Container> placed(Supplier<Outcome> plan) {
    try {
      return plan.get() instanceof Accepted accepted
          ? Optional.of(accepted.container())
          : Optional.empty();
    } catch (PolicyException broken) {
      return Optional.empty();
    }
  }
}
