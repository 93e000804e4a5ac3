package dev.stowage.workloads;

/**
 * Plans moves, with no effect until they are {@linkplain #apply applied}. No container goes to a
 * machine that would become busy, or that its policy vetoes. The planner chooses the machines when
 * it consolidates, and the container's policy otherwise. But for a drain, no move breaks a spread,
 * even a preferred one, and a plan has at most 100 moves or so; plan again once they are done.
 */
public interface Rebalancer {
  /**
   * Cordons a machine, and moves all that can be moved. An autoscaler orders machines for what
   * finds no room, and moves it once they have come. An unknown id throws {@link
   * IllegalArgumentException}.
   */
  MovePlan drain(String machineId);

  /**
   * Empties machines that have less than a percentage of every resource reserved, into others that
   * are in use.
   */
  MovePlan consolidate(double percent);

  /**
   * Brings busy machines back under the limit, by {@linkplain Workloads#reportUse measured use}.
   */
  MovePlan relieve();

  /** Evens out containers that lie more unevenly than their spreads allow. */
  MovePlan restoreSpread();

  /**
   * Has {@link Workloads#reconcile} make the moves, as fast as budgets allow. One that is no longer
   * possible is dropped with a {@link Notice}, and its container stays.
   */
  void apply(MovePlan plan);

  /** How many moves are waiting or under way. */
  int pendingMoves();
}
