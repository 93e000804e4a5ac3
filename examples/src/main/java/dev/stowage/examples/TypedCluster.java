package dev.stowage.examples;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.core.Trial;
import dev.stowage.core.Verdict;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.List;

/** Constraints, refusals, explanations and plans, on the typed API. */
public final class TypedCluster {
  private TypedCluster() {}

  public static void main(String[] args) {
    Cluster cluster =
        Cluster.of(
            List.of(
                Machine.builder("a1", Resources.ofUnits(8, 16_384)).label("zone", "a").build(),
                Machine.builder("b1", Resources.ofUnits(4, 16_384))
                    .label("zone", "b")
                    .gpus(2, "T4")
                    .build()));

    Request web =
        Request.builder("web-0", Resources.of(500, 256 * Resources.MB))
            .label("app", "web")
            .port(HostPort.tcp(80))
            .spread(Spread.over("zone", Selector.is("app", "web"), 1))
            .build();
    if (cluster.place(web, "binpack") instanceof Accepted placed) {
      System.out.println(placed.container().machineId()); // b1
    }

    Request train =
        Request.builder("train", Resources.ofUnits(4, 8192)).gpus(GpuRequest.whole(2)).build();
    if (cluster.place(train, "binpack") instanceof Refusal refusal) {
      Verdict nearest = cluster.explain(train, "binpack").nearestMiss().orElseThrow();
      System.out.println(refusal.kind()); // NOT_NOW
      System.out.println(nearest.reasons().get(0).message()); // needs 4 CPU, has 3.5
    }

    Plan swap = Plan.builder().stop("web-0").place(train, "binpack").place(web, "binpack").build();
    Trial trial = cluster.trial(swap);
    if (trial.outcome().isAccepted()) {
      // Does exactly what the trial saw, or is refused if another thread got in the way.
      Outcome outcome = cluster.commit(trial.pinned());
      System.out.println(outcome.orThrow().container().machineId()); // a1
    }

    List<Machine> machines = List.of(Machine.of("m1", Resources.ofUnits(1, 1024)));
    List<Outcome> where =
        Cluster.of(machines).preview(List.of(Request.of("job", Resources.ofUnits(1, 512))), "0");
    System.out.println(where.get(0).orThrow().container().machineId()); // m1
  }
}
