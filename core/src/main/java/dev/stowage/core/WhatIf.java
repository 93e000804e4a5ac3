package dev.stowage.core;

/**
 * A dry run that is built up step by step, each step seeing what the accepted ones left. Valid only
 * inside {@link Cluster#whatIf}.
 */
public interface WhatIf extends Operations<Outcome> {
  /** Pretends to commit a plan, whole or not at all. */
  Outcome commit(Plan plan);

  /** The accepted steps so far, tied to what they saw as by {@link Trial#pinned}. */
  Plan pinned();
}
