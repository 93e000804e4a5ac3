package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.stowage.spi.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Sees each claim through, from its warnings to its start or its withdrawal. */
final class Claims {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Starter starter;

  Claims(Parts parts, Lifecycle lifecycle, Starter starter) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.starter = starter;
  }

  void open(Reservation claim, List<Job> victims) {
    claim.madeAt = parts.progress;
    Set<Reservation> neighbours = new LinkedHashSet<>();
    claim.nodes.keySet().forEach(node -> neighbours.addAll(node.reservations));
    // The new claim fits beside the earlier ones. If that is without their victims, so may they.
    neighbours.removeIf(
        other -> !other.isClaim || other == claim || victims.containsAll(other.victims));
    victims.forEach(victim -> parts.warnings.warn(claim, victim));
    for (Reservation earlier : neighbours) {
      victims.stream()
          .filter(victim -> !earlier.victims.contains(victim))
          .forEach(victim -> parts.warnings.warn(earlier, victim));
      review(earlier);
    }
    if (victims.isEmpty()) {
      startOrGiveUp(claim);
    }
  }

  /** Starts a claimant if it can, and ends a claim that has nothing left to wait for. */
  void startOrGiveUp(Reservation claim) {
    Job job = claim.job;
    if (claim.victims.isEmpty() && claim.madeAt != parts.progress && yieldsToSenior(claim)) {
      return;
    }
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
      giveUp(claim, "");
    } else if (claim.inDoubt) {
      review(claim);
    }
  }

  /** A higher priority that may not evict has no other way to room that comes free. */
  private boolean yieldsToSenior(Reservation claim) {
    Job job = claim.job;
    Group senior =
        job.queue.line.firstContender(
            null, group -> group.head.priority <= job.priority || canUseRoomOf(group.head, claim));
    if (senior == null || senior.head.priority <= job.priority) {
      return false;
    }
    giveUp(claim, " gives way to " + senior.head.name());
    return true;
  }

  private boolean canUseRoomOf(Job senior, Reservation claim) {
    return !senior.mayPreempt
        && senior.tasks.size() == 1
        && Dimension.fits(senior.amounts, claim.job.amounts)
        && parts.cluster.whatIf(
            whatIf -> {
              claim.releaseIn(whatIf);
              return claim.nodes.keySet().stream()
                  .anyMatch(node -> whatIf.placeOn(senior.first().request, node.id).isAccepted());
            });
  }

  private void giveUp(Reservation claim, String why) {
    parts.reservations.release(claim, claim.job.name() + why);
    // Another search is in vain only if nothing has changed since the last.
    claim.job.claimFellAt = claim.madeAt;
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
    claim.inDoubt = false;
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
      giveUp(claim, " would no longer fit");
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
          giveUp(claim, " is no longer owed its room");
          return false;
        }
        entitlement.count(victim, 1);
      }
    }
    parts.reservations.markDue(claim);
    return true;
  }
}
