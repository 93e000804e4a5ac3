package dev.stowage.scheduler.internal;

import dev.stowage.core.Outcome;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Delay scheduling: widens where a waiting job may go, from its machines to their racks to
 * anywhere.
 */
final class Locality {
  private final Fleet fleet;
  private final WaitingRoom waiting;
  private final Deadlines<Job> forMachine;
  private final Deadlines<Job> forRack;

  /**
   * Tasks that keep off a machine that failed to start them. Not for ever: it may be the only one.
   */
  private final Deadlines<Task> avoiding;

  Locality(Time time, Options options, Fleet fleet, WaitingRoom waiting) {
    this.fleet = fleet;
    this.waiting = waiting;
    forMachine = new Deadlines<>(time, options.machineWait());
    forRack = new Deadlines<>(time, options.rackWait());
    avoiding = new Deadlines<>(time, options.startTimeout());
  }

  /** Called before a job enters the waiting room. */
  void begin(Job job) {
    List<String> preferred = job.first().work.preferredMachines();
    boolean delays =
        job.gang == null
            && !preferred.isEmpty()
            && preferred.stream().anyMatch(id -> fleet.find(id) != null);
    job.reach = delays ? Job.Reach.MACHINE : Job.Reach.ANYWHERE;
    if (delays) {
      forMachine.set(job);
    }
  }

  /** Called before the task's job enters the waiting room. */
  void avoid(Task task, String machineId) {
    Selector elsewhere = Selector.is(MachineView.ID_KEY, machineId).negate();
    task.job.setRequest(task, task.booked.toBuilder().require(elsewhere).build());
    avoiding.set(task);
  }

  /** Called once a job has left the waiting room. */
  void end(Job job) {
    if (job.reach != Job.Reach.ANYWHERE) {
      forMachine.clear(job);
      forRack.clear(job);
    }
    for (Task task : job.tasks) {
      if (!task.request.equals(task.booked)) {
        stopAvoiding(task);
      }
    }
  }

  private void stopAvoiding(Task task) {
    avoiding.clear(task);
    task.job.setRequest(task, task.booked);
  }

  /** Widens one job whose wait is over, and says whether there was one. */
  boolean widenDue() {
    Job nearMachine = forMachine.firstDue();
    if (nearMachine != null) {
      forMachine.clear(nearMachine);
      forRack.set(nearMachine);
      waiting.change(nearMachine, () -> nearMachine.reach = Job.Reach.RACK);
      return true;
    }
    Job nearRack = forRack.firstDue();
    if (nearRack != null) {
      forRack.clear(nearRack);
      waiting.change(nearRack, () -> nearRack.reach = Job.Reach.ANYWHERE);
      return true;
    }
    Task task = avoiding.firstDue();
    if (task != null) {
      waiting.change(task.job, () -> stopAvoiding(task));
    }
    return task != null;
  }

  long nextDue() {
    return Math.min(avoiding.next(), Math.min(forMachine.next(), forRack.next()));
  }

  /** Places a task in the narrowest ring that has room, among those that its job may use. */
  Outcome place(WhatIf whatIf, Task task) {
    List<String> preferred = task.work.preferredMachines();
    if (!preferred.isEmpty()) {
      Outcome near = whatIf.placeAmong(task.request, task.policy, preferred);
      if (near.isAccepted() || task.job.reach == Job.Reach.MACHINE) {
        return near;
      }
      near = whatIf.placeAmong(task.request, task.policy, inRacksOf(preferred));
      if (near.isAccepted() || task.job.reach == Job.Reach.RACK) {
        return near;
      }
    }
    return whatIf.place(task.request, task.policy);
  }

  private List<String> inRacksOf(List<String> machineIds) {
    List<String> found = new ArrayList<>();
    for (String id : machineIds) {
      Node node = fleet.find(id);
      String rack = node == null ? null : fleet.rackOf(node);
      found.addAll(rack == null ? Set.of() : fleet.machinesIn(rack));
    }
    return found;
  }
}
