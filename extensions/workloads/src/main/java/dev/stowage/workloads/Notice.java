package dev.stowage.workloads;

import java.time.Instant;

/** Something that a controller decided or noticed. */
public interface Notice {
  /** What happened. Later releases may add kinds. */
  enum Kind {
    /** A service or an adaptive application changed its size. */
    SCALED,
    /** A container failed, or the scheduler rejected it. */
    FAILED,
    /** A task will not run, as one before it failed. */
    CANCELLED,
    /** A job, or one run of a cron job, has no task left. */
    COMPLETED,
    /** A cron job's run was left out. */
    SKIPPED,
    /** An execution container is too slow; the detail has the remedy. */
    BEHIND,
    /** A container has left for another machine. */
    MOVED,
    /** A planned move was given up, or a drain leaves a container where it is. */
    NOT_MOVED,
    /** A machine was ordered; the detail is its type. */
    ORDERED,
    /** A machine was given back. */
    RELEASED,
    /** A machine could not be ordered or given back, or did not boot. */
    PROVISIONING_FAILED
  }

  /** What happened. */
  Kind kind();

  /** When, by the scheduler's clock. */
  Instant time();

  /** The name of a workload, a container, a machine or a machine type. */
  String subject();

  /** The cause or the result, for people. */
  String detail();
}
