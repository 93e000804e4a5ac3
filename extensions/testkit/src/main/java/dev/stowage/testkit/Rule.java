package dev.stowage.testkit;

import dev.stowage.spi.ScoreScope;

/** The rules of the policy contract. */
public enum Rule {
  /** It never throws, calls back or picks a device that it was not offered. */
  NEVER_THROWS("the policy never throws on valid input"),
  /** It answers within the time limit. */
  FINISHES("the policy answers in time"),
  /** Under it, the ledger passes its {@link LedgerAudit} after each step. */
  WITHIN_CAPACITY("no machine goes over capacity, and the ledger balances"),
  /**
   * Neither chance, the clock, other instances, the order of machines, dry runs nor a restore
   * changes a score or moves a container.
   */
  DETERMINISTIC("the same history gives the same placements"),
  /** What it declares as its {@link ScoreScope}, and of what its parts depend on, is true. */
  HONEST_SCOPE("the fast path that its scope allows equals the scan"),
  /** Some history gets as far as its scores. One that vetoes every machine has not been tested. */
  SCORES("the policy is asked to score");

  private final String promise;

  Rule(String promise) {
    this.promise = promise;
  }

  /** The rule in words. */
  public String promise() {
    return promise;
  }
}
