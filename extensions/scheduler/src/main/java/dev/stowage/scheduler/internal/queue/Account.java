package dev.stowage.scheduler.internal.queue;

import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.spi.Resources;
import org.jspecify.annotations.Nullable;

/** What some work uses and has been promised, under a ceiling. */
public final class Account {
  /** Null for the masters' share. */
  public final @Nullable QueueNode queue;

  Resources ceiling = Dimension.each(each -> ClusterCapacity.MOST);
  Resources use = Resources.NONE;
  Resources leaving = Resources.NONE;
  Resources claimed = Resources.NONE;
  Resources held = Resources.NONE;

  Account(@Nullable QueueNode queue) {
    this.queue = queue;
  }

  public Resources ceiling() {
    return ceiling;
  }

  public Resources use() {
    return use;
  }

  /** Whether its ceiling is below the whole cluster in some resource. */
  public boolean isLimited() {
    return ceiling.milliCpu() < ClusterCapacity.MOST
        || ceiling.memoryBytes() < ClusterCapacity.MOST
        || ceiling.milliGpu() < ClusterCapacity.MOST;
  }

  /** What is left under its ceiling beside its use and its claims. */
  public Resources room() {
    return ceiling.minus(use).minus(claimed);
  }

  /** The part of its use that has been warned. */
  public Resources leaving() {
    return leaving;
  }

  /** Its use once the warned have gone and the preemptors have come. */
  public Resources projected() {
    return use.minus(leaving).plus(claimed);
  }

  /** Its use, with all the room that is held for its work. */
  public Resources committed() {
    return use.plus(claimed).plus(held);
  }

  /** Whether a job may start now without taking what has been promised to others. */
  public boolean admits(Job job) {
    return admits(job, job.amounts());
  }

  public boolean admits(Job job, Resources amounts) {
    for (int i = 0; i < Dimension.COUNT; i++) {
      Dimension each = Dimension.ALL.get(i);
      long asked = each.of(amounts);
      // A job with a reservation has its promise already, and gives way to no other.
      long others =
          each.of(use) + (job.reservation() == null ? each.of(claimed) + each.of(held) : 0);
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

  /** Whether its projected use is within the ceiling in every resource that a job asks for. */
  public boolean willAllow(Job job) {
    return excess(projected(), job) == 0;
  }

  /** The {@linkplain Dimension#asked resources} of a job in which a total is above the ceiling. */
  public int excess(Resources total, Job job) {
    return queue == null
        ? 0
        : Dimension.asked(total.minus(ceiling)) & Dimension.asked(job.amounts());
  }
}
