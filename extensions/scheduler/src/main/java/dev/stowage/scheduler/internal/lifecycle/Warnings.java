package dev.stowage.scheduler.internal.lifecycle;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.UsageAccounting;
import dev.stowage.spi.Resources;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Ties running jobs to the claims that need them gone. */
public final class Warnings {
  private final UsageAccounting accounting;
  private final StateMachine states;
  private final Announcer announcer;

  private final Multiset<String> warnedOn = HashMultiset.create();
  private final Map<String, Resources> leaving = new TreeMap<>();

  public Warnings(UsageAccounting accounting, StateMachine states, Announcer announcer) {
    this.accounting = accounting;
    this.states = states;
    this.announcer = announcer;
  }

  /** The machines that have warned containers, in id order, each with what those will free. */
  public Map<String, Resources> draining() {
    return Collections.unmodifiableMap(leaving);
  }

  /** What a machine's warned containers will free. */
  public Resources leaving(String machineId) {
    return warnedOn.contains(machineId)
        ? leaving.getOrDefault(machineId, Resources.NONE)
        : Resources.NONE;
  }

  static String reason(Reservation claim) {
    return "for " + claim.job.name() + " in queue " + claim.job.app.queue;
  }

  public void warn(Reservation claim, Job victim) {
    claim.addVictim(victim);
    setNeededBy(victim, Stream.concat(victim.neededBy().stream(), Stream.of(claim)), claim);
    if (!victim.isWarned()) {
      states.warn(victim);
      for (Task task : victim.tasks()) {
        countIfWarned(task, 1);
        announcer.event(Event.Kind.WARNED, task, reason(claim));
      }
    }
  }

  /** A victim's grace period is over, and it is for its host to stop it. */
  public void askHostToEvict(Job victim) {
    states.move(victim, JobState.EVICTING);
    victim
        .tasks()
        .forEach(
            task ->
                announcer.event(Event.Kind.EVICTION_DUE, task, reason(victim.neededBy().get(0))));
  }

  /** A claim no longer needs a victim, which is spared unless another does. */
  public void withdraw(Reservation claim, Job victim, String why) {
    untie(claim, victim);
    if (victim.neededBy().isEmpty()) {
      for (Task task : victim.tasks()) {
        countIfWarned(task, -1);
        announcer.event(Event.Kind.SPARED, task, why);
      }
      states.move(victim, JobState.RUNNING);
    }
  }

  /** A job has no running task left. */
  void gone(Job job) {
    job.neededBy().forEach(claim -> untie(claim, job));
  }

  private void untie(Reservation claim, Job victim) {
    claim.removeVictim(victim);
    setNeededBy(victim, victim.neededBy().stream().filter(each -> each != claim), claim);
  }

  private void setNeededBy(Job victim, Stream<Reservation> claims, Reservation changed) {
    victim.setNeededBy(claims.toList());
    announcer.announce(LifecycleListener::jobChanged, victim);
    announcer.announce(LifecycleListener::jobChanged, changed.job);
  }

  /** Counts a running task of a warned job as leaving ({@code sign} 1), or no longer (-1). */
  void countIfWarned(Task task, int sign) {
    if (task.job.isWarned()) {
      String id = task.run().machineId();
      Resources amounts = leaving(id).plus(Dimension.signed(task.amounts(), sign));
      warnedOn.setCount(id, warnedOn.count(id) + sign);
      leaving.compute(id, (key, old) -> warnedOn.contains(id) ? amounts : null);
      task.setDisrupted(sign > 0);
      accounting.countLeaving(task, sign);
    }
  }
}
