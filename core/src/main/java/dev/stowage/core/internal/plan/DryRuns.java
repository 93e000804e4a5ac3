package dev.stowage.core.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Explanation;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Request;
import dev.stowage.core.Trial;
import dev.stowage.core.Verdict;
import dev.stowage.core.WhatIf;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.Obstacle;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.CallbackGuard;
import dev.stowage.core.internal.policy.GuardedPolicy;
import dev.stowage.core.internal.search.Explainer;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Questions about what would happen. Whatever they write to the ledger is taken back. */
public final class DryRuns {
  private final Engine engine;
  private final CallbackGuard guard;
  private @Nullable WhatIfSession open;

  public DryRuns(Engine engine, CallbackGuard guard) {
    this.engine = engine;
    this.guard = guard;
  }

  public Trial trial(Plan plan) {
    return whatIf(whatIf -> new Tried(whatIf.commit(plan), whatIf.pinned()));
  }

  public <T> T whatIf(Function<WhatIf, T> question) {
    return dryRun(
        transaction -> {
          WhatIfSession outer = open;
          WhatIfSession inner = new WhatIfSession(transaction, guard);
          switchTo(inner);
          try {
            return question.apply(inner);
          } finally {
            switchTo(outer);
          }
        });
  }

  private void switchTo(@Nullable WhatIfSession next) {
    if (open != null) {
      open.setUsable(false);
    }
    open = next;
    if (next != null) {
      next.setUsable(true);
    }
  }

  /** Whether the ledger holds pretended writes. */
  public boolean pretending() {
    return open != null;
  }

  /** Among the machines with these ids or, with null, among all. */
  public Explanation explain(Request request, String policy, @Nullable Collection<String> ids) {
    Fleet fleet = engine.ledger.fleet();
    return engine
        .policies
        .get(policy)
        .explain(engine.admission(request), ids == null ? fleet.inIdOrder() : fleet.inIdOrder(ids));
  }

  public Verdict verdict(Request request, String machineId) {
    MachineState machine = engine.ledger.fleet().find(machineId);
    return Explainer.unscored(
        machineId,
        machine == null
            ? List.of(Obstacle.lasting(ReasonCodes.UNKNOWN_MACHINE, () -> Refused.NO_SUCH_MACHINE))
            : engine.admission(request).reasonsAgainst(machine));
  }

  public Optional<String> veto(Request request, String policy, String machineId) {
    GuardedPolicy asked = engine.policies.get(policy);
    MachineState machine = engine.ledger.fleet().find(machineId);
    Admission admission = engine.admission(request);
    return machine == null || !admission.admits(machine)
        ? Optional.empty()
        : asked.veto(admission.request(), machine).map(Reason::message);
  }

  public int copiesThatFit(Request request, String policy, int limit) {
    checkArgument(limit >= 0, "the limit on copies cannot be negative: %s", limit);
    return dryRun(
        transaction ->
            new CopyCounter(transaction, request, transaction.policy(policy))
                .count(transaction.choices(request, null), limit));
  }

  private <T> T dryRun(Function<Transaction, T> question) {
    Transaction transaction = new Transaction(engine, Transaction.Fate.DRY_RUN);
    try {
      return question.apply(transaction);
    } finally {
      transaction.rollBack();
    }
  }

  private record Tried(Outcome outcome, Plan plan) implements Trial {
    @Override
    public Plan pinned() {
      outcome.orThrow();
      return plan;
    }
  }
}
