package dev.stowage.core;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** One machine's answer to one request. */
public interface Verdict {
  /** The machine. */
  String machineId();

  /**
   * Every reason against it, the lasting ones first. A policy's veto is asked for only when there
   * is no other.
   */
  List<Reason> reasons();

  /** Whether there is no reason against it. */
  default boolean feasible() {
    return reasons().isEmpty();
  }

  /** Whether it could take the request when empty and not cordoned. */
  default boolean canEverFit() {
    return reasons().stream().noneMatch(Reason::lasting);
  }

  /** The policy's score, if the machine is feasible and a policy was asked. */
  OptionalLong score();

  /** The weighted parts that add up to the score, in the policy's order; empty without a score. */
  Map<String, Long> parts();
}
