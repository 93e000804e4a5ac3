package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.stowage.scheduler.internal.shared.Memo;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps later work from starving a large job, by holding room for the one whose turn it is. The
 * hold is made only when something is about to pass it, and lasts until it starts.
 */
final class NextInLine {
  /** A hold is planned afresh once this many jobs have passed it, or more on a large cluster. */
  private static final int PASSES = 16;

  /** Planning takes time in a gang's size, so a larger one than this pauses between plans. */
  private static final int SMALL_GANG = 64;

  private static final long PAUSE_PER_MEMBER = 20;

  private final Parts parts;
  private final Starter starter;
  private final Follower follower;

  /** Shapes for which no hold could be made in this round. */
  private final Set<Shape> failed = new HashSet<>();

  /** The job whose turn it was when the last round ended, which later arrivals must not starve. */
  private @Nullable Job overdue;

  // Each happens at most once in a round, or its own changes could bring it on again.
  private boolean replanned;
  private boolean yielded;

  private int passes;
  private long plannedAt;

  NextInLine(Parts parts, Starter starter, Follower follower) {
    this.parts = parts;
    this.starter = starter;
    this.follower = follower;
  }

  void beginRound() {
    failed.clear();
    replanned = false;
    yielded = false;
  }

  void endRound() {
    Group next = parts.reservations.hold() == null && parts.wakeups.anyRefused() ? next() : null;
    overdue = next == null || parts.fairOrder.wasTied() ? null : next.head;
  }

  Map<String, ?> fields() {
    return ImmutableMap.of(
        "passes",
        (long) passes,
        "overdue",
        overdue == null || overdue.lane == null ? "" : overdue.first().name());
  }

  void resume(Memo last, Lifecycle lifecycle) {
    passes = (int) last.number("passes", 0);
    Task task = lifecycle.find(last.get("overdue", String.class));
    overdue = task == null ? null : task.job;
  }

  private @Nullable Group next() {
    return parts.options.holds()
        ? parts.fairOrder.pick(leaf -> leaf.line.firstContender(null, this::mayHold))
        : null;
  }

  /** Acts for a refused job that another is about to pass, and says whether it did. */
  boolean protectFrom(Job passing) {
    Reservation hold = parts.reservations.hold();
    if (hold != null && ++passes >= Math.max(PASSES, parts.fleet.nodes().size() / PASSES)) {
      passes = 0;
      parts.reservations.markDue(hold);
    }
    Group next = hold == null && parts.wakeups.anyRefused() ? toProtectFrom(passing) : null;
    if (next == null) {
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

  private @Nullable Group toProtectFrom(Job passing) {
    Group next = next();
    if (next != null && competes(next, passing)) {
      // Between level queues, a hold would decide the next free room before it is known whose it
      // is.
      return parts.fairOrder.wereLevel(next.queue, passing.queue) ? null : next;
    }
    Group left = overdue == null || overdue.lane == null ? null : overdue.lane.group;
    return left != null
            && left.queue != passing.queue
            && left.contends
            && mayHold(left)
            && competes(left, passing)
        ? left
        : null;
  }

  private static boolean competes(Group group, Job passing) {
    int asked = Dimension.asked(passing.amounts);
    return group.shape.state == Shape.State.BLOCKED
        && (group.asked() == 0 || (group.asked() & asked) != 0);
  }

  private boolean mayHold(Group group) {
    return group.parkedOn == null
        && (group.shape.state == Shape.State.OPEN
            || (group.shape.holdRetry.dueAt(parts.progress) <= parts.time.now()
                && !failed.contains(group.shape)));
  }

  /** Ends the hold if a higher priority in its queue is refused, and says whether it did. */
  boolean yieldToHigherPriority() {
    Reservation hold = parts.reservations.hold();
    Group first =
        hold == null || yielded ? null : hold.job.queue.line.firstContender(null, this::mayHold);
    if (hold == null
        || first == null
        || first.head.priority <= hold.job.priority
        || first.shape.state != Shape.State.BLOCKED) {
      return false;
    }
    yielded = true;
    parts.reservations.release(hold, "");
    return true;
  }

  private void hold(Job job) {
    Shape shape = requireNonNull(job.lane).group.shape;
    HoldPlanner planner = new HoldPlanner(parts, job);
    List<Seat> seats = starter.guarded(job, () -> parts.cluster.whatIf(planner::plan));
    Reservation hold = seats == null ? null : parts.reservations.make(job, seats, false);
    if (hold == null) {
      failed.add(shape);
      shape.holdRetry.failed(parts.progress, parts.time.now(), planner.effort);
      return;
    }
    passes = 0;
    plannedAt = parts.time.now();
    hold.expectedAt = planner.expectedAt;
    hold.openToBackfill = new LinkedHashSet<>(hold.nodes.keySet());
    hold.openToBackfill.removeAll(planner.unforeseen);
    if (job.tasks.size() > 1) {
      // Its seats may all be free, where the policy's own order of choices found too few.
      starter.confirm(job);
    }
  }

  /** The holder still does not fit, and other machines may now be sooner. */
  void replan(Reservation hold) {
    int size = hold.job.tasks.size();
    if (size > SMALL_GANG && parts.time.now() < plannedAt + PAUSE_PER_MEMBER * size) {
      // Its room may now come sooner than planned, so no limit is known to be short enough.
      hold.openToBackfill = Set.of();
    } else if (!replanned) {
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
