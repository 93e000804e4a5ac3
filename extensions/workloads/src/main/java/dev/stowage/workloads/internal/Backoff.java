package dev.stowage.workloads.internal;

/** A pause that doubles with each failure in a row. */
final class Backoff {
  /** A container that ran this long was healthy, and its failure is a first one. */
  private static final long HEALTHY = 600_000;

  private long last;

  long afterFailureOf(Member member, Parts parts) {
    boolean first =
        last == 0
            || (member.startedAt != Agenda.NEVER
                && parts.agenda.now() - member.startedAt >= HEALTHY);
    last = first ? parts.options.firstPause() : Math.min(2 * last, parts.options.longestPause());
    return last;
  }
}
