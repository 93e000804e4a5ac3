package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.reports.SimulationPage;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Finds the machines for some work, and writes a page of how it runs on them. The manual quotes it.
 */
public final class BuyAndReport {
  private BuyAndReport() {}

  public static void main(String[] args) throws IOException {
    List<Work> work = Work.of(Request.of("web", Resources.ofUnits(3, 1024))).copies(5);
    List<MachineType> types =
        List.of(
            MachineType.of(Machine.of("small", Resources.ofUnits(4, 8192)), 0.2),
            MachineType.of(Machine.of("large", Resources.ofUnits(12, 16384)), 0.5));
    Purchase purchase = Purchase.make(Cluster.of(List.of()), work, types);
    System.out.println(purchase.machines().values()); // [large, small]

    List<Machine> machines =
        purchase.machines().entrySet().stream()
            .map(each -> each.getValue().machine(each.getKey()))
            .toList();
    List<TimedWork> timed =
        work.stream().map(each -> TimedWork.of(each, Duration.ZERO, Duration.ofHours(1))).toList();
    SimulationPage page = new SimulationPage();
    page.run("bought", Simulation.of(Cluster.of(machines), timed));
    try (Writer out = Files.newBufferedWriter(Path.of(args[0] + ".html"))) {
      page.write(out, List.of("five web servers"));
    }
  }
}
