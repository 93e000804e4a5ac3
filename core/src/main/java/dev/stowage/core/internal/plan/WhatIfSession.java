package dev.stowage.core.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.WhatIf;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.policy.CallbackGuard;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction that is never kept, and that remembers the choices its steps made. */
final class WhatIfSession extends StepFactory<Outcome> implements WhatIf {
  private final Transaction transaction;
  private final CallbackGuard guard;
  private final List<Applied> pinned = new ArrayList<>();
  private boolean usable = true;

  WhatIfSession(Transaction transaction, CallbackGuard guard) {
    this.transaction = transaction;
    this.guard = guard;
  }

  @Override
  protected Outcome accept(Step step) {
    return apply(List.of(step));
  }

  @Override
  public Outcome commit(Plan plan) {
    return apply(((StepList) plan).steps());
  }

  @Override
  public Plan pinned() {
    return new StepList(pinned.stream().map(applied -> applied.step).toList());
  }

  @Override
  public Savepoint savepoint() {
    checkUsable();
    return new Mark(this, pinned.size(), appliedBefore(pinned.size()), transaction.savepoint());
  }

  @Override
  public void rollBackTo(Savepoint savepoint) {
    checkUsable();
    if (!(savepoint instanceof Mark mark) || mark.session != this) {
      throw new IllegalArgumentException("the savepoint belongs to another what-if");
    }
    checkArgument(
        mark.steps <= pinned.size() && appliedBefore(mark.steps) == mark.last,
        "a step before the savepoint has been taken back");
    takeBack(mark.inTransaction, mark.steps);
  }

  private @Nullable Applied appliedBefore(int index) {
    return index == 0 ? null : pinned.get(index - 1);
  }

  private void takeBack(Transaction.Savepoint savepoint, int steps) {
    transaction.rollBackTo(savepoint);
    pinned.subList(steps, pinned.size()).clear();
  }

  private void checkUsable() {
    checkState(usable, "a what-if can be used only inside the call that made it");
    guard.checkNotInCallback();
  }

  /** Its writes must be undone in order, so it rests while an inner dry run is open, and after. */
  void setUsable(boolean usable) {
    this.usable = usable;
  }

  private Outcome apply(List<Step> steps) {
    checkUsable();
    int before = pinned.size();
    Transaction.Savepoint start = transaction.savepoint();
    List<Step> pinning = new ArrayList<>(steps.size());
    for (Step step : steps) {
      pinning.add(unused -> applyAndPin(step));
    }
    boolean accepted = false;
    try {
      Outcome outcome = transaction.apply(pinning);
      accepted = outcome.isAccepted();
      return outcome;
    } finally {
      if (!accepted) {
        takeBack(start, before);
      }
    }
  }

  private @Nullable Refused applyAndPin(Step step) {
    String target = step.target();
    Entry entry = target == null ? null : transaction.find(target);
    Expect seen =
        entry != null && transaction.predates(entry.container())
            ? new Expect(entry.container().name(), entry.container().incarnation())
            : null;
    Refused refused = step.apply(transaction);
    if (refused == null) {
      Step chosen = step.pinned(transaction);
      pinned.add(new Applied(seen == null ? chosen : new Provided(seen, chosen)));
    }
    return refused;
  }

  /** Compared by identity, as a step that is taken back and made again is another write. */
  private static final class Applied {
    final Step step;

    Applied(Step step) {
      this.step = step;
    }
  }

  private record Mark(
      WhatIfSession session, int steps, @Nullable Applied last, Transaction.Savepoint inTransaction)
      implements Savepoint {}

  /** One step rather than two, so that a refusal counts steps as the caller's plan did. */
  private record Provided(Expect expected, Step step) implements Step {
    @Override
    public @Nullable Refused apply(Transaction transaction) {
      Refused refused = expected.apply(transaction);
      return refused != null ? refused : step.apply(transaction);
    }
  }
}
