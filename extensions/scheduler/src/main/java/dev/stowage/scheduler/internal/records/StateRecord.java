package dev.stowage.scheduler.internal.records;

/**
 * One thing that a scheduler or its controllers must remember across a restart. A store keeps the
 * latest of each type and name. Immutable.
 */
public interface StateRecord {
  /** Unique among the records of its type. */
  String name();
}
