package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Measurements;
import dev.stowage.core.Request;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Reports what machines use, and places by it. */
public final class MeasuredCluster {
  private MeasuredCluster() {}

  public static void main(String[] args) {
    Instant now = Instant.parse("2026-01-01T12:00:00Z");
    Cluster cluster =
        Cluster.of(
            List.of(
                Machine.of("m1", Resources.ofUnits(8, 8192)),
                Machine.of("m2", Resources.ofUnits(8, 8192))));
    cluster.report(
        Measurements.builder("m1", now)
            .use(Resources.ofUnits(7, 2048))
            .metric("temperature", 71)
            .build());

    Request web = Request.of("web", Resources.ofUnits(1, 512));
    System.out.println(cluster.explain(web, "least-loaded").chosen().orElseThrow()); // m2

    cluster.setTime(now.plus(Duration.ofMinutes(5)));
    System.out.println(cluster.explain(web, "least-loaded").chosen().orElseThrow()); // m1

    List<Machine> machines =
        cluster.snapshot().machines().stream().map(MachineStatus::machine).toList();
    List<PackingResult> results =
        Comparison.of(machines, List.of(web, web.named("api")))
            .figure(
                "empty machines",
                snapshot ->
                    (double)
                        snapshot.machines().stream()
                            .filter(each -> each.containerCount() == 0)
                            .count())
            .run(List.of("binpack"));
    System.out.println(results.get(0).ownFigures().get("empty machines")); // 1.0 ± 0.0
  }
}
