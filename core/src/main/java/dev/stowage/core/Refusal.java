package dev.stowage.core;

import java.util.List;
import java.util.stream.Collectors;

/** A plan was refused, and the ledger is as it was. */
public non-sealed interface Refusal extends Outcome {
  /** What might help. */
  enum Kind {
    /** It could fit once containers leave or a cordon is lifted. */
    NOT_NOW,
    /** No machine that was considered could take it even when empty. */
    NEVER,
    /** A name, state or incarnation is not what the plan took it to be. */
    CONFLICT
  }

  /** What might help. */
  Kind kind();

  /** Which step was refused, counting from 0. */
  int step();

  /** The container or machine that the step was about. */
  String subject();

  /**
   * Never empty. For a step on one machine, every reason against it. When a policy finds no
   * machine, the one reason {@code no-machine}, or {@code policy-veto} if some machine had only
   * that against it; {@link Cluster#explain} has the reasons of each.
   */
  List<Reason> reasons();

  /** The subject and the reasons, for people. */
  default String message() {
    return subject()
        + ": "
        + reasons().stream().map(Reason::message).collect(Collectors.joining("; "));
  }

  @Override
  default Accepted orThrow() {
    throw new IllegalStateException(message());
  }
}
