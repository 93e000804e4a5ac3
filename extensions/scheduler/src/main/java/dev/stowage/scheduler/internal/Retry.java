package dev.stowage.scheduler.internal;

/**
 * When a search that failed is worth its cost again: after a change, and later the more it took.
 */
final class Retry {
  private static final long FREE_EFFORT = 200;
  private static final long EFFORT_PER_MILLI = 4;
  private static final long LONGEST_PAUSE = 30_000;

  private long failedAtChange = -1;
  private long notBefore = Long.MIN_VALUE;

  /**
   * @param effort how many queues, machines and containers it looked at
   */
  void failed(long change, long now, long effort) {
    failedAtChange = change;
    notBefore =
        effort < FREE_EFFORT ? now : now + Math.min(LONGEST_PAUSE, effort / EFFORT_PER_MILLI);
  }

  /** For a search that time alone will help. */
  void postpone(long until) {
    failedAtChange = -1;
    notBefore = until;
  }

  boolean isPostponed(long now) {
    return failedAtChange == -1 && notBefore > now;
  }

  /** {@link Time#NEVER} while nothing has changed. */
  long dueAt(long change) {
    return change == failedAtChange ? Time.NEVER : notBefore;
  }
}
