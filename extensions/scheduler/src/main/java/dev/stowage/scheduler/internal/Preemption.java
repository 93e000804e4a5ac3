package dev.stowage.scheduler.internal;

import dev.stowage.core.Plan;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes claims for the stuck jobs that are owed room, the one that is owed most first. */
final class Preemption {
  private final Parts parts;
  private final Follower follower;
  private final Starter starter;
  private final NextInLine nextInLine;
  private final Claims claims;
  private final TokenBuckets buckets;

  /** For each leaf, the last group that this pass over the stuck has failed for. */
  private final Map<QueueNode, Group> passedTo = new HashMap<>();

  /**
   * What this pass has spent in vain. Each failure pauses by it, so that many cheap ones add up.
   */
  private long wasted;

  private boolean inPass;

  /** When a search that was put off falls due. */
  private long nextSearch = Time.NEVER;

  Preemption(
      Parts parts, Follower follower, Starter starter, NextInLine nextInLine, Claims claims) {
    this.parts = parts;
    this.follower = follower;
    this.starter = starter;
    this.nextInLine = nextInLine;
    this.claims = claims;
    this.buckets = new TokenBuckets(parts.time, parts.fleet, parts.options.preemptionRate());
  }

  long nextDue() {
    return nextSearch;
  }

  /** Searches for one job, and says whether there was one. */
  boolean searchNext() {
    if (!inPass) {
      passedTo.clear();
      wasted = 0;
      nextSearch = Time.NEVER;
    }
    Group group =
        parts.options.preemption()
            ? parts.fairOrder.pick(
                leaf -> leaf.line.firstContender(passedTo.get(leaf), this::isDue),
                leaf -> leaf.account.projected())
            : null;
    inPass = group != null;
    if (group != null) {
      search(group);
    }
    return inPass;
  }

  private boolean isDue(Group group) {
    Job job = group.head;
    if (group.ready
        || !job.mayPreempt
        || job.claimFellAt == parts.progress
        || (job.master && !parts.tree.masters.admits(job))
        || !Entitlement.mayClaim(job)) {
      return false;
    }
    long dueAt = group.preemptionRetry.dueAt(parts.progress);
    if (dueAt > parts.time.now()) {
      nextSearch = Math.min(nextSearch, dueAt);
      return false;
    }
    return true;
  }

  private void search(Group group) {
    Job job = group.head;
    Reservation hold = parts.reservations.hold();
    boolean displaces = hold != null && new Entitlement(job).mayDisplace(hold.job);
    VictimSearch search = new VictimSearch(parts, job, buckets.inDebt(), displaces);
    VictimSearch.Found found = starter.guarded(job, search::find);
    if (found == null && hold != null && !displaces && group.shape.failure == null) {
      // Work that the job may evict must not be shielded by a hold on its machine. But the idle
      // room alone is the holder's.
      search = new VictimSearch(parts, job, buckets.inDebt(), true);
      found = starter.guarded(job, search::find);
      found = found != null && found.victims().stream().allMatch(Job::warned) ? null : found;
    }
    if (found != null) {
      claim(job, found);
      return;
    }
    passedTo.put(group.queue, group);
    wasted += search.effort;
    if (search.heldUpBy != 0) {
      group.preemptionRetry.postpone(buckets.firstPaid(search.heldUpBy));
      nextSearch = Math.min(nextSearch, group.preemptionRetry.dueAt(parts.progress));
    } else {
      group.preemptionRetry.failed(parts.progress, parts.time.now(), wasted);
    }
  }

  private void claim(Job job, VictimSearch.Found found) {
    Reservation hold = parts.reservations.hold();
    boolean inTheWay = hold != null && (hold.job == job || !wouldStart(found, null));
    if ((hold == null || inTheWay) && !wouldStart(found, hold)) {
      job.claimFellAt = parts.progress;
      return;
    }
    if (hold != null && inTheWay) {
      parts.reservations.release(hold, "");
    }
    Reservation claim = parts.reservations.make(job, found.seats(), true);
    if (claim == null) {
      job.claimFellAt = parts.progress;
    } else {
      found.victims().stream()
          .filter(victim -> !victim.warned())
          .forEach(victim -> buckets.charge(victim.amounts));
      claims.open(claim, found.victims());
    }
    follower.catchUp();
    if (hold != null && inTheWay && hold.job.queue != job.queue) {
      nextInLine.renew(hold.job);
    }
  }

  /**
   * Rehearses a claim's whole course, so that nobody is warned for a start that would be refused.
   */
  private boolean wouldStart(VictimSearch.Found found, @Nullable Reservation released) {
    Plan.Builder plan = Plan.builder();
    if (released != null) {
      released.releaseIn(plan);
    }
    found
        .seats()
        .forEach(seat -> plan.holdAhead(seat.task().request, seat.node().id, seat.devices()));
    found.victims().forEach(victim -> victim.tasks.forEach(task -> plan.stop(task.name())));
    found.seats().forEach(seat -> plan.confirm(seat.task().name()));
    return parts.cluster.trial(plan.build()).outcome().isAccepted();
  }
}
