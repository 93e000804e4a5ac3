package dev.stowage.benchmarks;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workloads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Machines of 64 CPUs in racks of 50, each with 50 replicas and just under half full, so that every
 * one could go. Each service is bunched in a rack or two, against its preferred spread.
 */
final class ServiceFleet implements ContainerRuntime, Provisioner {
  static final int REPLICAS = 50;

  final Workloads workloads;
  final Scheduler scheduler;
  final List<Notice> notices = new ArrayList<>();
  long millis;
  int orders;

  ServiceFleet(int size) {
    List<MachineType> types =
        IntStream.range(0, 12)
            .mapToObj(
                i ->
                    MachineType.of(
                        Machine.of(
                            "t" + i,
                            Resources.ofUnits(64 >> (i / 3), (64L >> (i / 3)) * (2048 << (i % 3)))),
                        (64 >> (i / 3)) * (0.04 + 0.01 * (i % 3) + 0.001 * i)))
            .toList();
    List<Machine> machines =
        IntStream.range(0, size)
            .mapToObj(
                i ->
                    types.get(1).machine(Fleet.id(i)).toBuilder()
                        .label("rack", "r" + i / 50)
                        .label("zone", "z" + i / 500)
                        .build())
            .toList();
    scheduler =
        Scheduler.builder(Cluster.of(machines), () -> Instant.ofEpochMilli(millis))
            .policy("most-free-cpu")
            .build();
    workloads =
        Workloads.builder(scheduler, this).autoscaler(types, this).listener(notices::add).build();
    for (int i = 0; i < size; i++) {
      workloads.apply(service(i, REPLICAS));
    }
    workloads.reconcile();
  }

  static Service service(int number, int replicas) {
    String name = "s" + number;
    Request request =
        Request.builder(name, Resources.of(600, 1024 * Resources.MB))
            .label("app", name)
            .spread(Spread.over("rack", Selector.is("app", name), 1).preferred())
            .build();
    return Service.builder(Work.of(request)).replicas(replicas).build();
  }

  @Override
  public void start(Run run) {
    workloads.ready(run.id());
  }

  @Override
  public void stop(Run run) {}

  @Override
  public Optional<String> order(MachineType type) {
    return Optional.of("new" + ++orders);
  }

  @Override
  public void release(String machineId) {}
}
