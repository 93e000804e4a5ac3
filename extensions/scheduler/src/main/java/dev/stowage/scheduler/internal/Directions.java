package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries out what a host has decided for itself, within the limits that hold for all work. */
final class Directions {
  private final Cluster cluster;
  private final Lifecycle lifecycle;
  private final Gate gate;

  Directions(Parts parts, Lifecycle lifecycle, Gate gate) {
    this.cluster = parts.cluster;
    this.lifecycle = lifecycle;
    this.gate = gate;
  }

  Optional<Rejection> start(Map<Work, String> machineIds) {
    List<Work> work = List.copyOf(machineIds.keySet());
    List<Work> fresh = work.stream().filter(each -> lifecycle.find(each.name()) == null).toList();
    Optional<Rejection> rejection = gate.submit(work);
    if (rejection.isPresent()) {
      return rejection;
    }
    Map<Task, String> seats = new LinkedHashMap<>();
    machineIds.forEach((each, id) -> seats.put(known(each), id));
    try {
      return startAll(seats);
    } finally {
      fresh.stream().map(this::known).filter(task -> task.run == null).forEach(lifecycle::forget);
    }
  }

  private Task known(Work work) {
    return requireNonNull(lifecycle.find(work.name()));
  }

  private Optional<Rejection> startAll(Map<Task, String> seats) {
    List<Job> jobs = seats.keySet().stream().map(task -> task.job).distinct().toList();
    Map<Account, Resources> added = new HashMap<>();
    Plan.Builder plan = Plan.builder();
    for (Job job : jobs) {
      try {
        if (job.state == Job.State.RUNNING) {
          throw new Rejected(ReasonCodes.NAME_IN_USE, "it runs already");
        }
        if (job.state == Job.State.GATHERING || !seats.keySet().containsAll(job.tasks)) {
          throw new Rejected("gang-mismatch", "not all of its members were given");
        }
        for (Account account : job.accounts) {
          checkCeiling(account, job, added.merge(account, job.amounts, Resources::plus));
        }
      } catch (Rejected rejected) {
        return Optional.of(rejected.of(job.name()));
      }
      if (job.reservation != null) {
        job.reservation.releaseIn(plan);
      }
    }
    seats.forEach((task, id) -> plan.placeAmong(task.request, task.policy, List.of(id)));
    Outcome outcome = cluster.commit(plan.build());
    if (outcome instanceof Refusal refusal) {
      return Optional.of(noRoom(refusal).of(refusal.subject()));
    }
    Map<String, Container> placed = new HashMap<>();
    outcome.orThrow().containers().forEach(container -> placed.put(container.name(), container));
    jobs.forEach(job -> lifecycle.started(job, name -> requireNonNull(placed.get(name))));
    return Optional.empty();
  }

  Optional<Rejection> move(ContainerId id, String machineId) {
    try {
      Task task = running(id);
      if (task.job.gang != null) {
        throw new Rejected("gang-mismatch", "a member of a gang cannot move alone");
      }
      if (task.job.warned() || task.job.app.disruptionsAllowed() == 0) {
        throw new Rejected(
            "disruption-budget", "it is warned, or its application has no disruption to spare");
      }
      Request request = task.run().record.request();
      Accepted accepted =
          commit(
              expecting(task).stop(id.name()).placeAmong(request, task.policy, List.of(machineId)));
      lifecycle.moved(task, accepted.container());
      return Optional.empty();
    } catch (Rejected rejected) {
      return Optional.of(rejected.of(id.name()));
    }
  }

  Optional<Rejection> resize(ContainerId id, Resources resources) {
    try {
      Task task = running(id);
      Gate.checkSummable(resources, "it");
      Resources growth =
          Dimension.each(each -> Math.max(0, each.of(resources) - each.of(task.amounts)));
      for (Account account : task.job.accounts) {
        checkCeiling(account, task.job, growth);
      }
      for (QueueNode queue : task.job.queue.lineage) {
        Gate.checkSize(queue, resources);
      }
      commit(expecting(task).resize(id.name(), resources));
      return Optional.empty();
    } catch (Rejected rejected) {
      return Optional.of(rejected.of(id.name()));
    }
  }

  private Task running(ContainerId id) throws Rejected {
    Task task = lifecycle.find(id.name());
    if (task == null || task.run == null || task.run.placed.incarnation() != id.incarnation()) {
      throw new Rejected("not-running", "this run has ended");
    }
    return task;
  }

  private static Plan.Builder expecting(Task task) {
    return Plan.builder().expect(task.name(), task.run().record.incarnation());
  }

  private Accepted commit(Plan.Builder plan) throws Rejected {
    Outcome outcome = cluster.commit(plan.build());
    if (outcome instanceof Refusal refusal) {
      throw noRoom(refusal);
    }
    return outcome.orThrow();
  }

  private static Rejected noRoom(Refusal refusal) {
    return new Rejected("no-room", refusal.reasons().get(0).message());
  }

  private static void checkCeiling(Account account, Job job, Resources more) throws Rejected {
    if (!account.admits(job, more)) {
      throw account.queue == null
          ? new Rejected("masters-share", "it would take the masters over their share")
          : new Rejected(
              "ceiling", "it would take queue " + account.queue.path + " over its ceiling");
    }
  }
}
