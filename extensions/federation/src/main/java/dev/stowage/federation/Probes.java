package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says how many jobs of other cells could start here. */
final class Probes {
  private final WhatIf whatIf;
  private final Map<Work, Request> requests;
  private final String policy;
  private int placed;

  private Probes(WhatIf whatIf, Map<Work, Request> requests, String policy) {
    this.whatIf = whatIf;
    this.requests = requests;
    this.policy = policy;
  }

  static List<Integer> answer(Scheduler scheduler, List<CellOrders.Probe> probes) {
    if (probes.isEmpty()) {
      return List.of();
    }
    Cluster cluster = scheduler.cluster();
    List<Machine> machines =
        probes.stream().anyMatch(probe -> probe.work().get(0).gangWithin().isPresent())
            ? cluster.machines(Selector.ALL).stream().map(MachineStatus::machine).toList()
            : List.of();
    Control control = scheduler.control();
    // A scheduler cannot be asked from within a what-if.
    Map<Work, Request> requests = new HashMap<>();
    probes.forEach(
        probe -> probe.work().forEach(work -> requests.put(work, requestOf(work, control))));
    String policy = control.policy();
    return cluster.whatIf(
        whatIf -> {
          Probes trial = new Probes(whatIf, requests, policy);
          return probes.stream().map(probe -> trial.count(probe, machines)).toList();
        });
  }

  /** With what its queue adds, though its application may not be known here yet. */
  private static Request requestOf(Work work, Control control) {
    try {
      return control.requestOf(
          Work.builder(work.request())
              .queue(work.queue().orElseThrow())
              .preemptible(work.preemptible())
              .build());
    } catch (IllegalArgumentException queueIsUnknownHere) {
      return work.request().toBuilder().require(Selector.NONE).build();
    }
  }

  private int count(CellOrders.Probe probe, List<Machine> machines) {
    List<Selector> domains = Fleet.domainsOf(machines, probe.work().get(0).gangWithin());
    int count = 0;
    while (count < probe.most()
        && domains.stream().anyMatch(domain -> place(probe.work(), domain))) {
      count++;
    }
    return count;
  }

  private boolean place(List<Work> job, Selector domain) {
    Plan.Builder plan = Plan.builder();
    for (Work work : job) {
      Request request = requireNonNull(requests.get(work));
      Request within =
          domain.equals(Selector.ALL) ? request : request.toBuilder().require(domain).build();
      plan.place(
          within.named(LocalCell.PREFIX + "probe-" + placed++), work.policy().orElse(policy));
    }
    try {
      return whatIf.commit(plan.build()).isAccepted();
    } catch (PolicyException | IllegalArgumentException policyIsBrokenOrUnknownHere) {
      return false;
    }
  }
}
