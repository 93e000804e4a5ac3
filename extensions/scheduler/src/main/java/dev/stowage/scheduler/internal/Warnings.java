package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparing;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.stowage.scheduler.Event;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps track of the running jobs that claims need gone, through their grace period. */
final class Warnings {
  private final Events events;
  private final Unsaved unsaved;
  private long warnings;
  private final Deadlines<Job> grace;
  private final Multiset<Node> draining = TreeMultiset.create(comparing(node -> node.id));

  Warnings(Time time, Options options, Events events, Unsaved unsaved) {
    this.unsaved = unsaved;
    this.events = events;
    this.grace = new Deadlines<>(time, options.grace());
  }

  /** The machines that have warned containers. */
  Set<Node> draining() {
    return draining.elementSet();
  }

  @Nullable Job firstDue() {
    return grace.firstDue();
  }

  long nextDue() {
    return grace.next();
  }

  long evictionTime(Job job) {
    return grace.of(job);
  }

  void warn(Reservation claim, Job victim) {
    unsaved.job(claim.job);
    unsaved.job(victim);
    claim.victims.add(victim);
    if (!victim.warned()) {
      victim.neededBy = new ArrayList<>(1);
      victim.queue.evictable.remove(victim);
      grace.set(victim);
      victim.warningNumber = ++warnings;
      for (Task task : victim.tasks) {
        count(task, 1);
        events.add(Event.Kind.WARNED, task, reason(claim));
      }
    }
    victim.neededBy.add(claim);
  }

  /** For restored warnings, the earliest first. */
  void restore(Job victim, long number, long evictAt) {
    victim.warningNumber = number;
    warnings = Math.max(warnings, number);
    grace.setNoLaterThan(victim, evictAt);
  }

  static String reason(Reservation claim) {
    return "for " + claim.job.name() + " in queue " + claim.job.queue.path;
  }

  /** A claim no longer needs a victim, which is spared unless another does. */
  void withdraw(Reservation claim, Job victim, String why) {
    unsaved.job(claim.job);
    unsaved.job(victim);
    claim.victims.remove(victim);
    victim.neededBy.remove(claim);
    if (!victim.warned()) {
      grace.clear(victim);
      victim.queue.evictable.add(victim);
      for (Task task : victim.tasks) {
        count(task, -1);
        events.add(Event.Kind.SPARED, task, why);
      }
    }
  }

  /** A warned job has no running task left. */
  void gone(Job victim) {
    grace.clear(victim);
    for (Reservation claim : victim.neededBy) {
      unsaved.job(claim.job);
      claim.victims.remove(victim);
    }
    victim.neededBy = List.of();
  }

  /** Counts a running task as leaving ({@code sign} 1), or no longer (-1). */
  void count(Task task, int sign) {
    Resources amounts = sign > 0 ? task.amounts : Resources.NONE.minus(task.amounts);
    Node node = task.run().node;
    node.leaving = node.leaving.plus(amounts);
    draining.setCount(node, draining.count(node) + sign);
    task.setDisrupted(sign > 0);
    for (Account account : task.job.accounts) {
      account.leaving = account.leaving.plus(amounts);
    }
  }
}
