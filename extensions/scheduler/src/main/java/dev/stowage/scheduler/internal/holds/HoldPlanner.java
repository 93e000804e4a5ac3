package dev.stowage.scheduler.internal.holds;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.ComparisonChain;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.calendar.End;
import dev.stowage.scheduler.internal.calendar.Ends;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.GangDomains;
import dev.stowage.scheduler.internal.placement.GangPlanning;
import dev.stowage.scheduler.internal.placement.PlacementSimulation;
import dev.stowage.scheduler.internal.placement.SlotSearch;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Chooses the machines that will have room for a job soonest. */
final class HoldPlanner {
  /** By the share that has no known end, then by when the rest ends, then by all that is used. */
  private record Emptiness(String machineId, double endless, long lastEnd, double used)
      implements Comparable<Emptiness> {
    @Override
    public int compareTo(Emptiness that) {
      return ComparisonChain.start()
          .compare(endless, that.endless)
          .compare(lastEnd, that.lastEnd)
          .compare(used, that.used)
          .compare(machineId, that.machineId)
          .result();
    }
  }

  private record Found(List<Assignment> assignments, long unforeseen) {}

  /** The work on one machine that will end by its limits. */
  private record Ending(Resources amounts, long last) {
    static final Ending NONE = new Ending(Resources.NONE, Long.MIN_VALUE);

    Ending and(Ending that) {
      return new Ending(amounts.plus(that.amounts), Math.max(last, that.last));
    }
  }

  private final Cluster cluster;
  private final QueueTree queues;
  private final Tasks tasks;
  private final SlotSearch slots;
  private final Job job;
  private final Outlook outlook;
  private final LongUnaryOperator endOf;
  private final GangPlanning planning = new GangPlanning();
  private final Map<String, Ending> endings = new HashMap<>();
  private long effort;

  /**
   * @param endOf until when it needs its room, for each start
   */
  HoldPlanner(
      Cluster cluster,
      QueueTree queues,
      Tasks tasks,
      SlotSearch slots,
      Job job,
      Outlook outlook,
      LongUnaryOperator endOf) {
    this.cluster = cluster;
    this.queues = queues;
    this.tasks = tasks;
    this.slots = slots;
    this.job = job;
    this.outlook = outlook;
    this.endOf = endOf;
  }

  long effort() {
    return effort + slots.effort();
  }

  /** Null if no machines would do even when empty. */
  @Nullable Booking plan() {
    SlotSearch.Slot slot = slots.earliest(job, outlook, outlook.now(), TimerQueue.NEVER, endOf);
    if (slot != null) {
      return Booking.hold(job, slot.assignments(), slot.start(), true);
    }
    Ends ends = outlook.ends();
    for (End end = ends.takeBy(TimerQueue.NEVER);
        end != null;
        end = ends.takeBy(TimerQueue.NEVER)) {
      endings.merge(end.machineId(), new Ending(end.amounts(), end.time()), Ending::and);
    }
    List<MachineStatus> machines = cluster.snapshot().machines();
    Found found =
        GangDomains.best(
            cluster,
            job,
            domain -> cluster.whatIf(whatIf -> planIn(domain, whatIf, machines)),
            comparingLong(Found::unforeseen));
    if (found == null) {
      return null;
    }
    // The devices that it was given may not be the first to come free.
    Booking hold =
        Booking.hold(
            job,
            found.assignments.stream()
                .map(each -> new Assignment(each.task(), each.machineId(), List.of()))
                .toList(),
            outlook.now(),
            false);
    return Booking.hold(job, hold.assignments, notBefore(hold), false);
  }

  /** When those of its machines will have room for which the limits say so. */
  private long notBefore(Booking hold) {
    return hold.machineIds().stream()
        .filter(endings::containsKey)
        .mapToLong(
            id ->
                outlook.roomOn(id).earliest(hold.amountsOn(id), outlook.now(), start -> start + 1))
        .filter(time -> time != TimerQueue.NEVER)
        .max()
        .orElse(outlook.now());
  }

  private Optional<Found> planIn(
      @Nullable Set<String> domain, WhatIf whatIf, List<MachineStatus> machines) {
    long unforeseen = 0;
    WhatIf.Savepoint start = whatIf.savepoint();
    PlacementSimulation simulation = new PlacementSimulation(cluster, whatIf, domain);
    for (List<Task> kind : job.kinds()) {
      simulation.begin(kind);
      if (job.tasks().size() > 1) {
        simulation.assignToFreeRoom();
      }
      if (!simulation.done()) {
        unforeseen += assignNearestToEmpty(simulation, kind.get(0).amounts(), machines);
      }
      if (!simulation.done()) {
        whatIf.rollBackTo(start);
        return planning.isWorthAsking(job, kind)
            ? planTogether(simulation, machines)
            : Optional.empty();
      }
    }
    return Optional.of(new Found(simulation.assignments(), unforeseen));
  }

  /** On machines from which all has gone that may. */
  private Optional<Found> planTogether(
      PlacementSimulation simulation, List<MachineStatus> machines) {
    List<Container> going =
        machines.stream()
            .map(MachineStatus::id)
            .filter(simulation::isInDomain)
            .flatMap(id -> endingOn(id).stream())
            .toList();
    effort += going.size();
    return Optional.ofNullable(simulation.assignTogether(job, going))
        .map(
            assignments ->
                new Found(
                    assignments,
                    assignments.stream().map(Assignment::machineId).distinct().count()));
  }

  /** Gives the number of the machines that it took which have work with no known end. */
  private int assignNearestToEmpty(
      PlacementSimulation simulation, Resources amounts, List<MachineStatus> machines) {
    List<Emptiness> candidates = new ArrayList<>(machines.size());
    for (MachineStatus machine : machines) {
      if (Dimension.fits(amounts, machine.capacity()) && simulation.isInDomain(machine.id())) {
        Ending ending = endings.getOrDefault(machine.id(), Ending.NONE);
        double used = Dimension.dominantShare(machine.reserved(), machine.capacity());
        double endless =
            endings.isEmpty()
                ? used
                : Dimension.dominantShare(
                    machine.reserved().minus(ending.amounts), machine.capacity());
        candidates.add(new Emptiness(machine.id(), endless, ending.last, used));
      }
    }
    int unforeseen = 0;
    PriorityQueue<Emptiness> emptiestFirst = new PriorityQueue<>(candidates);
    while (!simulation.done() && !emptiestFirst.isEmpty()) {
      Emptiness next = emptiestFirst.remove();
      effort += tasks.on(next.machineId).size() + 1;
      if (simulation.suits(next.machineId)
          && simulation.assign(next.machineId, endingOn(next.machineId))) {
        unforeseen += next.endless > 0 ? 1 : 0;
      }
    }
    return unforeseen;
  }

  /** What may be waited for: from the ledger, since others may run containers there too. */
  private List<Container> endingOn(String machineId) {
    return cluster.machine(machineId).stream()
        .flatMap(status -> status.containers().stream())
        .filter(
            each -> each.state() == ContainerState.RUNNING || each.state() == ContainerState.PAUSED)
        .filter(each -> !stays(tasks.find(each.name())))
        .toList();
  }

  /** A service may never end, and a hold behind one would idle the machine for good. */
  private boolean stays(@Nullable Task task) {
    return task != null
        && (task.job == job
            || (task.isRunning()
                && task.run().endsBy() == TimerQueue.NEVER
                && queues.leafOf(task.job).safeFromPreemption()
                && !queues.leafOf(job).safeFromPreemption()));
  }
}
