package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Request;
import dev.stowage.core.Subscription;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.List;
import java.util.Optional;

/** Follows a cluster, asks it questions and searches in a what-if, with no copy of its ledger. */
public final class FollowCluster {
  private FollowCluster() {}

  public static void main(String[] args) {
    Machine machine = Machine.builder("m1", Resources.ofUnits(4, 4096)).label("rack", "r1").build();
    Cluster cluster =
        Cluster.builder()
            .machines(List.of(machine, machine.named("m2")))
            .maxStoppedRecords(1000)
            .build();
    cluster.placeOn(Request.of("small", Resources.ofUnits(1, 512)), "m1").orThrow();
    cluster.placeOn(Request.of("large", Resources.ofUnits(3, 512)), "m1").orThrow();
    Request job = Request.of("job", Resources.ofUnits(3, 512));

    Subscription subscription =
        cluster.subscribe(
            snapshot -> System.out.println(snapshot.containers().size() + " containers"),
            changes -> System.out.println(changes.size() + " changed"));

    List<String> rack =
        cluster.machines(Selector.is("rack", "r1")).stream().map(MachineStatus::id).toList();
    Container held =
        cluster.place(job, Placement.by("binpack").among(rack).held()).orThrow().container();
    System.out.println(held.state() + " on " + held.machineId()); // HELD on m2

    subscription.close();
    cluster.release("job").orThrow();

    Reason reason = cluster.verdict(job, "m1").reasons().get(0);
    System.out.println(reason.code().equals(ReasonCodes.INSUFFICIENT_CPU)); // true

    Optional<Plan> eviction =
        cluster.whatIf(
            whatIf -> {
              WhatIf.Savepoint start = whatIf.savepoint();
              for (String victim : List.of("small", "large")) {
                whatIf.stop(victim);
                if (whatIf.placeOn(job, "m1").isAccepted()) {
                  return Optional.of(whatIf.pinned());
                }
                whatIf.rollBackTo(start);
              }
              return Optional.empty();
            });
    System.out.println(
        cluster.commit(eviction.orElseThrow()).orThrow().containers().get(0).name()); // large
  }
}
