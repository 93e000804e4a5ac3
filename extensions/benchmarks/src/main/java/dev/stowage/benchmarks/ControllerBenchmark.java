package dev.stowage.benchmarks;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The time of one small change, on clusters of two sizes with 50 containers a machine. */
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class ControllerBenchmark extends Defaults {
  @Param({"500", "5000"})
  int machines;

  private ServiceFleet fleet = new ServiceFleet(0);
  private int turn;

  @Setup
  public void fill() {
    fleet = new ServiceFleet(machines);
    Work pallet = Work.of(Request.of("app", Resources.ofUnits(1, 1024)));
    fleet.workloads.apply(
        AdaptiveApplication.builder(
                pallet, pallet.request(), Duration.ofSeconds(1), Duration.ofSeconds(10))
            .build());
    fleet.workloads.reconcile();
  }

  /** A service gains a replica, and loses it again. */
  @Benchmark
  public void replica() {
    int number = turn++ % machines;
    for (int replicas : new int[] {ServiceFleet.REPLICAS + 1, ServiceFleet.REPLICAS}) {
      fleet.workloads.apply(ServiceFleet.service(number, replicas));
      fleet.workloads.reconcile();
    }
  }

  /** An adaptive application outgrows its pallet's machine, and shrinks again. */
  @Benchmark
  public void pallet() {
    for (int load : new int[] {400, 100}) {
      fleet.workloads.reportLoad("app", load);
      fleet.workloads.reconcile();
    }
    fleet.notices.clear();
  }
}
