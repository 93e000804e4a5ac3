package dev.stowage.scheduler.internal;

import static java.util.stream.Collectors.joining;

import dev.stowage.core.Container;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Says where a task stands, and why it waits. */
final class Statuses {
  private record Status(
      Work work,
      String queue,
      Optional<Container> container,
      Optional<Instant> evictionTime,
      int disruptionsAllowed,
      Optional<Resources> measuredUse,
      Optional<Wait> waiting)
      implements WorkStatus {}

  private record Waiting(String code, String message, int position, Instant since)
      implements WorkStatus.Wait {}

  private record Why(String code, String message) {}

  private final Parts parts;

  Statuses(Parts parts) {
    this.parts = parts;
  }

  WorkStatus of(Task task) {
    Job job = task.job;
    Optional<Task.Run> run = Optional.ofNullable(task.run);
    Optional<WorkStatus.Wait> wait = Optional.empty();
    if (run.isEmpty()) {
      Why why = why(job);
      wait =
          Optional.of(
              new Waiting(
                  why.code, why.message, position(job), Instant.ofEpochMilli(job.waitingSince)));
    }
    return new Status(
        task.work,
        job.queue.path,
        run.map(each -> each.placed),
        job.warned()
            ? Optional.of(Instant.ofEpochMilli(parts.warnings.evictionTime(job)))
            : Optional.empty(),
        job.app.disruptionsAllowed(),
        run.map(each -> each.measuredUse),
        wait);
  }

  /** The jobs of a group all wait for one reason. */
  Map<String, Integer> countByReason() {
    Map<String, Integer> counts = new TreeMap<>();
    int incomplete = parts.tree.root.totals.waiting;
    for (QueueNode leaf : parts.tree.leaves()) {
      for (Group group : leaf.line.groups()) {
        int tasks = group.size() * group.head.tasks.size();
        counts.merge(why(group.head).code, tasks, Integer::sum);
        incomplete -= tasks;
      }
    }
    if (incomplete > 0) {
      counts.put("gang-incomplete", incomplete);
    }
    return counts;
  }

  /** A gang that is not complete comes last. */
  private static int position(Job job) {
    Map<Job, Integer> positions = job.queue.line.positions();
    return positions.getOrDefault(job, positions.size() + 1);
  }

  private Why why(Job job) {
    if (job.lane == null) {
      return new Why(
          "gang-incomplete",
          job.name() + " has " + job.tasks.size() + " of its " + job.size + " members");
    }
    Shape shape = job.lane.group.shape;
    if (shape.failure != null) {
      return new Why("policy-failed", shape.failure);
    }
    if (job.reservation != null) {
      return whileReserved(job.reservation);
    }
    if (shape.state != Shape.State.OPEN
        && job.tasks.stream().anyMatch(task -> !task.request.equals(task.booked))) {
      return new Why(
          "keeping-off",
          "for now it keeps off a machine that failed to start it, and no other can take it");
    }
    if (shape.state == Shape.State.NEVER
        || (!job.lane.group.ready && !parts.fleet.largeEnoughFor(job))) {
      return new Why(
          "never-fits",
          "the present machines could not take "
              + (job.gang == null ? "it" : "its gang")
              + " even when empty");
    }
    Account ceiling = Account.obstacleTo(job);
    if (ceiling != null) {
      return ceiling.queue == null
          ? new Why("masters-share", "masters already use " + ceiling.use + " of their share")
          : new Why(
              "ceiling",
              "it would take queue "
                  + ceiling.queue.path
                  + " over its ceiling; the queue uses or holds "
                  + ceiling.use.plus(ceiling.claimed).plus(ceiling.held));
    }
    if (shape.state == Shape.State.OPEN) {
      return new Why("not-tried", "it will be tried at the next call of schedule");
    }
    return switch (job.reach) {
      case MACHINE -> new Why("locality", "it is waiting for a preferred machine");
      case RACK -> new Why("locality", "it is waiting for a preferred machine's rack");
      case ANYWHERE ->
          new Why(
              "no-room",
              (job.gang == null
                      ? "no machine can take it now"
                      : "no room was found for all of its gang")
                  + (isThrottled(job, job.lane.group)
                      ? ", and the preemption rate holds back evictions for it"
                      : ""));
    };
  }

  /** Victims are sought for a group's head, and a lower priority behind it may have none. */
  private boolean isThrottled(Job job, Group group) {
    return job.priority == group.head.priority
        && group.preemptionRetry.isPostponed(parts.time.now());
  }

  private static Why whileReserved(Reservation reservation) {
    String where = reservation.nodes.keySet().stream().map(node -> node.id).collect(joining(", "));
    if (!reservation.isClaim) {
      return new Why("next-in-line", "room is held for it as it frees on " + where);
    }
    String first = reservation.victims.stream().limit(3).map(Job::name).collect(joining(", "));
    int more = reservation.victims.size() - 3;
    return new Why(
        "preempting",
        "room is held for it on "
            + where
            + (first.isEmpty() ? "" : "; yet to go: " + first)
            + (more > 0 ? " and " + more + " more" : ""));
  }
}
