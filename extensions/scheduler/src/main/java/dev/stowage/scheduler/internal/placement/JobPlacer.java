package dev.stowage.scheduler.internal.placement;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Refusal;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Selector;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Looks in a what-if for a way to place all of a job's tasks. It changes nothing. */
final class JobPlacer {
  /**
   * A plan, or why there is none.
   *
   * @param refused the task that found no room
   */
  record Attempt(@Nullable Plan plan, @Nullable Refusal refusal, @Nullable Task refused) {
    static Attempt failed(@Nullable Refusal refusal) {
      return new Attempt(null, refusal, null);
    }

    boolean isConflict() {
      return refusal != null && refusal.kind() == Refusal.Kind.CONFLICT;
    }
  }

  private final Cluster cluster;
  private final String rackLabel;

  JobPlacer(Cluster cluster, String rackLabel) {
    this.cluster = cluster;
    this.rackLabel = rackLabel;
  }

  /**
   * @param holders the tasks whose held room it may use. Their holds stay
   */
  Attempt place(Job job, List<Task> holders) {
    return attempt(
        job,
        holders,
        whatIf ->
            job.topology.isAnywhere()
                ? placeIn(null, job, whatIf, new GangPlanning())
                : placeInOneDomain(job, whatIf));
  }

  private @Nullable Attempt placeInOneDomain(Job job, WhatIf whatIf) {
    GangPlanning planning = new GangPlanning();
    for (List<String> machineIds : GangDomains.withRoom(cluster, job, rackLabel)) {
      Attempt failed = placeIn(machineIds, job, whatIf, planning);
      if (failed == null || failed.isConflict()) {
        return failed;
      }
    }
    return Attempt.failed(null);
  }

  /**
   * Where each task's policy prefers; or if those choices leave one out, wherever the planner finds
   * room for all.
   */
  private @Nullable Attempt placeIn(
      @Nullable List<String> machineIds, Job job, WhatIf whatIf, GangPlanning planning) {
    WhatIf.Savepoint start = whatIf.savepoint();
    for (List<Task> kind : job.kinds()) {
      for (Task task : kind) {
        if (placeNearest(whatIf, task, machineIds) instanceof Refusal refusal) {
          whatIf.rollBackTo(start);
          Attempt failed = new Attempt(null, refusal, task);
          return !failed.isConflict()
                  && planning.isWorthAsking(job, kind)
                  && GangPlanning.place(cluster, whatIf, job, machineIds) != null
              ? null
              : failed;
        }
      }
    }
    return null;
  }

  /**
   * @param placing gives the failure, or null if all were placed
   */
  private Attempt attempt(
      Job job, List<Task> holders, Function<WhatIf, @Nullable Attempt> placing) {
    return cluster.whatIf(
        whatIf -> {
          Reservation own = job.reservation();
          if (own != null) {
            own.releasedIn(whatIf);
          }
          holders.forEach(task -> whatIf.release(task.name()));
          Attempt failed = placing.apply(whatIf);
          return failed != null ? failed : holdAgain(whatIf, holders);
        });
  }

  private static Attempt holdAgain(WhatIf whatIf, List<Task> holders) {
    for (Task holder : holders) {
      Container hold = requireNonNull(holder.hold());
      if (whatIf.holdAhead(hold.request(), hold.machineId(), hold.devices())
          instanceof Refusal refusal) {
        return Attempt.failed(refusal);
      }
    }
    return new Attempt(whatIf.pinned(), null, null);
  }

  /** On a preferred machine, else in one's rack, else anywhere; as far as its job may go. */
  private Outcome placeNearest(WhatIf whatIf, Task task, @Nullable List<String> among) {
    List<String> preferred = task.work.preferredMachines();
    if (among != null) {
      List<String> both = preferred.stream().filter(among::contains).toList();
      Outcome near = both.isEmpty() ? null : whatIf.placeAmong(task.request(), task.policy, both);
      return near != null && near.isAccepted()
          ? near
          : whatIf.placeAmong(task.request(), task.policy, among);
    }
    if (!preferred.isEmpty()) {
      Outcome near = whatIf.placeAmong(task.request(), task.policy, preferred);
      if (near.isAccepted() || task.job.reach() == Job.Reach.MACHINE) {
        return near;
      }
      near = whatIf.placeAmong(task.request(), task.policy, inRacksOf(preferred));
      if (near.isAccepted() || task.job.reach() == Job.Reach.RACK) {
        return near;
      }
    }
    return whatIf.place(task.request(), task.policy);
  }

  private List<String> inRacksOf(List<String> machineIds) {
    return machineIds.stream()
        .flatMap(id -> cluster.machine(id).map(machine -> machine.labels().get(rackLabel)).stream())
        .distinct()
        .flatMap(rack -> cluster.machines(Selector.is(rackLabel, rack)).stream())
        .map(MachineStatus::id)
        .toList();
  }
}
