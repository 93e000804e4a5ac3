package dev.stowage.scheduler.internal.calendar;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.placement.PlacementSimulation;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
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

  /** The machines for which nothing says when they will have room. */
  final Set<String> unforeseen = new HashSet<>();

  /** When the others will have room, by the declared limits. */
  long expectedAt;

  long effort;

  HoldPlanner(Cluster cluster, QueueTree queues, Tasks tasks, Job job, long now) {
    this.cluster = cluster;
    this.queues = queues;
    this.tasks = tasks;
    this.job = job;
    this.expectedAt = now;
  }

  /** Null if no machines would do even when empty. */
  @Nullable List<Assignment> plan() {
    List<MachineStatus> machines = cluster.snapshot().machines();
    return cluster
        .whatIf(whatIf -> plan(new PlacementSimulation(cluster, whatIf), machines))
        .orElse(null);
  }

  private Optional<List<Assignment>> plan(
      PlacementSimulation simulation, List<MachineStatus> machines) {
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
        return Optional.empty();
      }
    }
    return Optional.of(
        simulation.assignments().stream()
            .map(
                each ->
                    unforeseen.contains(each.machineId())
                        ? new Assignment(each.task(), each.machineId(), List.of())
                        : each)
            .toList());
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
      if (Dimension.fits(amounts, machine.capacity())) {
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
