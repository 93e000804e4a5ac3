package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Toleration;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AutoscalerTest {
  private static final int DAY = 86_400;
  private static final MachineType SMALL =
      MachineType.of(machine("small", 2), 0.3).withBootTime(ofSeconds(30));
  private static final MachineType LARGE =
      MachineType.of(machine("large", 10), 1).withBootTime(ofSeconds(60));

  private static Host host(MachineType... types) {
    return new Host(options -> options.policy("most-free-cpu"), List.of(types));
  }

  @Test
  void ofThreeMachinesUnderHalfExactlyOneGoes() {
    Host host =
        new Host(
            options -> options.policy("spread"),
            List.of(LARGE),
            LARGE.machine("a"),
            LARGE.machine("b"),
            LARGE.machine("c"));
    host.apply(Service.builder(work("web", 4)).replicas(3).build());
    host.beforeStop = run -> assertThat(host.ready).hasSize(4);
    host.pass(539);
    assertThat(host.calls).hasSize(3);

    host.pass(DAY);

    assertThat(host.noticed(Notice.Kind.RELEASED)).hasSize(1);
    assertThat(host.noticed(Notice.Kind.ORDERED)).isEmpty();
    assertThat(host.workloads.nextWake()).isEmpty();
  }

  @Test
  void aMachineThatIsBootingIsNotOrderedTwiceAndItsSpareRoomCounts() {
    Host host = host(LARGE);
    host.submit(List.of(work("a", 6)));
    host.pass(30);
    host.submit(List.of(work("b", 4)));
    IntStream.range(0, 60).forEach(second -> host.pass(1));

    assertThat(host.fleet()).containsExactly("large");
    assertThat(host.waiting()).isZero();
  }

  @Test
  void thePackingThatWasPaidForIsUsedWhateverThePolicy() {
    Host host = host(LARGE);
    host.submit(List.of(work("a", 4), work("b", 4), work("c", 2), work("d", 5), work("e", 5)));
    host.pass(DAY);

    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(2);
    assertThat(host.waiting()).isZero();
  }

  @Test
  void constraintsChooseTheTypesAndTheCount() {
    MachineType gpu =
        MachineType.of(
            machine("gpu", 4).toBuilder()
                .gpus(2, "T4")
                .taint(new Taint("gpu", "", Taint.Effect.NO_SCHEDULE))
                .build(),
            0.1);
    Host host = host(SMALL, LARGE, gpu);
    host.submit(Work.of(request("port", 1).port(HostPort.parse("80")).build()).copies(3));
    host.submit(
        Work.of(request("train", 0).gpus(GpuRequest.share(600)).tolerate(Toleration.ALL).build())
            .copies(3));
    host.submit(List.of(work("vast", 11)));
    host.pass(DAY);

    assertThat(host.fleet()).containsExactly("gpu", "gpu", "small", "small", "small");
    assertThat(host.waiting()).isEqualTo(1);
    assertThat(host.workloads.nextWake()).isEmpty();
  }

  @Test
  void aSpreadIsBoughtItsZones() {
    Host host =
        host(
            Stream.of("a", "b", "c")
                .map(zone -> MachineType.of(machine(zone, 4, "zone=" + zone), zone.charAt(0)))
                .toArray(MachineType[]::new));
    Spread spread = Spread.over("zone", Selector.has("web"), 1).withMinDomains(3);
    host.apply(
        Service.builder(Work.of(request("web", 1).label("web", "").spread(spread).build()))
            .replicas(9)
            .build());
    host.pass(DAY);

    assertThat(host.fleet()).containsExactly("a", "b", "c");
    assertThat(host.status("web").settled()).isTrue();
  }

  @Test
  void nothingIsOrderedBeyondALimitACeilingOrForPartOfAGang() {
    List<QueueSpec> queues =
        List.of(
            QueueSpec.builder("default").build(),
            QueueSpec.builder("capped").ceiling(Quota.of(Resources.ofUnits(4, 0))).build());
    Host host = new Host(options -> options.queues(queues), List.of(SMALL, LARGE.withMax(2)));
    host.submit(Work.builder(request("c", 1).build()).queue("capped").build().copies(50));
    host.submit(Work.builder(request("g", 8).build()).gang("g", 3).build().copies(3));
    host.pass(DAY);
    assertThat(host.fleet()).containsExactly("small", "small");

    host.submit(Work.builder(request("h", 8).build()).gang("h", 2).build().copies(2));
    host.pass(DAY);
    assertThat(host.scheduler.status("h-0").orElseThrow().container()).isPresent();
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSize(4);
  }

  @Test
  void aTypeThatIsOutOfStockOrDoesNotBootGivesWayToAnother() {
    Host host = host(SMALL, LARGE);
    host.boots = false;
    host.submit(List.of(work("a", 1)));
    host.pass(900);
    host.boots = true;
    host.pass(100);
    assertThat(host.fleet()).containsExactly("large");

    host.inStock = type -> type != LARGE;
    host.submit(work("b", 1).copies(19));
    host.pass(60);
    assertThat(host.waiting()).isEqualTo(10);
    host.pass(300);
    assertThat(host.waiting()).isZero();
  }

  @Test
  void itShrinksToASmallerMachineAndThenToNone() {
    Host host = host(SMALL, LARGE);
    host.apply(Service.builder(work("web", 1)).replicas(9).build());
    host.apply(Service.builder(work("web", 1)).replicas(2).build());
    host.pass(DAY);
    assertThat(host.machinesOf("web")).containsExactly("small-2", "small-2");
    assertThat(host.fleet()).containsExactly("small");

    host.workloads.delete("web");
    host.pass(599);
    assertThat(host.fleet()).hasSize(1);
    host.pass(1);
    assertThat(host.fleet()).isEmpty();
  }

  @Test
  void workInProgressAndMachinesWithoutATypeStay() {
    Host host =
        new Host(
            options -> options.policy("spread"),
            List.of(LARGE),
            LARGE.machine("a"),
            LARGE.machine("b"),
            machine("own", 10));
    host.apply(BatchJob.builder("job").tasks(List.of(work("task", 1))).build());
    host.submit(List.of(Work.builder(request("timed", 1).build()).timeLimit(ofSeconds(9)).build()));
    host.pass(DAY);

    assertThat(host.notices).isEmpty();
  }

  @Test
  void workLeavesDearRoomAndIsNotMovedIntoIt() {
    MachineType dear = MachineType.of(machine("dear", 10), 20);
    Host host =
        new Host(
            options -> options.policy("spread"),
            List.of(LARGE, dear),
            LARGE.machine("a"),
            dear.machine("b"));
    host.submit(List.of(work("a", 3), work("b", 6)));
    host.pass(DAY);

    assertThat(host.noticed(Notice.Kind.MOVED)).containsExactly("b: from b to a, by a restart");
  }

  @Test
  void machinesThatAreSmallerThanTheirTypeAreNotOrderedWithoutEnd() {
    Host host = host(SMALL);
    host.asDelivered = machine -> machine.toBuilder().resources(Resources.of(1900, 0)).build();
    host.submit(List.of(work("a", 2)));
    host.pass(DAY);

    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSizeBetween(2, 12);
    assertThat(host.noticed(Notice.Kind.PROVISIONING_FAILED).get(0))
        .contains("is not as its type says");
  }

  @Test
  void movesThatKeepFailingAreTriedEverMoreRarelyAndUndoNoDrain() {
    Host host = new Host(options -> options, List.of(SMALL, LARGE), LARGE.machine("a"));
    host.apply(Service.builder(work("web", 1)).build());
    host.becomesReady = run -> false;
    host.pass(DAY);
    assertThat(host.noticed(Notice.Kind.ORDERED)).hasSizeBetween(2, 8);

    while (host.workloads.rebalancer().pendingMoves() == 0) {
      host.pass(60);
    }
    host.workloads.rebalancer().apply(host.workloads.rebalancer().drain("a"));
    host.pass(DAY);
    assertThat(host.cluster.machine("a").orElseThrow().cordoned()).isTrue();
  }
}
