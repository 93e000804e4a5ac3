package dev.stowage.core;

/**
 * A dry run that is built up step by step, each step seeing what the accepted ones left. Valid only
 * inside {@link Cluster#whatIf}.
 *
 * <p>Only Stowage implements this, and it may gain methods.
 */
public interface WhatIf extends Operations<Outcome> {
  /** Pretends to commit a plan, whole or not at all. */
  Outcome commit(Plan plan);

  /** The accepted steps so far, tied to what they saw as by {@link Trial#pinned}. */
  Plan pinned();

  /** Marks the present point, so that a search can come back to it. It costs next to nothing. */
  Savepoint savepoint();

  /**
   * Takes back every step since a savepoint, from the cluster and from {@link #pinned}. The
   * savepoint can be used again.
   *
   * @throws IllegalArgumentException if the savepoint is another what-if's, or a step before it has
   *     been taken back
   */
  void rollBackTo(Savepoint savepoint);

  /** A point in a what-if. */
  interface Savepoint {}
}
