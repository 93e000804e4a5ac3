package dev.stowage.scheduler.internal.placement;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Outcome;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.calendar.Clearance;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Places a job's tasks one by one in a what-if, each where its policy prefers among the machines
 * that the calendar leaves it.
 */
final class MemberPlacer {
  private final Cluster cluster;
  private final String rackLabel;
  private final WhatIf whatIf;
  private final @Nullable Clearance clearance;
  private final @Nullable List<String> among;
  private final Map<String, Resources> placed = new HashMap<>();

  /** The machines that are known to have no more place for the present kind. */
  private final Set<String> closed = new HashSet<>();

  /** Once a machine has been closed, those that have room for the present kind. */
  private @Nullable List<String> roomy;

  /**
   * @param among null for any machine
   */
  MemberPlacer(
      Cluster cluster,
      String rackLabel,
      WhatIf whatIf,
      @Nullable Clearance clearance,
      @Nullable List<String> among) {
    this.cluster = cluster;
    this.rackLabel = rackLabel;
    this.whatIf = whatIf;
    this.clearance = clearance;
    this.among = among;
  }

  /** Turns to tasks with one need. */
  void begin(Set<String> avoided) {
    closed.clear();
    closed.addAll(avoided);
    roomy = null;
  }

  boolean anyClosed() {
    return !closed.isEmpty();
  }

  /** Null for any machine. */
  @Nullable List<String> open() {
    return closed.isEmpty() ? among : openOf(candidates());
  }

  private List<String> candidates() {
    return roomy != null
        ? roomy
        : among != null
            ? among
            : cluster.snapshot().machines().stream().map(MachineStatus::id).toList();
  }

  private List<String> openOf(List<String> machineIds) {
    return closed.isEmpty()
        ? machineIds
        : machineIds.stream().filter(id -> !closed.contains(id)).toList();
  }

  Outcome place(Task task) {
    if (clearance == null) {
      return placeNearest(task);
    }
    while (true) {
      WhatIf.Savepoint start = whatIf.savepoint();
      Outcome outcome = placeNearest(task);
      if (!(outcome instanceof Accepted accepted)) {
        return outcome;
      }
      String id = accepted.container().machineId();
      if (mayKeep(clearance, task, id)) {
        placed.merge(id, task.amounts(), Resources::plus);
        return outcome;
      }
      whatIf.rollBackTo(start);
      closed.add(id);
      if (roomy == null) {
        // Or the policy would be asked afresh for each booked machine.
        roomy = withRoomFor(task);
        roomy.stream()
            .filter(each -> clearance.restricts(each) && isClosed(clearance, task, each))
            .forEach(closed::add);
      }
    }
  }

  private List<String> withRoomFor(Task task) {
    return among != null
        ? among.stream()
            .filter(
                id ->
                    cluster
                        .free(id)
                        .filter(free -> Dimension.fits(task.amounts(), free))
                        .isPresent())
            .toList()
        : cluster.snapshot().machines().stream()
            .filter(machine -> Dimension.fits(task.amounts(), machine.free()))
            .map(MachineStatus::id)
            .toList();
  }

  private boolean mayKeep(Clearance clearance, Task task, String machineId) {
    return !clearance.restricts(machineId)
        || clearance.allows(
            whatIf, machineId, placed.getOrDefault(machineId, Resources.NONE).plus(task.amounts()));
  }

  private boolean isClosed(Clearance clearance, Task task, String machineId) {
    WhatIf.Savepoint start = whatIf.savepoint();
    boolean closes =
        whatIf.placeOn(task.request(), machineId).isAccepted()
            && !mayKeep(clearance, task, machineId);
    whatIf.rollBackTo(start);
    return closes;
  }

  /** On a preferred machine, else in one's rack, else anywhere; as far as its job may go. */
  private Outcome placeNearest(Task task) {
    List<String> preferred = task.work.preferredMachines();
    if (among != null) {
      List<String> both = openOf(preferred.stream().filter(among::contains).toList());
      Outcome near = both.isEmpty() ? null : whatIf.placeAmong(task.request(), task.policy, both);
      return near != null && near.isAccepted()
          ? near
          : whatIf.placeAmong(task.request(), task.policy, openOf(among));
    }
    if (!preferred.isEmpty()) {
      Outcome near = whatIf.placeAmong(task.request(), task.policy, openOf(preferred));
      if (near.isAccepted() || task.job.reach() == Job.Reach.MACHINE) {
        return near;
      }
      near = whatIf.placeAmong(task.request(), task.policy, openOf(inRacksOf(preferred)));
      if (near.isAccepted() || task.job.reach() == Job.Reach.RACK) {
        return near;
      }
    }
    List<String> open = open();
    return open == null
        ? whatIf.place(task.request(), task.policy)
        : whatIf.placeAmong(task.request(), task.policy, open);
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
