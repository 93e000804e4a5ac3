package dev.stowage.offers;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Accepted;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lets a policy choose among offers, in a what-if. */
final class TaskPlanner {
  private final WhatIf whatIf;
  private final Map<String, Resources> room;
  private final Map<Work, String> chosen = new LinkedHashMap<>();

  private TaskPlanner(WhatIf whatIf, Map<String, Resources> room) {
    this.whatIf = whatIf;
    this.room = room;
  }

  static Map<String, Resources> roomByMachine(List<Offer> offers) {
    Map<String, Resources> room = new LinkedHashMap<>();
    offers.stream()
        .distinct()
        .forEach(offer -> room.merge(offer.machine().id(), offer.resources(), Resources::plus));
    return room;
  }

  static Map<Work, String> plan(
      Scheduler scheduler,
      FrameworkState framework,
      List<Offer> offers,
      List<Work> tasks,
      String policy) {
    QueueShares shares = scheduler.control().shares();
    Map<Work, Request> requests =
        Maps.toMap(tasks, task -> scheduler.control().requestOf(framework.asTask(task)));
    ListMultimap<Object, Work> jobs =
        Multimaps.index(
            requests.keySet(), task -> task.gang().<Object>map(name -> name).orElse(task));
    return scheduler
        .cluster()
        .whatIf(
            whatIf -> {
              offers.forEach(offer -> whatIf.release(offer.hold.name()));
              TaskPlanner planner = new TaskPlanner(whatIf, roomByMachine(offers));
              for (List<Work> job : Multimaps.asMap(jobs).values()) {
                if (job.size() == job.get(0).gangSize()
                    && shares.admits(framework.queue, Amounts.sum(job), job.size())
                    && domainsOf(job, offers).stream()
                        .anyMatch(machines -> planner.place(job, requests, policy, machines))) {
                  shares.add(framework.queue, Amounts.sum(job), job.size());
                }
              }
              return Collections.unmodifiableMap(planner.chosen);
            });
  }

  /** The sets of machines within one of which a job must lie. */
  private static Collection<Set<String>> domainsOf(List<Work> job, List<Offer> offers) {
    String label = job.get(0).gangWithin().orElse(null);
    SetMultimap<String, String> domains = LinkedHashMultimap.create();
    for (Offer offer : offers) {
      Machine machine = offer.machine();
      String domain =
          label == null
              ? ""
              : label.equals(MachineView.ID_KEY) ? machine.id() : machine.labels().get(label);
      if (domain != null) {
        domains.put(domain, machine.id());
      }
    }
    return Multimaps.asMap(domains).values();
  }

  /** All of a job or none, the largest member first. */
  private boolean place(
      List<Work> job, Map<Work, Request> requests, String policy, Set<String> machines) {
    WhatIf.Savepoint before = whatIf.savepoint();
    Map<Work, String> placed = new LinkedHashMap<>();
    Map<String, Resources> left = new HashMap<>();
    Resources all = Amounts.sum(job);
    for (Work task :
        job.stream()
            .sorted(
                comparingDouble(each -> -Amounts.dominantShare(each.request().resources(), all)))
            .toList()) {
      Request request = requireNonNull(requests.get(task));
      Function<String, Resources> roomOn =
          id -> left.getOrDefault(id, requireNonNull(room.get(id)));
      List<String> roomy =
          machines.stream()
              .filter(id -> Amounts.fit(request.resources(), roomOn.apply(id)))
              .toList();
      String id =
          Stream.of(roomy.stream().filter(task.preferredMachines()::contains).toList(), roomy)
              .filter(among -> !among.isEmpty())
              .map(among -> whatIf.placeAmong(request, task.policy().orElse(policy), among))
              .filter(Accepted.class::isInstance)
              .map(accepted -> ((Accepted) accepted).container().machineId())
              .findFirst()
              .orElse(null);
      if (id == null) {
        whatIf.rollBackTo(before);
        return false;
      }
      left.put(id, roomOn.apply(id).minus(request.resources()));
      placed.put(task, id);
    }
    room.putAll(left);
    chosen.putAll(placed);
    return true;
  }
}
