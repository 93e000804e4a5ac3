package dev.stowage.core.internal.plan;

import dev.stowage.core.ReasonCodes;
import dev.stowage.core.internal.ledger.Entry;
import org.jspecify.annotations.Nullable;

/** Refuses a plan that was made for another incarnation of a name. */
record Expect(String name, long incarnation) implements Step {
  @Override
  public @Nullable Refused apply(Transaction transaction) {
    Entry entry = transaction.find(name);
    if (entry == null) {
      return Refused.unknownContainer(name);
    }
    long actual = entry.container().incarnation();
    return actual == incarnation
        ? null
        : Refused.conflict(
            name,
            ReasonCodes.STALE_INCARNATION,
            () -> "is incarnation " + actual + ", not " + incarnation);
  }
}
