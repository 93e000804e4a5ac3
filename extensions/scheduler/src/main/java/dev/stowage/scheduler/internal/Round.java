package dev.stowage.scheduler.internal;

import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.status.DecisionTimer;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One call of {@code schedule}. Each step goes through the phases in order, and ends with the first
 * that makes a decision. The round is over when none does.
 */
final class Round {
  private final List<Phase> phases;
  private final DecisionTimer timer;

  Round(List<Phase> phases, DecisionTimer timer) {
    this.phases = phases;
    this.timer = timer;
  }

  /** Says whether it ran out of decisions before the host had enough. */
  boolean run(BooleanSupplier enough) {
    phases.forEach(Phase::beginRound);
    timer.begin();
    try {
      while (step()) {
        timer.decided();
        if (enough.getAsBoolean()) {
          return false;
        }
      }
      phases.forEach(Phase::endRound);
      return true;
    } finally {
      timer.end();
    }
  }

  private boolean step() {
    for (Phase phase : phases) {
      if (phase.step()) {
        return true;
      }
    }
    return false;
  }

  long nextDue() {
    return phases.stream().mapToLong(Phase::nextDue).min().orElseThrow();
  }
}
