package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workloads;
import java.time.InstantSource;
import java.util.List;

/** A service that is scaled on load and moved off a machine, with a runtime that only prints. */
public final class ManagedService implements ContainerRuntime {
  private final Workloads workloads;

  private ManagedService(Scheduler scheduler) {
    workloads = Workloads.builder(scheduler, this).build();
  }

  @Override
  public void start(Run run) {
    System.out.println("start " + run.id().name() + " on " + run.container().machineId());
    workloads.ready(run.id());
  }

  @Override
  public void stop(Run run) {
    System.out.println("stop " + run.id().name());
  }

  public static void main(String[] arguments) {
    Machine machine = Machine.of("m1", Resources.ofUnits(4, 8192));
    Cluster cluster = Cluster.of(List.of(machine, machine.named("m2")));
    Workloads workloads =
        new ManagedService(Scheduler.builder(cluster, InstantSource.system()).build()).workloads;

    Work web = Work.of(Request.of("web", Resources.ofUnits(1, 512)));
    workloads.apply(Service.builder(web).scaleOnLoad(1, 10, 50).build());
    workloads.reconcile(); // start web/1 on m1

    workloads.reportLoad("web", 80);
    workloads.reconcile(); // start web/2 on m1

    MovePlan plan = workloads.rebalancer().drain("m1");
    workloads.rebalancer().apply(plan);
    workloads.reconcile(); // start web/3 on m2, stop web/1, start web/4 on m2, stop web/2
  }
}
