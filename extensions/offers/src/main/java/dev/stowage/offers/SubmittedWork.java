package dev.stowage.offers;

import static java.util.stream.Collectors.toSet;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The scheduler's waiting work, as a rival of the frameworks. */
final class SubmittedWork {
  private final Scheduler scheduler;
  private final Cluster cluster;
  private final Control control;

  /**
   * Jobs for which offers were rescinded. If one still waits, something else keeps it, such as its
   * gang's domain.
   */
  private final Set<String> tried = new HashSet<>();

  /** The jobs that only lacked room when the bids were last taken. */
  private final List<List<Work>> lackingRoom = new ArrayList<>();

  SubmittedWork(Scheduler scheduler) {
    this.scheduler = scheduler;
    cluster = scheduler.cluster();
    control = scheduler.control();
  }

  private String queueOf(List<Work> job) {
    return control.requestOf(job.get(0)).terms().orElseThrow().queue();
  }

  /**
   * What each queue would start now. One whose work cannot start must not win a turn for others.
   */
  Map<String, Resources> bids(QueueShares shares) {
    Map<String, Resources> bids = new LinkedHashMap<>();
    lackingRoom.clear();
    for (List<Work> job : control.firstOfEachShape()) {
      String queue = queueOf(job);
      Resources amounts = Amounts.sum(job);
      if (!bids.containsKey(queue) && shares.admits(queue, amounts, job.size())) {
        if (machinesFor(job, List.of()).isEmpty()) {
          lackingRoom.add(job);
        } else {
          bids.put(queue, amounts);
        }
      }
    }
    return bids;
  }

  /**
   * Has room held for a job that lacks it, if its bid comes first. The scheduler would not by
   * itself, as it does not see the frameworks pass it.
   */
  boolean holdForOneThatWins(Predicate<Map<String, Resources>> wins) {
    for (Iterator<List<Work>> jobs = lackingRoom.iterator(); jobs.hasNext(); ) {
      List<Work> job = jobs.next();
      if (wins.test(Map.of(queueOf(job), Amounts.sum(job)))) {
        jobs.remove();
        if (control.holdRoomFor(job.get(0).name())) {
          lackingRoom.clear();
          return true;
        }
      }
    }
    return false;
  }

  /** Where a job would go without some offers; empty if it would not fit. */
  private Set<String> machinesFor(List<Work> job, List<Offer> without) {
    Plan.Builder plan = Plan.builder();
    without.forEach(offer -> plan.release(offer.hold.name()));
    job.forEach(
        work ->
            plan.place(
                control.requestOf(work).named(work.name() + " on trial"),
                work.policy().orElse(control.policy())));
    try {
      return cluster.trial(plan.build()).outcome() instanceof Accepted accepted
          ? accepted.containers().stream()
              .filter(each -> each.state() == ContainerState.RUNNING)
              .map(Container::machineId)
              .collect(toSet())
          : Set.of();
    } catch (PolicyException theSchedulerWillTell) {
      return Set.of();
    }
  }

  /** The offers that keep some waiting job from its queue's guarantee. */
  List<Offer> offersInTheWay(QueueShares shares, Collection<Offer> offers) {
    for (List<Work> job : offers.isEmpty() ? List.<List<Work>>of() : control.firstOfEachShape()) {
      String queue = queueOf(job);
      Resources amounts = Amounts.sum(job);
      List<Offer> borrowed =
          offers.stream()
              .filter(offer -> shares.owed(queue, amounts, offer.owner.queue).equals(amounts))
              .toList();
      if (!borrowed.isEmpty()
          && shares.admits(queue, amounts, job.size())
          && !tried.contains(job.get(0).name())
          && machinesFor(job, List.of()).isEmpty()) {
        Set<String> needed = machinesFor(job, borrowed);
        if (!needed.isEmpty()) {
          tried.add(job.get(0).name());
          return borrowed.stream().filter(offer -> needed.contains(offer.machine().id())).toList();
        }
      }
    }
    return List.of();
  }

  /** Work has ended, or a machine has changed. */
  void tryAllAgain() {
    tried.clear();
  }

  void startOne() {
    scheduler.schedule(1);
  }

  /** Those on which room is booked for a deadline or a window. An offer's hold has no known end. */
  Set<String> bookedMachines() {
    return scheduler.calendar().stream()
        .filter(entry -> entry.kind() != CalendarEntry.Kind.HOLD)
        .flatMap(entry -> entry.machineIds().stream())
        .collect(toSet());
  }
}
