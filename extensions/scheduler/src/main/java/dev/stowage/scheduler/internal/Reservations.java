package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Plan;
import dev.stowage.spi.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts reservations into the ledger and the accounts, and takes them out. */
final class Reservations {
  private final Cluster cluster;
  private final WaitingRoom waiting;
  private final Warnings warnings;
  private final Unsaved unsaved;
  private final Set<Reservation> claims = new LinkedHashSet<>();

  /** Those whose room may have come free. */
  private final Set<Reservation> due = new LinkedHashSet<>();

  /**
   * Claims that have their room, and wait for other claims' victims to make way under a ceiling.
   */
  private final Set<Reservation> stalled = new LinkedHashSet<>();

  private @Nullable Reservation hold;

  Reservations(Cluster cluster, WaitingRoom waiting, Warnings warnings, Unsaved unsaved) {
    this.unsaved = unsaved;
    this.cluster = cluster;
    this.waiting = waiting;
    this.warnings = warnings;
  }

  /** That of the job that is next in line. There is at most one, so no two gangs can deadlock. */
  @Nullable Reservation hold() {
    return hold;
  }

  List<Reservation> claims() {
    return List.copyOf(claims);
  }

  /** Null if the ledger refuses, as when another thread has got in the way. */
  @Nullable Reservation make(Job job, List<Seat> seats, boolean isClaim) {
    Plan.Builder plan = Plan.builder();
    seats.forEach(seat -> plan.holdAhead(seat.task().request, seat.node().id, seat.devices()));
    if (!(cluster.commit(plan.build()) instanceof Accepted accepted)) {
      return null;
    }
    return book(job, seats, accepted.containers(), isClaim);
  }

  /** For holds that are in the ledger, one for each seat. */
  Reservation book(Job job, List<Seat> seats, List<Container> holds, boolean isClaim) {
    unsaved.job(job);
    Reservation made = new Reservation(job, isClaim);
    for (int i = 0; i < seats.size(); i++) {
      Seat seat = seats.get(i);
      seat.task().hold = holds.get(i);
      seat.node().reservations.add(made);
      made.nodes.merge(seat.node(), seat.task().amounts, Resources::plus);
    }
    promise(made, job.amounts);
    if (isClaim) {
      claims.add(made);
    } else {
      hold = made;
    }
    waiting.change(job, () -> job.reservation = made);
    waiting.refuse(requireNonNull(job.lane).group.shape, Shape.State.BLOCKED);
    return made;
  }

  /** Gives the room up. The job waits as it did before. */
  void release(Reservation reservation, String why) {
    Job job = reservation.job;
    // One plan each, since a hold may have gone with its machine.
    cluster.commitAll(
        job.tasks.stream()
            .map(task -> requireNonNull(task.hold))
            .map(
                held ->
                    Plan.builder()
                        .expect(held.name(), held.incarnation())
                        .release(held.name())
                        .build())
            .toList());
    waiting.change(job, () -> forget(reservation, why));
  }

  /** For a reservation whose holds are no longer in the ledger, and whose job is not filed. */
  void forget(Reservation reservation, String why) {
    Job job = reservation.job;
    unsaved.job(job);
    job.reservation = null;
    job.tasks.forEach(task -> task.hold = null);
    reservation.nodes.keySet().forEach(node -> node.reservations.remove(reservation));
    promise(reservation, Resources.NONE.minus(job.amounts));
    List.copyOf(reservation.victims).forEach(victim -> warnings.withdraw(reservation, victim, why));
    claims.remove(reservation);
    due.remove(reservation);
    stalled.remove(reservation);
    if (hold == reservation) {
      hold = null;
    }
    job.accounts.forEach(waiting::unpark);
    retryStalled();
  }

  private static void promise(Reservation reservation, Resources amounts) {
    for (Account account : reservation.job.accounts) {
      if (reservation.isClaim) {
        account.claimed = account.claimed.plus(amounts);
      } else {
        account.held = account.held.plus(amounts);
      }
    }
  }

  void markDue(Reservation reservation) {
    due.add(reservation);
  }

  /** Something has left a machine. A job is not told of its own holds. */
  void roomFreed(Node node, @Nullable Job holder) {
    if (!node.reservations.isEmpty()) {
      for (Reservation reservation : node.reservations) {
        if (reservation.job != holder) {
          due.add(reservation);
        }
      }
    }
  }

  void stall(Reservation claim) {
    stalled.add(claim);
  }

  void retryStalled() {
    if (!stalled.isEmpty()) {
      due.addAll(stalled);
      stalled.clear();
    }
  }

  @Nullable Reservation takeDue() {
    if (due.isEmpty()) {
      return null;
    }
    Reservation first = due.iterator().next();
    due.remove(first);
    return first;
  }
}
