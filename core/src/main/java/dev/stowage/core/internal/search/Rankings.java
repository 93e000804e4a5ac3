package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.MachineFilter;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a policy's scores let the engine remember, for any set of machines. */
interface Rankings {
  /** Some machines, as one request ranks them. Valid until the ledger next changes. */
  interface Ranking {
    /**
     * The best of them that can take the request.
     *
     * @param giveUp is told of better machines that could not take it, and ends the search by
     *     answering true, which makes the result meaningless. It is never asked where a score
     *     depends on which other machines are feasible, so that if it ends a search, the winners of
     *     any parts of the set can be compared
     */
    @Nullable MachineState best(Predicate<MachineState> giveUp);
  }

  /**
   * The machines that pass a filter, brought up to date; null if they had better be scanned.
   *
   * @throws ScoringFailure if the policy throws
   */
  @Nullable Ranking of(MachineFilter filter, Admission admission);

  /** Drops everything, because the policy's scores have changed. */
  void clear();
}
