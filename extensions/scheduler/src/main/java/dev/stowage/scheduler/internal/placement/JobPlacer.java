package dev.stowage.scheduler.internal.placement;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Refusal;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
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
  }

  private final Cluster cluster;
  private final ClusterCapacity capacity;
  private final String rackLabel;

  JobPlacer(Cluster cluster, ClusterCapacity capacity, String rackLabel) {
    this.cluster = cluster;
    this.capacity = capacity;
    this.rackLabel = rackLabel;
  }

  /**
   * Places each task where its policy prefers.
   *
   * @param holders the tasks whose held room it may use. Their holds stay
   */
  Attempt byPolicy(Job job, List<Task> holders) {
    return attempt(
        job,
        holders,
        whatIf -> {
          for (List<Task> kind : job.kinds()) {
            for (Task task : kind) {
              if (placeNearest(whatIf, task) instanceof Refusal refusal) {
                return new Attempt(null, refusal, task);
              }
            }
          }
          return null;
        });
  }

  /**
   * Places each task where it leaves least, so that roomier machines stay for the others. This is
   * for a gang of unlike members, when its policy's choices leave one out. The policy may still
   * veto.
   */
  Attempt tightly(Job job, List<Task> holders) {
    return attempt(
        job,
        holders,
        whatIf ->
            job.kinds().stream().allMatch(kind -> placeTightly(whatIf, kind))
                ? null
                : Attempt.failed(null));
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
  private Outcome placeNearest(WhatIf whatIf, Task task) {
    List<String> preferred = task.work.preferredMachines();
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

  private boolean placeTightly(WhatIf whatIf, List<Task> kind) {
    Resources amounts = kind.get(0).amounts();
    Dimension dominant = Dimension.dominant(amounts, capacity.largest());
    Iterator<MachineStatus> tightestFirst =
        cluster.snapshot().machines().stream()
            .filter(machine -> Dimension.fits(amounts, machine.free()))
            .sorted(comparingLong(machine -> dominant.of(machine.free())))
            .iterator();
    Deque<Task> left = new ArrayDeque<>(kind);
    while (!left.isEmpty() && tightestFirst.hasNext()) {
      List<String> there = List.of(tightestFirst.next().id());
      while (!left.isEmpty()
          && whatIf
              .placeAmong(left.element().request(), left.element().policy, there)
              .isAccepted()) {
        left.remove();
      }
    }
    return left.isEmpty();
  }
}
