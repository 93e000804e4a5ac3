package dev.stowage.scheduler.internal;

import java.util.Comparator;

/** Waiting jobs that take their place in a queue from the first of them. */
abstract class Ranked {
  static final Comparator<Job> JOBS = (a, b) -> compare(a, 0, b, 0);
  static final Comparator<Ranked> ORDER = (a, b) -> compare(a.head, a.share, b.head, b.share);

  // Changed only while it is out of every ordered set.
  Job head;

  /** The dominant share of the head's application in a fair queue, and else zero. */
  double share;

  Ranked(Job head) {
    this.head = head;
  }

  static int compare(Job a, double shareOfA, Job b, double shareOfB) {
    if (a.priority != b.priority) {
      return a.priority > b.priority ? -1 : 1;
    }
    if (shareOfA != shareOfB) {
      return shareOfA < shareOfB ? -1 : 1;
    }
    return a.rank != b.rank ? Long.compare(a.rank, b.rank) : Long.compare(a.arrival, b.arrival);
  }
}
