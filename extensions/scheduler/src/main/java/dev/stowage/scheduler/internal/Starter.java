package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Accepted;
import dev.stowage.core.Container;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Refusal;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts jobs, each whole or not at all. */
final class Starter {
  /** How often to decide again when another thread changes the cluster before the commit. */
  private static final int TRIES = 3;

  private record Attempt(@Nullable Plan plan, @Nullable Refusal refusal, @Nullable Task refused) {}

  private final Parts parts;
  private final Lifecycle lifecycle;

  Starter(Parts parts, Lifecycle lifecycle) {
    this.parts = parts;
    this.lifecycle = lifecycle;
  }

  /** Starts a job where its policy prefers, or else marks its shape as refused. */
  boolean start(Job job) {
    Shape shape = requireNonNull(job.lane).group.shape;
    Refusal refusal = place(job, List.of());
    if (job.state != Job.State.WAITING) {
      return true;
    }
    if (shape.failure == null && job.lane != null && job.lane.group.shape == shape) {
      refuse(job, shape, refusal);
    }
    return false;
  }

  /**
   * Finds out whether a restored job is refused, and starts nothing. Untried, it would seem about
   * to pass others.
   */
  void retry(Job job) {
    Shape shape = requireNonNull(job.lane).group.shape;
    Attempt attempt = guarded(job, () -> bestAttempt(job, List.of()));
    if (attempt == null) {
      return;
    }
    if (attempt.plan == null
        && (attempt.refusal == null || attempt.refusal.kind() != Refusal.Kind.CONFLICT)) {
      refuse(job, shape, attempt.refusal);
    } else {
      parts.wakeups.open(shape);
    }
  }

  private void refuse(Job job, Shape shape, @Nullable Refusal refusal) {
    shape.vetoed |=
        refusal != null && refusal.reasons().get(0).code().equals(ReasonCodes.POLICY_VETO);
    boolean never =
        refusal != null && refusal.kind() == Refusal.Kind.NEVER && job.reach == Job.Reach.ANYWHERE;

    parts.waiting.refuse(
        shape, never || isTooLarge(job, shape) ? Shape.State.NEVER : Shape.State.BLOCKED);
  }

  private boolean isTooLarge(Job job, Shape shape) {
    if (job.tasks.size() == 1 || shape.sizedAt == parts.fleet.version()) {
      return false;
    }
    if (!parts.fleet.largeEnoughFor(job)) {
      return true;
    }
    shape.sizedAt = parts.fleet.version();
    return false;
  }

  /** Starts a job in room that is held for other tasks, whose holds stay. */
  boolean backfill(Job job, List<Task> holders) {
    place(job, holders);
    return job.state != Job.State.WAITING;
  }

  /** Starts a job in the room that is held for it, if that is free. */
  boolean confirm(Job job) {
    Plan.Builder plan = Plan.builder();
    job.tasks.forEach(task -> plan.confirm(task.name()));
    return commit(job, plan.build(), List.of());
  }

  private @Nullable Refusal place(Job job, List<Task> holders) {
    for (int i = 0; i < TRIES; i++) {
      // A what-if first, so that a learning policy hears of the job once, however often it is
      // refused.
      Attempt attempt = guarded(job, () -> bestAttempt(job, holders));
      if (attempt == null) {
        return null;
      }
      if (attempt.plan == null) {
        if (attempt.refused != null
            && requireNonNull(attempt.refusal).kind() == Refusal.Kind.CONFLICT) {
          lifecycle.end(attempt.refused, Event.Kind.REJECTED, attempt.refusal.message());
        }
        return attempt.refusal;
      }
      Plan plan = attempt.plan;
      if (!Boolean.FALSE.equals(guarded(job, () -> commit(job, plan, holders)))) {
        return null;
      }
    }
    return null;
  }

  private Attempt bestAttempt(Job job, List<Task> holders) {
    Attempt first = attempt(job, holders, this::placeByPolicy);
    // Nothing is gained if its very first member found no room.
    if (first.refused == null
        || job.kinds().size() == 1
        || first.refused.equals(job.kinds().get(0).get(0))) {
      return first;
    }
    Attempt next = attempt(job, holders, this::placeTightly);
    if (next.plan == null) {
      job.promote(first.refused);
      next = attempt(job, holders, this::placeByPolicy);
    }
    return next.plan == null ? first : next;
  }

  /**
   * A way to place a job's tasks in a what-if. It gives the failure, or null if all were placed.
   */
  private interface Placing {
    @Nullable Attempt placeAll(WhatIf whatIf, Job job);
  }

  private @Nullable Attempt placeByPolicy(WhatIf whatIf, Job job) {
    for (List<Task> kind : job.kinds()) {
      for (Task task : kind) {
        if (parts.locality.place(whatIf, task) instanceof Refusal refusal) {
          return new Attempt(null, refusal, task);
        }
      }
    }
    return null;
  }

  private @Nullable Attempt placeTightly(WhatIf whatIf, Job job) {
    return TightPacking.place(whatIf, job, parts.fleet) ? null : new Attempt(null, null, null);
  }

  private Attempt attempt(Job job, List<Task> holders, Placing placing) {
    return parts.cluster.whatIf(
        whatIf -> {
          if (job.reservation != null) {
            job.reservation.releaseIn(whatIf);
          }
          holders.forEach(task -> whatIf.release(task.name()));
          Attempt failed = placing.placeAll(whatIf, job);
          return failed != null ? failed : holdAgain(whatIf, holders);
        });
  }

  private static Attempt holdAgain(WhatIf whatIf, List<Task> holders) {
    for (Task holder : holders) {
      Container hold = requireNonNull(holder.hold);
      if (whatIf.holdAhead(hold.request(), hold.machineId(), hold.devices())
          instanceof Refusal refusal) {
        return new Attempt(null, refusal, null);
      }
    }
    return new Attempt(whatIf.pinned(), null, null);
  }

  private boolean commit(Job job, Plan plan, List<Task> holders) {
    if (!(parts.cluster.commit(plan) instanceof Accepted accepted)) {
      return false;
    }
    if (job.tasks.size() == 1 && holders.isEmpty()) {
      lifecycle.started(job, name -> accepted.container());
      return true;
    }
    Map<String, Container> latest = new HashMap<>();
    accepted.containers().forEach(container -> latest.put(container.name(), container));
    holders.forEach(holder -> holder.hold = latest.get(holder.name()));
    lifecycle.started(job, name -> requireNonNull(latest.get(name)));
    return true;
  }

  /**
   * Asks something of a job's policy. If that throws, only the job's shape suffers, and this is
   * null.
   */
  <T> @Nullable T guarded(Job job, Supplier<@Nullable T> question) {
    try {
      return question.get();
    } catch (PolicyException broken) {
      Shape shape = requireNonNull(job.lane).group.shape;
      shape.failure = String.valueOf(broken.getMessage());
      shape.failedFor = job;
      parts.waiting.refuse(shape, Shape.State.BLOCKED);
      parts.events.add(Event.Kind.POLICY_FAILED, job.first(), shape.failure);
      return null;
    }
  }
}
