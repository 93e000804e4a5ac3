package dev.stowage.scheduler.internal.model;

/**
 * Where a job stands. {@link #mayBecome} has every transition.
 *
 * <p>A waiting job may also have a {@link Reservation}, which holds room for it.
 */
public enum JobState {
  /** Not all of its tasks have been submitted. A lone task passes through this at once. */
  GATHERING,
  /** It is in the backlog. */
  WAITING,
  /** Each of its tasks has a container. */
  RUNNING,
  /** It runs out its grace period, as another job needs its room. */
  WARNED,
  /** Its grace period is over, and its host has yet to confirm that it has stopped. */
  EVICTING,
  /** It has no task left. */
  ENDED;

  boolean mayBecome(JobState next) {
    return switch (this) {
      // Its last member is submitted, or it is found running.
      case GATHERING -> next == WAITING || next == RUNNING || next == ENDED;
      // It starts, or a member is cancelled.
      case WAITING -> next == RUNNING || next == GATHERING || next == ENDED;
      // It is chosen as a victim, is lost, or starts afresh as it moves or gains an adopted member.
      case RUNNING -> next == WARNED || next == WAITING || next == RUNNING || next == ENDED;
      // It is evicted or lost, is spared, or is left for its host to stop.
      case WARNED -> next == WAITING || next == RUNNING || next == EVICTING || next == ENDED;
      // Its host confirms, or it is spared after all.
      case EVICTING -> next == WAITING || next == RUNNING || next == ENDED;
      case ENDED -> false;
    };
  }
}
