package dev.stowage.scheduler.internal.placement;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Assigns a job's tasks to machines in a what-if, by pretending that containers have gone. */
public final class PlacementSimulation {
  private final Cluster cluster;
  private final WhatIf whatIf;
  private final List<Assignment> assignments = new ArrayList<>();
  private final Set<String> gone = new HashSet<>();
  private final Deque<Task> unassigned = new ArrayDeque<>();
  private final Map<String, Boolean> suits = new HashMap<>();

  private final @Nullable Set<String> domain;

  /**
   * @param domain the machines that it may use; null for all
   */
  public PlacementSimulation(Cluster cluster, WhatIf whatIf, @Nullable Set<String> domain) {
    this.cluster = cluster;
    this.whatIf = whatIf;
    this.domain = domain;
  }

  public boolean isInDomain(String machineId) {
    return domain == null || domain.contains(machineId);
  }

  /**
   * Stops some containers, and has the planner assign all of a job's tasks at once. Null if it
   * finds no way.
   */
  public @Nullable List<Assignment> assignTogether(Job job, Collection<Container> going) {
    going.forEach(container -> whatIf.stop(container.name()));
    return GangPlanning.place(cluster, whatIf, job, domain);
  }

  public List<Assignment> assignments() {
    return assignments;
  }

  /** Turns to some tasks with one need. */
  public void begin(List<Task> kind) {
    unassigned.addAll(kind);
    suits.clear();
  }

  /** Whether those are all assigned. */
  public boolean done() {
    return unassigned.isEmpty();
  }

  public void exclude(String machineId) {
    suits.put(machineId, false);
  }

  /** Assigns as many as fit without anything more going. */
  public void assignToFreeRoom() {
    while (!done() && place(unassigned.element()) instanceof Accepted accepted) {
      assigned(accepted.container());
    }
  }

  private Outcome place(Task task) {
    return domain == null
        ? whatIf.place(task.request(), task.policy)
        : whatIf.placeAmong(task.request(), task.policy, domain);
  }

  /** Whether the next task's amounts would fit if this much more were freed. */
  public boolean mightFit(String machineId, Resources freed) {
    Resources amounts = unassigned.element().amounts();
    Resources free = cluster.free(machineId).orElse(null);
    return free != null
        && fits(amounts.milliCpu(), freed.milliCpu(), free.milliCpu())
        && fits(amounts.memoryBytes(), freed.memoryBytes(), free.memoryBytes())
        && fits(amounts.milliGpu(), freed.milliGpu(), free.milliGpu())
        && suits(machineId);
  }

  /** What is freed may have gone already, so that its sum with what is free could overflow. */
  private static boolean fits(long asked, long freed, long free) {
    return asked == 0 || asked - freed <= free;
  }

  /** Whether the next task could go there if it were empty. */
  public boolean suits(String machineId) {
    return isInDomain(machineId)
        && suits.computeIfAbsent(
            machineId, id -> suitsWhenEmpty(cluster, unassigned.element(), id));
  }

  public static boolean suitsWhenEmpty(Cluster cluster, Task task, String machineId) {
    return cluster.verdict(task.request(), machineId).reasons().stream()
        .noneMatch(reason -> reason.lasting() || reason.code().equals(ReasonCodes.CORDONED));
  }

  /** Stops some containers if the next task then fits a machine, and assigns all that then fit. */
  public boolean assign(String machineId, List<Container> going) {
    Task task = unassigned.element();
    Plan.Builder plan = Plan.builder();
    going.stream().map(Container::name).filter(name -> !gone.contains(name)).forEach(plan::stop);
    if (!(whatIf.commit(plan.placeAmong(task.request(), task.policy, List.of(machineId)).build())
        instanceof Accepted accepted)) {
      return false;
    }
    going.forEach(container -> gone.add(container.name()));
    assigned(accepted.container());
    assignToFreeRoom();
    return true;
  }

  private void assigned(Container container) {
    assignments.add(
        new Assignment(unassigned.remove(), container.machineId(), container.devices()));
  }
}
