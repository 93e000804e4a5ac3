package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the autoscaler buys, merges and leaves alone. */
class FleetPlanningTest {
  private static final int DAY = 86_400;

  private static MachineType type(String name, int cpus, double price, String... labels) {
    return MachineType.of(machine(name, cpus, labels), price).withBootTime(ofSeconds(60));
  }

  private static Host host(MachineType... types) {
    return new Host(options -> options.spotMachines(true), List.of(types));
  }

  private static Service.Builder spread(int replicas) {
    return Service.builder(
            Work.of(
                request("api", 1)
                    .label("app", "api")
                    .spread(Spread.over("zone", Selector.is("app", "api"), 1))
                    .build()))
        .replicas(replicas);
  }

  private static Host threeZones() {
    return new Host(
        machine("a", 32, "zone=a"), machine("b", 32, "zone=b"), machine("c", 32, "zone=c"));
  }

  @Test
  void severalSmallMachinesGiveWayToOneCheaperOne() {
    Host host = host(type("lean", 4, 0.4), type("roomy", 8, 0.52));
    for (int i = 0; i < 6; i++) {
      host.apply(Service.builder(work("s" + i, 3)).build());
      host.pass(240);
    }
    host.pass(DAY);
    assertThat(host.fleet()).containsExactly("roomy", "roomy", "roomy");
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(9);
    assertThat(host.ready).hasSize(6);
  }

  @Test
  void theFleetFollowsAPriceThatLastsAndNoOther() {
    Host host = host(type("a", 4, 1), type("b", 4, 1.05));
    host.apply(Service.builder(work("web", 4)).replicas(3).build());
    for (int flips = 0; flips < 50; flips++) {
      host.workloads.reportPrice("a", flips % 2 == 0 ? 2 : 1);
      host.pass(300);
    }
    host.workloads.reportPrice("a", 1.1);
    host.pass(DAY);
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(3);

    host.workloads.reportPrice("a", 2);
    assertThat(host.cluster.snapshot().machines())
        .allMatch(each -> each.machine().pricePerHour().orElseThrow() == 2);
    host.pass(DAY);
    assertThat(host.fleet()).containsExactly("b", "b", "b");
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(6);
  }

  @Test
  void aReplacementThatCannotWorkIsNotOrderedOverAndOver() {
    Host tainted = host(type("a", 4, 1), type("b", 4, 1.05));
    tainted.asDelivered =
        machine ->
            machine.id().startsWith("a")
                ? machine
                : machine.toBuilder().taint(new Taint("t", "", Taint.Effect.NO_SCHEDULE)).build();
    Host atCeiling =
        new Host(
            options ->
                options.queues(
                    List.of(
                        QueueSpec.builder("q")
                            .ceiling(Quota.of(Resources.ofUnits(12, 0)))
                            .build())),
            List.of(type("a", 4, 1), type("b", 4, 1.05)));
    for (Host host : List.of(tainted, atCeiling)) {
      host.apply(Service.builder(work("web", 4)).replicas(3).build());
      host.workloads.reportPrice("a", 2);
      host.pass(DAY);
      assertThat(host.fleet()).containsExactly("a", "a", "a");
    }
    assertThat(tainted.noticed(Notice.Kind.ORDERED)).hasSizeLessThan(30);
    assertThat(atCeiling.noticed(Notice.Kind.ORDERED)).hasSize(3);
  }

  @Test
  void aDrainThatANewMachineDoesNotHelpGivesItBack() {
    Host host = new Host(options -> options, List.of(type("std", 8, 1)), machine("old", 8));
    host.apply(
        Service.builder(
                Work.of(
                    request("web", 2)
                        .label("app", "web")
                        .affinity(Affinity.with(Selector.has("app"), MachineView.ID_KEY))
                        .build()))
            .replicas(3)
            .build());
    host.workloads.rebalancer().apply(host.workloads.rebalancer().drain("old"));
    host.pass(DAY);
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(1);
    assertThat(host.fleet()).isEmpty();
  }

  @Test
  void aSpotTypeIsBoughtOnlyForWorkThatCanBeEvicted() {
    MachineType spot = type("spot", 4, 0.3).withSpot(true);
    Host host = host(type("steady", 4, 1), spot);
    host.submit(
        List.of(
            work("batch", 4),
            Work.builder(request("database", 4).build()).preemptible(false).build()));
    host.pass(DAY);
    assertThat(host.cluster.container("batch").orElseThrow().machineId()).startsWith("spot");
    assertThat(host.cluster.container("database").orElseThrow().machineId()).startsWith("steady");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Host(options -> options, List.of(spot)))
        .withMessageContaining("spotMachines");
  }

  @Test
  void aPercentageCeilingIsLiftedToOneJobAndKeptThere() {
    Host host =
        new Host(
            options ->
                options.queues(
                    List.of(QueueSpec.builder("lab").ceiling(Quota.percent(25)).build())),
            List.of(type("std", 8, 1)),
            machine("m", 8));
    host.submit(work("job", 8).copies(5));
    host.submit(List.of(work("too-large", 9)));
    for (int i = 0; i < 5; i++) {
      host.pass(3600);
      assertThat(
              host.scheduler.finish(
                  ContainerId.of(
                      host.scheduler.status("job-" + i).orElseThrow().container().orElseThrow())))
          .isTrue();
    }
    host.pass(3600);
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(3);
    assertThat(host.fleet()).isEmpty();
  }

  @Test
  void aGangIsBoughtForInOneDomainAndASoleTenantApart() {
    Host host =
        new Host(
            options ->
                options.queues(
                    List.of(
                        QueueSpec.builder("default").build(),
                        QueueSpec.builder("bank").soleTenant(true).build())),
            List.of(type("a", 8, 1, "zone=a").withMax(1), type("b", 8, 2, "zone=b")));
    host.submit(
        Work.builder(request("g", 6).build()).gang("g", 2).gangWithin("zone").build().copies(2));
    host.submit(List.of(Work.builder(request("vault", 1).build()).queue("bank").build()));
    host.pass(120);
    assertThat(host.fleet()).containsExactlyInAnyOrder("a", "b", "b");
    assertThat(host.cluster.snapshot().machines()).allMatch(each -> each.containerCount() == 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workIsNotRestartedOnceItsLikeHasBeenSeenToEnd(boolean seen) {
    Host host = host(type("std", 8, 1));
    host.submit(
        Stream.concat(work("short", 6).copies(2).stream(), work("long", 2).copies(2).stream())
            .toList());
    host.pass(3000);
    for (String name : List.of("short-0", "short-1")) {
      assertThat(
              seen
                  ? host.scheduler.finish(
                      ContainerId.of(host.cluster.container(name).orElseThrow()))
                  : host.scheduler.cancel(name))
          .isTrue();
    }
    host.pass(3000);
    assertThat(host.fleet()).hasSize(seen ? 2 : 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void norIsItIfThatIsSeenWhileItsNewMachineBoots(boolean seen) {
    Host host = host(type("a", 4, 1), type("b", 4, 1.05));
    host.submit(List.of(work("long", 3), work("short", 1)));
    host.pass(3000);
    host.workloads.reportPrice("a", 2);
    for (int seconds = 0;
        seconds < 3000 && host.noticed(Notice.Kind.ORDERED).size() < 2;
        seconds += 10) {
      host.pass(10);
    }
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(2);
    if (seen) {
      assertThat(
              host.scheduler.finish(ContainerId.of(host.cluster.container("short").orElseThrow())))
          .isTrue();
    }
    host.pass(3000);
    assertThat(host.fleet()).containsExactly(seen ? "a" : "b");
  }

  @Test
  void aBookedMachineIsKeptAndWorkThatItShutsOutGetsAnother() {
    Host host = host(type("std", 8, 1));
    host.submit(List.of(work("first", 8)));
    host.pass(100);
    host.scheduler.cancel("first");
    assertThat(
            host.scheduler.reserve(
                Window.of(
                    request("w", 8).build(),
                    1,
                    "default",
                    Instant.EPOCH,
                    Instant.EPOCH.plusSeconds(DAY))))
        .isEmpty();
    host.pass(3000);
    assertThat(host.fleet()).hasSize(1);
    host.submit(List.of(work("other", 8)));
    host.pass(100);
    assertThat(host.cluster.container("other").orElseThrow().machineId()).isEqualTo("std-2");
  }

  @Test
  void aDrainThatFindsNoRoomGetsAMachine() {
    Host host = new Host(options -> options, List.of(type("std", 8, 1)), machine("old", 8));
    host.apply(Service.builder(work("web", 2)).replicas(3).build());
    host.beforeStop = run -> assertThat(host.ready).hasSize(4);
    Rebalancer rebalancer = host.workloads.rebalancer();
    rebalancer.apply(rebalancer.drain("old"));
    host.pass(DAY);
    assertThat(host.machinesOf("web")).containsExactly("std-1", "std-1", "std-1");
    assertThat(host.fleet()).hasSize(1);
  }

  @Test
  void theLastMachineOfAZoneCanBeDrainedAndCountsAgainOnceOpened() {
    Host host = threeZones();
    host.apply(spread(6).build());
    Rebalancer rebalancer = host.workloads.rebalancer();
    rebalancer.apply(rebalancer.drain("c"));
    host.pass(600);
    assertThat(host.machinesOf("api")).containsExactlyInAnyOrder("a", "a", "a", "b", "b", "b");
    host.cluster.uncordon("c");
    host.apply(spread(9).build());
    assertThat(host.machinesOf("api")).filteredOn("c"::equals).hasSize(3);
    assertThat(host.cluster.machine("c").orElseThrow().labels()).containsOnlyKeys("zone");
  }

  @Test
  void scalingInKeepsTheSpread() {
    Host host = threeZones();
    host.cluster.dropMachine("c");
    host.apply(spread(6).build());
    host.cluster.addMachine(machine("c", 32, "zone=c"));
    host.apply(spread(9).build());
    host.apply(spread(3).build());
    assertThat(host.machinesOf("api")).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aGroupToleratesWhatAllOfItsMembersDo() {
    Request group =
        Group.of(
            "g",
            List.of(
                request("a", 1).tolerate(Toleration.of("pool")).build(),
                request("b", 1).tolerate(Toleration.of("pool").withValue("gpu")).build(),
                request("c", 1)
                    .tolerate(Toleration.ALL.withEffect(Taint.Effect.NO_SCHEDULE))
                    .build()));
    assertThat(group.tolerations())
        .containsExactly(
            Toleration.of("pool").withValue("gpu").withEffect(Taint.Effect.NO_SCHEDULE));
  }

  @Test
  void aDrainMovesContainersThatTolerateCordonsOffTheMachine() {
    Host host = new Host(machine("old", 8));
    host.apply(
        Service.builder(Work.of(request("web", 2).tolerateCordon().build())).replicas(3).build());
    host.cluster.addMachine(machine("other", 8));
    Rebalancer rebalancer = host.workloads.rebalancer();
    rebalancer.apply(rebalancer.drain("old"));
    host.pass(600);
    assertThat(host.machinesOf("web")).containsExactly("other", "other", "other");
    assertThat(host.ready).hasSize(3);
  }
}
