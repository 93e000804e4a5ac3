package dev.stowage.workloads.internal;

import static java.util.Comparator.comparingDouble;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import java.util.ArrayList;
import java.util.List;

/**
 * How a container could leave its machine. It is found out before a what-if, in which the scheduler
 * cannot be asked.
 *
 * @param replaceable whether a second one may run beside it for a while
 * @param restarts how many of its application's containers one plan may restart
 * @param obstacle why it cannot move, or empty
 */
record Movable(
    Container record,
    ContainerId id,
    String policy,
    boolean replaceable,
    String application,
    int restarts,
    String obstacle) {

  /**
   * @param forced whether its machine must be emptied, so that even work in progress is given up
   */
  static Movable of(Container record, Parts parts, boolean forced) {
    WorkStatus status = parts.scheduler.status(record.name()).orElse(null);
    if (record.state() != ContainerState.RUNNING) {
      return pinned(record, "it is paused, or only holds room");
    }
    if (status == null || status.container().isEmpty()) {
      return pinned(record, "the scheduler did not place it");
    }
    if (status.evictionTime().isPresent() || parts.mover.isMoving(record.name())) {
      return pinned(record, "it is leaving already");
    }
    Work work = status.work();
    Member member = parts.members.find(record.name());
    Controller.Mobility mobility =
        member == null ? Controller.Mobility.BY_RESTART : member.owner.mobility(member);
    String obstacle =
        switch (mobility) {
          case ALWAYS -> "";
          case TO_DRAIN -> forced ? "" : "its application chose this machine";
          case BY_RESTART -> obstacleToRestart(work, member != null, forced);
        };
    // A workload's restarts take turns, each waiting for the budget. Other work does not say when
    // it is ready.
    int restarts =
        member == null
            ? status.disruptionsAllowed()
            : member.owner.disruptionBudget() > 0 ? Integer.MAX_VALUE : 0;
    return new Movable(
        record,
        ContainerId.of(status.container().get()),
        parts.policyOf(work),
        mobility != Controller.Mobility.BY_RESTART,
        work.application().orElse(""),
        work.preemptible() && (forced || member == null) ? restarts : 0,
        obstacle);
  }

  private static String obstacleToRestart(Work work, boolean isTask, boolean forced) {
    if (work.gang().isPresent()) {
      return "it is in a gang";
    }
    if (!work.preemptible()) {
      return "it is not preemptible";
    }
    return !forced && (isTask || work.timeLimit().isPresent()) ? "it will end by itself" : "";
  }

  private static Movable pinned(Container record, String why) {
    return new Movable(record, ContainerId.of(record), "", false, "", 0, why);
  }

  /** All that is on a machine, the largest first; or nothing, unless all of it may move. */
  static List<Movable> allOn(MachineStatus machine, Parts parts) {
    List<Movable> all = new ArrayList<>();
    for (Container container : largestFirst(machine)) {
      Movable movable = of(container, parts, false);
      if (movable.isPinned()) {
        return List.of();
      }
      all.add(movable);
    }
    return all;
  }

  static List<Container> largestFirst(MachineStatus machine) {
    return machine.containers().stream()
        .sorted(
            comparingDouble(
                each -> -Machines.share(each.request().resources(), machine.capacity())))
        .toList();
  }

  boolean isPinned() {
    return !obstacle.isEmpty();
  }

  String name() {
    return record.name();
  }
}
