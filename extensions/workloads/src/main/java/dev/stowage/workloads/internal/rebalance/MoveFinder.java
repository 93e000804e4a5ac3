package dev.stowage.workloads.internal.rebalance;

import static java.util.Comparator.comparingDouble;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.MeasuredUse;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Shares;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Says how containers could move, and runs searches for where. The first comes first, as the
 * scheduler cannot be asked in a what-if.
 */
public final class MoveFinder {
  private final Scheduler scheduler;
  private final MemberLifecycle lifecycle;
  private final MoveExecutor mover;
  private final MeasuredUse usage;

  public MoveFinder(
      Scheduler scheduler, MemberLifecycle lifecycle, MoveExecutor mover, MeasuredUse usage) {
    this.scheduler = scheduler;
    this.lifecycle = lifecycle;
    this.mover = mover;
    this.usage = usage;
  }

  /** Those on which room is booked for a deadline or a window. */
  public List<String> bookedMachines() {
    return scheduler.calendar().stream()
        .filter(entry -> entry.kind() != CalendarEntry.Kind.HOLD)
        .flatMap(entry -> entry.machineIds().stream())
        .distinct()
        .toList();
  }

  public <T> T search(Function<MoveSearch, T> search) {
    Cluster cluster = scheduler.cluster();
    return cluster.whatIf(
        whatIf -> search.apply(new MoveSearch(cluster, whatIf, usage, mover.pending())));
  }

  /**
   * @param forced whether its machine must be emptied, so that even work in progress is given up
   */
  Movable movable(Container record, boolean forced) {
    WorkStatus status = scheduler.status(record.name()).orElse(null);
    if (record.state() != ContainerState.RUNNING) {
      return Movable.pinned(record, "it is paused, or only holds room");
    }
    if (status == null || status.container().isEmpty()) {
      return Movable.pinned(record, "the scheduler did not place it");
    }
    if (status.evictionTime().isPresent() || mover.isMoving(record.name())) {
      return Movable.pinned(record, "it is leaving already");
    }
    Work work = status.work();
    Member member = lifecycle.find(record.name());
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
    ContainerId id = ContainerId.of(status.container().get());
    return new Movable(
        record,
        id,
        usage.of(record),
        work.policy().orElse(scheduler.control().policy()),
        // While moves are under way, it is they that may be using the room under a ceiling.
        mobility != Controller.Mobility.BY_RESTART
            && (!mover.isIdle() || scheduler.control().ceilingsAllowAnother(id)),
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

  /** All that is on a machine, the largest first; or nothing, unless all of it may move. */
  public List<Movable> allOn(MachineStatus machine) {
    List<Movable> all =
        largestFirst(machine)
            .map(each -> movable(each, false))
            .takeWhile(each -> !each.isPinned())
            .toList();
    return all.size() == machine.containerCount() ? all : List.of();
  }

  static Stream<Container> largestFirst(MachineStatus machine) {
    return machine.containers().stream()
        .sorted(
            comparingDouble(each -> -Shares.of(each.request().resources(), machine.capacity())));
  }
}
