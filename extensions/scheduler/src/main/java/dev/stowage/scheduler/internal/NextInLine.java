package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps later work from starving a large job, by holding room for the one whose turn it is. The
 * hold is made only when something is about to pass it, and lasts until it starts.
 */
final class NextInLine {
  private final Parts parts;
  private final Starter starter;

  /** Shapes for which no hold could be made in this round. */
  private final Set<Shape> failed = new HashSet<>();

  // Each happens at most once in a round, or its own changes could bring it on again.
  private boolean replanned;
  private boolean yielded;

  NextInLine(Parts parts, Starter starter) {
    this.parts = parts;
    this.starter = starter;
  }

  void beginRound() {
    failed.clear();
    replanned = false;
    yielded = false;
  }

  /** Acts for the job that is next in line, if it is refused, and says whether it did. */
  boolean protect() {
    if (parts.reservations.hold() != null || !parts.wakeups.anyRefused()) {
      return false;
    }
    Group next = parts.fairOrder.pick(leaf -> leaf.line.firstContender(this::mayHold));
    // Between level queues, a hold would only decide the next free room before it is known whose it
    // is.
    if (next == null || next.shape.state != Shape.State.BLOCKED || parts.fairOrder.wasTied()) {
      return false;
    }
    Account ceiling = Account.obstacleTo(next.head);
    if (ceiling != null) {
      parts.waiting.park(next, ceiling);
    } else {
      hold(next.head);
    }
    return true;
  }

  private boolean mayHold(Group group) {
    return group.parkedOn == null
        && (group.shape.state == Shape.State.OPEN
            || (group.shape.holdRetry.dueAt(parts.changes) <= parts.time.now()
                && !failed.contains(group.shape)));
  }

  /** Ends the hold if a higher priority in its queue is refused, and says whether it did. */
  boolean yieldToHigherPriority() {
    Reservation hold = parts.reservations.hold();
    if (hold == null) {
      return false;
    }
    Group first = hold.job.queue.line.firstContender(this::mayHold);
    if (first == null
        || first.head.priority <= hold.job.priority
        || first.shape.state != Shape.State.BLOCKED
        || yielded) {
      return false;
    }
    yielded = true;
    parts.reservations.release(hold, "");
    return true;
  }

  /** Holds room for a job that has none. */
  void hold(Job job) {
    Shape shape = requireNonNull(job.lane).group.shape;
    HoldPlanner planner = new HoldPlanner(parts, job);
    List<Seat> seats = starter.guarded(job, () -> parts.cluster.whatIf(planner::plan));
    Reservation hold = seats == null ? null : parts.reservations.make(job, seats, false);
    if (hold == null) {
      failed.add(shape);
      shape.holdRetry.failed(parts.changes, parts.time.now(), planner.effort);
      return;
    }
    hold.expectedAt = planner.expectedAt;
    hold.openToBackfill = new LinkedHashSet<>(hold.nodes.keySet());
    hold.openToBackfill.removeAll(planner.unforeseen);
    if (job.tasks.size() > 1) {
      // Its seats may all be free, where the policy's own order of choices found too few.
      starter.confirm(job);
    }
  }

  /** Room has come free that is not enough, and other machines may now be sooner. */
  void replan(Reservation hold, Follower follower) {
    if (!replanned) {
      replanned = true;
      parts.reservations.release(hold, "");
      follower.catchUp();
      renew(hold.job);
    }
  }

  /** Holds room again for a job whose hold has just been released. */
  void renew(Job job) {
    if (job.state == Job.State.WAITING
        && job.reservation == null
        && Account.obstacleTo(job) == null) {
      hold(job);
    }
  }
}
