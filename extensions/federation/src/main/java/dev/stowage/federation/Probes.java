package dev.stowage.federation;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Selector;
import java.util.List;

/** Says how many jobs of other cells could start here. */
final class Probes {
  private final WhatIf whatIf;
  private final String policy;
  private int placed;

  private Probes(WhatIf whatIf, String policy) {
    this.whatIf = whatIf;
    this.policy = policy;
  }

  static List<Integer> answer(Scheduler scheduler, List<CellOrders.Probe> probes) {
    if (probes.isEmpty()) {
      return List.of();
    }
    Cluster cluster = scheduler.cluster();
    String policy = scheduler.control().policy();
    List<Machine> machines =
        probes.stream().anyMatch(probe -> probe.work().get(0).gangWithin().isPresent())
            ? cluster.machines(Selector.ALL).stream().map(MachineStatus::machine).toList()
            : List.of();
    return cluster.whatIf(
        whatIf -> {
          Probes trial = new Probes(whatIf, policy);
          return probes.stream().map(probe -> trial.count(probe, machines)).toList();
        });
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
      Request request =
          domain.equals(Selector.ALL)
              ? work.request()
              : work.request().toBuilder().require(domain).build();
      plan.place(
          request.named(LocalCell.PREFIX + "probe-" + placed++), work.policy().orElse(policy));
    }
    try {
      return whatIf.commit(plan.build()).isAccepted();
    } catch (PolicyException | IllegalArgumentException policyIsBrokenOrUnknownHere) {
      return false;
    }
  }
}
