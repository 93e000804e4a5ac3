package dev.stowage.workloads.internal;

import dev.stowage.core.Accepted;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.PolicyException;
import dev.stowage.scheduler.Rejection;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns a policy's exception into a refusal, so that it fails one placement and not a pass. */
final class Guard {
  private record Failure(String code, String subject, String message) implements Rejection {}

  private Guard() {}

  /** The last container of an accepted plan. */
  static Optional<Container> placed(Supplier<Outcome> plan) {
    try {
      return plan.get() instanceof Accepted accepted
          ? Optional.of(accepted.container())
          : Optional.empty();
    } catch (PolicyException broken) {
      return Optional.empty();
    }
  }

  static Optional<Rejection> rejection(Supplier<Optional<Rejection>> call) {
    try {
      return call.get();
    } catch (PolicyException broken) {
      return Optional.of(new Failure("policy-failed", "", String.valueOf(broken.getMessage())));
    }
  }
}
