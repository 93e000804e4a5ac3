package dev.stowage.scheduler.internal;

/**
 * One call of {@code schedule}: takes the most urgent step, again and again, until none is left.
 */
final class Round {
  private final Parts parts;
  private final Follower follower;
  private final Heartbeats heartbeats;
  private final Meter meter;
  private final Starter starter;
  private final NextInLine nextInLine;
  private final Backfill backfill;
  private final Preemption preemption;

  /** The count of changes at which preemption last had nothing to do; -1 if it should look now. */
  private long searchedAt;

  Round(Parts parts, Lifecycle lifecycle, Follower follower, Heartbeats heartbeats, Meter meter) {
    this.parts = parts;
    this.follower = follower;
    this.heartbeats = heartbeats;
    this.meter = meter;
    starter = new Starter(parts, lifecycle);
    nextInLine = new NextInLine(parts, starter);
    backfill = new Backfill(parts, starter);
    preemption = new Preemption(parts, lifecycle, follower, starter, nextInLine);
  }

  void run() {
    nextInLine.beginRound();
    backfill.beginRound();
    searchedAt = -1;
    meter.begin();
    try {
      while (step()) {
        meter.decided();
      }
    } finally {
      parts.wakeups.endRound();
      meter.end();
    }
  }

  long nextDue() {
    return Math.min(preemption.nextDue(), Math.min(heartbeats.nextDue(), parts.locality.nextDue()));
  }

  /** For after the queues have changed. */
  void reviewReservations() {
    for (Reservation claim : parts.reservations.claims()) {
      preemption.review(claim);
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
    if (parts.waiting.takeNewlyStuck()) {
      searchedAt = -1;
    }
    if (placeNext() || (searchedAt < 0 && preempt()) || backfill.step()) {
      return true;
    }
    // Last, so that a claimant that fits in room freed meanwhile spares its victims.
    if (preemption.evictDue()) {
      searchedAt = -1;
      return true;
    }
    return searchedAt != parts.changes && preempt();
  }

  private boolean preempt() {
    boolean searched = preemption.searchNext();
    searchedAt = searched ? -1 : parts.changes;
    return searched;
  }

  private boolean useHeldRoom() {
    Reservation reservation = parts.reservations.takeDue();
    if (reservation == null) {
      return false;
    }
    if (reservation.isClaim) {
      preemption.startOrGiveUp(reservation);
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
    return (searchedAt < 0 && preempt()) || (passing.reservation == null && nextInLine.protect());
  }

  private void startOrReplan(Job job) {
    Reservation hold = parts.reservations.hold();
    if (hold == null || hold.job != job) {
      starter.start(job);
    } else if (!starter.start(job) && job.reservation == hold && !starter.confirm(job)) {
      nextInLine.replan(hold, follower);
    }
  }
}
