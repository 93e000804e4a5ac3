package dev.stowage.scheduler.internal;

import com.google.common.primitives.Longs;
import dev.stowage.scheduler.internal.shared.Memo;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * One call of {@code schedule}: takes the most urgent step, again and again, until none is left.
 */
final class Round {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Follower follower;
  private final Heartbeats heartbeats;
  private final Meter meter;
  private final Starter starter;
  private final NextInLine nextInLine;
  private final Backfill backfill;
  private final Preemption preemption;
  private final Claims claims;

  /** The progress at which preemption last had nothing to do; -1 if it should look now. */
  private long searchedAt;

  private int newlyStuck;
  private int passes;

  Round(Parts parts, Lifecycle lifecycle, Follower follower, Heartbeats heartbeats, Meter meter) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.follower = follower;
    this.heartbeats = heartbeats;
    this.meter = meter;
    starter = new Starter(parts, lifecycle);
    nextInLine = new NextInLine(parts, starter, follower);
    claims = new Claims(parts, lifecycle, starter);
    backfill = new Backfill(parts, starter);
    preemption = new Preemption(parts, follower, starter, nextInLine, claims);
  }

  /** Says whether it ran out of steps, rather than of starts. */
  boolean run(int mostStarts) {
    long enough = lifecycle.starts() + mostStarts;
    nextInLine.beginRound();
    backfill.beginRound();
    searchedAt = -1;
    passes = 0;
    meter.begin();
    try {
      while (step()) {
        meter.decided();
        if (lifecycle.starts() >= enough) {
          return false;
        }
      }
      nextInLine.endRound();
      return true;
    } finally {
      parts.wakeups.endRound();
      meter.end();
    }
  }

  long nextDue() {
    return Longs.min(
        preemption.nextDue(),
        parts.warnings.nextDue(),
        heartbeats.nextDue(),
        parts.locality.nextDue());
  }

  /** What carries over from one round to the next. */
  Map<String, ?> fields() {
    return nextInLine.fields();
  }

  /** Takes up where the last round before a restart left off. */
  void resume(Memo last) {
    follower.catchUp();
    parts.wakeups.wake();
    Set<Shape> tried = new HashSet<>();
    for (Group group :
        parts.tree.leaves().stream().flatMap(leaf -> leaf.line.groups().stream()).toList()) {
      Account ceiling = Account.obstacleTo(group.head);
      if (ceiling != null && group.head.reservation == null) {
        parts.waiting.park(group, ceiling);
      } else if (group.head.claim() == null && tried.add(group.shape)) {
        starter.retry(group.head);
      }
    }
    nextInLine.resume(last, lifecycle);
  }

  /** For after the queues have changed. */
  void reviewReservations() {
    for (Reservation claim : parts.reservations.claims()) {
      claims.review(claim);
    }
    Reservation hold = parts.reservations.hold();
    if (hold != null && Account.obstacleTo(hold.job) != null) {
      parts.reservations.release(hold, "");
    }
  }

  private boolean step() {
    follower.catchUp();
    parts.wakeups.wake();
    if (heartbeats.expireDue()
        || parts.locality.widenDue()
        || useHeldRoom()
        || nextInLine.yieldToHigherPriority()) {
      searchedAt = -1;
      return true;
    }
    newlyStuck += parts.waiting.takeNewlyStuck() ? 1 : 0;
    // A pass looks at all that are stuck, so in a round with very many they are taken in batches.
    if (newlyStuck > passes / 8) {
      searchedAt = -1;
    }
    if (placeNext() || (searchedAt < 0 && preempt()) || backfill.step()) {
      return true;
    }
    // Last, so that a claimant that fits in room freed meanwhile spares its victims.
    if (claims.evictDue()) {
      searchedAt = -1;
      return true;
    }
    return (newlyStuck > 0 || searchedAt != parts.progress) && preempt();
  }

  private boolean preempt() {
    boolean searched = preemption.searchNext();
    searchedAt = searched ? -1 : parts.progress;
    passes += searched ? 0 : 1;
    newlyStuck = 0;
    return searched;
  }

  private boolean useHeldRoom() {
    Reservation reservation = parts.reservations.takeDue();
    if (reservation == null) {
      return false;
    }
    if (reservation.isClaim) {
      claims.startOrGiveUp(reservation);
    } else if (Account.obstacleTo(reservation.job) != null) {
      parts.reservations.release(reservation, "");
    } else {
      startOrReplan(reservation.job);
    }
    return true;
  }

  private boolean placeNext() {
    Group group = parts.fairOrder.pick(leaf -> leaf.line.firstReady());
    if (group == null) {
      return false;
    }
    Job job = group.head;
    Account ceiling = Account.obstacleTo(job);
    if (ceiling != null) {
      parts.waiting.park(group, ceiling);
    } else if (!parts.wakeups.mayStillFit(group.shape, job)) {
      parts.waiting.refuse(group.shape, Shape.State.BLOCKED);
    } else if (!makeRoomForTheStuck(job)) {
      startOrReplan(job);
    }
    return true;
  }

  /** Stuck jobs claim and hold before another takes the room that they could have added to. */
  private boolean makeRoomForTheStuck(Job passing) {
    return (searchedAt < 0 && preempt())
        || (passing.reservation == null && nextInLine.protectFrom(passing));
  }

  private void startOrReplan(Job job) {
    Reservation hold = parts.reservations.hold();
    if (hold == null || hold.job != job) {
      starter.start(job);
    } else if (!starter.start(job) && job.reservation == hold && !starter.confirm(job)) {
      nextInLine.replan(hold);
    }
  }
}
