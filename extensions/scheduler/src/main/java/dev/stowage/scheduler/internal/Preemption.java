package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes claims for stuck jobs that are owed room, and sees each through to an eviction or a
 * withdrawal.
 */
final class Preemption {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Follower follower;
  private final Starter starter;
  private final NextInLine nextInLine;
  private final TokenBuckets buckets;

  /** When a search that was put off falls due. */
  private long nextSearch = Time.NEVER;

  Preemption(
      Parts parts, Lifecycle lifecycle, Follower follower, Starter starter, NextInLine nextInLine) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.follower = follower;
    this.starter = starter;
    this.nextInLine = nextInLine;
    this.buckets = new TokenBuckets(parts.time, parts.fleet, parts.options.preemptionRate());
  }

  long nextDue() {
    return Math.min(nextSearch, parts.warnings.nextDue());
  }

  /** Searches for the job that is owed most, and says whether there was one. */
  boolean searchNext() {
    nextSearch = Time.NEVER;
    Group group =
        parts.options.preemption()
            ? parts.fairOrder.pick(
                leaf -> leaf.line.firstContender(this::isDue), leaf -> leaf.account.projected())
            : null;
    if (group == null) {
      return false;
    }
    Job job = group.head;
    Reservation hold = parts.reservations.hold();
    boolean outranksHold = hold != null && new Entitlement(job).mayDisplace(hold.job);
    VictimSearch search = new VictimSearch(parts, job, buckets.inDebt(), outranksHold);
    VictimSearch.Found found = starter.guarded(job, search::find);
    if (found == null && hold != null && !outranksHold && group.shape.failure == null) {
      // Work that the job may evict must not be shielded by a hold on its machine. But the idle
      // room alone is the holder's.
      search = new VictimSearch(parts, job, buckets.inDebt(), true);
      found = starter.guarded(job, search::find);
      found = found != null && found.victims().stream().allMatch(Job::warned) ? null : found;
    }
    if (found == null || !claim(job, found)) {
      Retry retry = job.lane == null ? group.preemptionRetry : job.lane.group.preemptionRetry;
      if (search.heldUpBy != 0) {
        retry.postpone(buckets.firstPaid(search.heldUpBy));
      } else {
        retry.failed(parts.changes, parts.time.now(), search.effort);
      }
    }
    return true;
  }

  private boolean isDue(Group group) {
    Job job = group.head;
    if (group.ready
        || (job.master && !parts.tree.masters.admits(job))
        || !Entitlement.mayClaim(job)) {
      return false;
    }
    long dueAt = group.preemptionRetry.dueAt(parts.changes);
    if (dueAt > parts.time.now()) {
      nextSearch = Math.min(nextSearch, dueAt);
      return false;
    }
    return true;
  }

  private boolean claim(Job job, VictimSearch.Found found) {
    Reservation hold = parts.reservations.hold();
    boolean displaces = hold != null && (hold.job == job || isInTheWay(hold, found));
    if (hold != null && displaces) {
      parts.reservations.release(hold, "");
    }
    Reservation claim = parts.reservations.make(job, found.seats(), true);
    if (claim != null) {
      for (Job victim : found.victims()) {
        if (!victim.warned()) {
          buckets.charge(victim.amounts);
        }
        parts.warnings.warn(claim, victim);
      }
      if (claim.victims.isEmpty()) {
        startOrGiveUp(claim);
      }
    }
    follower.catchUp();
    if (hold != null && displaces && hold.job != job && hold.job.queue != job.queue) {
      nextInLine.renew(hold.job);
      follower.catchUp();
    }
    return job.state != Job.State.WAITING || job.reservation != null;
  }

  private static boolean isInTheWay(Reservation hold, VictimSearch.Found found) {
    return found.seats().stream().anyMatch(seat -> hold.nodes.containsKey(seat.node()));
  }

  /** Starts a claimant if it can, and ends a claim that has nothing left to wait for. */
  void startOrGiveUp(Reservation claim) {
    Job job = claim.job;
    Account ceiling = Account.obstacleTo(job);
    // Other GPU devices than those that it holds may have come free.
    if (ceiling == null
        && (starter.confirm(job) || (job.amounts.milliGpu() > 0 && starter.start(job)))) {
      return;
    }
    if (job.reservation != claim) {
      return;
    }
    if (ceiling != null
        && !ceiling.leaving.equals(Resources.NONE)
        && ceiling.allows(ceiling.projected(), job)) {
      parts.reservations.stall(claim);
    } else if (claim.victims.isEmpty()) {
      parts.reservations.release(claim, "");
    }
  }

  /** Deals with one warned job whose grace is over, and says whether there was one. */
  boolean evictDue() {
    Job victim = parts.warnings.firstDue();
    if (victim == null) {
      return false;
    }
    // To the end, or a claim that fell could come back to wait behind the same warning.
    while (victim.warned()) {
      Reservation claim = victim.neededBy.get(0);
      if (review(claim)) {
        evictFor(claim);
      }
    }
    return true;
  }

  private void evictFor(Reservation claim) {
    for (Job needed : List.copyOf(claim.victims)) {
      if (needed.neededBy.get(0) == claim
          && parts.warnings.evictionTime(needed) <= parts.time.now()) {
        lifecycle.evict(needed);
      }
    }
  }

  /** Withdraws what a claim no longer needs or is no longer owed, and says whether it stands. */
  boolean review(Reservation claim) {
    Job job = claim.job;
    List<Seat> seats =
        job.tasks.stream()
            .map(
                task ->
                    new Seat(
                        task, parts.fleet.get(requireNonNull(task.hold).machineId()), List.of()))
            .toList();
    Optional<VictimSearch.Found> needed =
        new Reprieve(parts.cluster, job, seats, claim.victims).fewest();
    if (needed.isEmpty()
        || !job.accounts.stream().allMatch(each -> each.allows(each.projected(), job))) {
      parts.reservations.release(claim, job.name() + " would no longer fit");
      return false;
    }
    for (Job spared :
        List.copyOf(Sets.difference(claim.victims, Set.copyOf(needed.get().victims())))) {
      parts.warnings.withdraw(claim, spared, job.name() + " no longer needs its room");
    }
    Entitlement entitlement = new Entitlement(job);
    for (Job victim : claim.victims) {
      if (victim.neededBy.get(0) == claim) {
        if (!entitlement.mayEvict(victim)) {
          parts.reservations.release(claim, job.name() + " is no longer owed its room");
          return false;
        }
        entitlement.count(victim, 1);
      }
    }
    parts.reservations.markDue(claim);
    return true;
  }
}
