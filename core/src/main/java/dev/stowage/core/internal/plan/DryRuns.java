package dev.stowage.core.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Explanation;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.Trial;
import dev.stowage.core.internal.ledger.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Questions that are answered by writing to the ledger and then taking it all back. */
public final class DryRuns {
  private final Engine engine;

  public DryRuns(Engine engine) {
    this.engine = engine;
  }

  public Trial trial(List<Step> steps) {
    List<Step> pinned = new ArrayList<>();
    Outcome outcome =
        dryRun(
            transaction ->
                transaction.apply(steps.stream().map(step -> pinning(step, pinned)).toList()));
    return new Tried(outcome, new StepList(List.copyOf(pinned)));
  }

  /** The same step, which also adds its pinned form to a list. */
  private static Step pinning(Step step, List<Step> pinned) {
    return transaction -> {
      String target = step.target();
      Entry entry = target == null ? null : transaction.find(target);
      Expect seen =
          entry != null && transaction.predates(entry.container())
              ? new Expect(entry.container().name(), entry.container().incarnation())
              : null;
      Refused refused = step.apply(transaction);
      if (refused == null) {
        pinned.add(
            seen == null ? step.pinned(transaction) : new Provided(seen, step.pinned(transaction)));
      }
      return refused;
    };
  }

  public List<Outcome> preview(List<Request> requests, String policy) {
    return dryRun(
        transaction ->
            requests.stream()
                .map(
                    request ->
                        transaction.apply(new Place(request, policy, ContainerState.RUNNING)))
                .toList());
  }

  public Explanation explain(List<Step> first, Request request, String policy) {
    return dryRun(
        transaction -> {
          transaction.apply(first).orThrow();
          return transaction.policy(policy).explain(transaction.admission(request));
        });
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

  /** One step rather than two, so that a refusal counts steps as the caller's plan did. */
  private record Provided(Expect expected, Step step) implements Step {
    @Override
    public @Nullable Refused apply(Transaction transaction) {
      Refused refused = expected.apply(transaction);
      return refused != null ? refused : step.apply(transaction);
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
