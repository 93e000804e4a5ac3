package dev.stowage.scheduler.internal.calendar;

import static java.util.stream.Collectors.toSet;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.GangDomains;
import dev.stowage.scheduler.internal.placement.GangPlanning;
import dev.stowage.scheduler.internal.placement.PlacementSimulation;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the machines that will have room for a job soonest. */
final class HoldPlanner {
  private record Emptiness(String machineId, double used) implements Comparable<Emptiness> {
    @Override
    public int compareTo(Emptiness that) {
      return used != that.used
          ? Double.compare(used, that.used)
          : machineId.compareTo(that.machineId);
    }
  }

  private static final class Ending {
    final List<Container> containers = new ArrayList<>();
    Resources amounts = Resources.NONE;
  }

  private final Cluster cluster;
  private final QueueTree queues;
  private final Tasks tasks;
  private final Job job;

  /**
   * @param unforeseen the machines for which nothing says when they will have room
   * @param expectedAt when the others will have room, by the declared limits
   */
  record Found(List<Assignment> assignments, Set<String> unforeseen, long expectedAt) {}

  private final long now;
  private final GangPlanning planning = new GangPlanning();

  // Of the domain that is being tried.
  private Set<String> unforeseen = new HashSet<>();
  private long expectedAt;

  long effort;

  HoldPlanner(Cluster cluster, QueueTree queues, Tasks tasks, Job job, long now) {
    this.cluster = cluster;
    this.queues = queues;
    this.tasks = tasks;
    this.job = job;
    this.now = now;
  }

  /** Null if no machines would do even when empty. */
  @Nullable Found plan() {
    List<MachineStatus> machines = cluster.snapshot().machines();
    return GangDomains.best(
        cluster,
        job,
        domain -> cluster.whatIf(whatIf -> planIn(domain, whatIf, machines)),
        Comparator.<Found>comparingInt(found -> found.unforeseen.size())
            .thenComparingLong(Found::expectedAt));
  }

  private Optional<Found> planIn(
      @Nullable Set<String> domain, WhatIf whatIf, List<MachineStatus> machines) {
    unforeseen = new HashSet<>();
    expectedAt = now;
    WhatIf.Savepoint start = whatIf.savepoint();
    PlacementSimulation simulation = new PlacementSimulation(cluster, whatIf, domain);
    for (List<Task> kind : job.kinds()) {
      simulation.begin(kind);
      if (job.tasks().size() > 1) {
        simulation.assignToFreeRoom();
      }
      assignByTimeLimits(simulation);
      if (!simulation.done()) {
        assignNearestToEmpty(simulation, kind.get(0).amounts(), machines);
      }
      if (!simulation.done()) {
        whatIf.rollBackTo(start);
        return planning.isWorthAsking(job, kind)
            ? planTogether(simulation, machines)
            : Optional.empty();
      }
    }
    return Optional.of(found(simulation.assignments()));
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
    expectedAt = now;
    return Optional.ofNullable(simulation.assignTogether(job, going))
        .map(
            assignments -> {
              unforeseen = assignments.stream().map(Assignment::machineId).collect(toSet());
              return found(assignments);
            });
  }

  private Found found(List<Assignment> assignments) {
    return new Found(
        assignments.stream()
            .map(
                each ->
                    unforeseen.contains(each.machineId())
                        ? new Assignment(each.task(), each.machineId(), List.of())
                        : each)
            .toList(),
        unforeseen,
        expectedAt);
  }

  private void assignByTimeLimits(PlacementSimulation simulation) {
    Map<String, Ending> endings = new HashMap<>();
    for (Iterator<Task> limited = tasks.byTimeLimit().iterator();
        !simulation.done() && limited.hasNext();
        effort++) {
      Task task = limited.next();
      if (simulation.isGone(task)) {
        continue;
      }
      String id = task.run().machineId();
      Ending ending = endings.computeIfAbsent(id, key -> new Ending());
      ending.containers.add(task.run().record());
      ending.amounts = ending.amounts.plus(task.amounts());
      if (simulation.mightFit(id, ending.amounts) && simulation.assign(id, ending.containers)) {
        endings.remove(id);
        expectedAt = Math.max(expectedAt, task.run().endsBy());
      }
    }
  }

  private void assignNearestToEmpty(
      PlacementSimulation simulation, Resources amounts, List<MachineStatus> machines) {
    List<Emptiness> candidates = new ArrayList<>(machines.size());
    for (MachineStatus machine : machines) {
      if (Dimension.fits(amounts, machine.capacity()) && simulation.isInDomain(machine.id())) {
        candidates.add(
            new Emptiness(
                machine.id(), Dimension.dominantShare(machine.reserved(), machine.capacity())));
      }
    }
    PriorityQueue<Emptiness> emptiestFirst = new PriorityQueue<>(candidates);
    while (!simulation.done() && !emptiestFirst.isEmpty()) {
      String id = emptiestFirst.remove().machineId;
      effort += tasks.on(id).size() + 1;
      if (simulation.suits(id) && simulation.assign(id, endingOn(id))) {
        unforeseen.add(id);
      }
    }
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
