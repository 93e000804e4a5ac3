package dev.stowage.core.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Explanation;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.Trial;
import dev.stowage.core.WhatIf;
import dev.stowage.core.internal.policy.CallbackGuard;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Questions that are answered by writing to the ledger and then taking it all back. */
public final class DryRuns {
  private final Engine engine;
  private final CallbackGuard guard;
  private @Nullable Pretence open;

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
          Pretence outer = open;
          Pretence inner = new Pretence(transaction, guard);
          switchTo(inner);
          try {
            return question.apply(inner);
          } finally {
            switchTo(outer);
          }
        });
  }

  private void switchTo(@Nullable Pretence next) {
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

  public Explanation explain(Request request, String policy) {
    return dryRun(
        transaction -> transaction.policy(policy).explain(transaction.admission(request)));
  }

  public int copiesThatFit(Request request, String policy, int limit) {
    checkArgument(limit >= 0, "the limit on copies cannot be negative: %s", limit);
    return dryRun(
        transaction ->
            new CopyCounter(transaction, request, transaction.policy(policy))
                .count(engine.ledger.fleet().inOrder(), limit));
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
