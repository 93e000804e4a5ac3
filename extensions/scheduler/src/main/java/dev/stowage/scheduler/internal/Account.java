package dev.stowage.scheduler.internal;

import dev.stowage.spi.Resources;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What some work uses and has been promised, under a ceiling. */
final class Account {
  /** Null for the masters' share. */
  final @Nullable QueueNode queue;

  /** The groups that wait for this account to make way. */
  final Set<Group> parked = new LinkedHashSet<>();

  Resources ceiling = Dimension.each(each -> Fleet.MOST);
  Resources use = Resources.NONE;

  /** The part of its use that has been warned. */
  Resources leaving = Resources.NONE;

  /** Held for work that is preempting. */
  Resources claimed = Resources.NONE;

  /** Held for the work that is next in line. */
  Resources held = Resources.NONE;

  Account(@Nullable QueueNode queue) {
    this.queue = queue;
  }

  /** Its use once the warned have gone and the preemptors have come. */
  Resources projected() {
    return use.minus(leaving).plus(claimed);
  }

  /** Whether a job may start now without taking what has been promised to others. */
  boolean admits(Job job) {
    return admits(job, job.amounts);
  }

  boolean admits(Job job, Resources amounts) {
    for (int i = 0; i < Dimension.COUNT; i++) {
      Dimension each = Dimension.ALL.get(i);
      long asked = each.of(amounts);
      // A job with a reservation has its promise already, and gives way to no other.
      long others = each.of(use) + (job.reservation == null ? each.of(claimed) + each.of(held) : 0);
      if (asked > 0 && asked > each.of(ceiling) - others && !isFirstMaster(others)) {
        return false;
      }
    }
    return true;
  }

  /** One master may always run, or on a small cluster no application could. */
  private boolean isFirstMaster(long others) {
    return queue == null && others == 0;
  }

  /** Whether a total is within the ceiling in every resource that a job asks for. */
  boolean allows(Resources total, Job job) {
    return excess(total, job) == 0;
  }

  /** The {@linkplain Dimension#asked bits} of the resources for which it is not. */
  int excess(Resources total, Job job) {
    return queue == null ? 0 : Dimension.asked(total.minus(ceiling)) & Dimension.asked(job.amounts);
  }

  /** The first of a job's accounts that does not admit it. */
  static @Nullable Account obstacleTo(Job job) {
    for (int i = 0; i < job.accounts.size(); i++) {
      if (!job.accounts.get(i).admits(job)) {
        return job.accounts.get(i);
      }
    }
    return null;
  }
}
