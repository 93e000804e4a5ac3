package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.EVICTED;
import static dev.stowage.scheduler.Event.Kind.MADE_FIRM;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.at;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static dev.stowage.scheduler.Host.specs;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RevocableWorkTest {
  private static final Machine M = Machine.of("m", Resources.ofUnits(10, 100));

  private static Host host(QueueSpec.Builder... queues) {
    return host(List.of(M), queues);
  }

  private static Host host(List<Machine> machines, QueueSpec.Builder... queues) {
    return new Host(
        builder -> queues.length == 0 ? builder : builder.queues(specs(List.of(queues))),
        Cluster.builder().machines(machines).warmUp(Duration.ZERO).lendingMargin(0).build());
  }

  private static Work.Builder firm(String name, int cpus) {
    return Work.builder(Request.of(name, Resources.ofUnits(cpus, 10L * cpus)));
  }

  private static Work.Builder revocable(String name, int cpus) {
    return Work.builder(
        Request.builder(name, Resources.ofUnits(cpus, 10L * cpus)).revocable(true).build());
  }

  private static void measure(Host host, String name, int cpus, int megabytes) {
    host.cluster.report(
        Measurements.builder("m", Instant.ofEpochMilli(host.millis()))
            .container(name, Resources.ofUnits(cpus, megabytes))
            .build());
    host.passTo(host.millis() / 1000.0);
  }

  /** All of the machine is reserved, and a fifth is used. */
  private static Host mostlyIdle(String queue, QueueSpec.Builder... queues) {
    Host host = host(queues);
    host.submit(firm("web", 10).queue(queue));
    measure(host, "web", 2, 20);
    return host;
  }

  @Test
  void itStartsOnceAMachineHasReportedIdleRoom() {
    Host host = host();
    host.submit(firm("web", 10), revocable("batch", 8));
    assertThat(host.where("batch")).isEqualTo("no-idle-room");
    assertThat(host.scheduler.control().demand()).isEmpty();
    assertThat(host.scheduler.calendar()).isEmpty();

    measure(host, "web", 2, 20);

    assertThat(host.where("batch")).isEqualTo("m");
    assertThat(host.figures("default").use()).isEqualTo(Resources.ofUnits(10, 100));
    assertThat(host.figures("default").revocable().use()).isEqualTo(Resources.ofUnits(8, 80));
    assertThat(host.scheduler.nextWake()).isEmpty();
  }

  @Test
  void itHasNoExpectedStartEvenWhereFirmWorkHasOne() {
    Host host = host();
    host.submit(firm("web", 10).timeLimit(Duration.ofSeconds(100)));
    host.submit(firm("next", 8), revocable("batch", 8));

    WorkStatus.Wait wait = host.status("batch").waiting().orElseThrow();
    assertThat(wait.expectedStartCode()).isEqualTo("revocable");
    assertThat(wait.expectedStart()).isEmpty();
    assertThat(host.status("next").waiting().orElseThrow().expectedStart()).contains(Host.at(100));
  }

  @Test
  void aShortageOfMemoryRevokesTheNewestAtOnceAndItsWorkIsCountedAsLost() {
    Host host = mostlyIdle("default");
    host.submit(4, revocable("batch", 2).maxAttempts(1));
    host.passTo(100);

    measure(host, "web", 2, 30);

    assertThat(host.subjects(EVICTED)).containsExactly("batch-3");
    assertThat(host.events.get(host.events.size() - 1).detail())
        .isEqualTo("revoked: m is short of memory");
    assertThat(host.where("batch-3")).isEqualTo("no-idle-room");
    assertThat(host.status("batch-3").attempts()).isZero();
    assertThat(host.cluster.container("batch-3")).isEmpty();
    RevocableFigures lent = host.figures("default").revocable();
    assertThat(List.of(lent.resourceSeconds("cpu"), lent.lostSeconds("cpu")))
        .containsExactly(800_000.0, 200_000.0);
    assertThat(List.of(lent.starts(), lent.revocations(), host.figures("default").evictions()))
        .containsExactly(4L, 1L, 0L);
  }

  @Test
  void aShortageOfCpuIsBorneForAMinute() {
    Host host = mostlyIdle("default");
    host.submit(4, revocable("batch", 2));
    host.passTo(100);

    measure(host, "web", 5, 20);
    host.passTo(1000);

    assertThat(host.subjects(EVICTED)).containsExactlyInAnyOrder("batch-2", "batch-3");
    assertThat(host.seconds(EVICTED)).containsOnly(160.0);
  }

  @Test
  void theHostHearsWhatToStopBeforeWhatToStartInItsRoom() {
    Host host = host();
    host.submit(firm("web", 5));
    measure(host, "web", 1, 10);
    host.submit(revocable("a", 3).gang("g", 2), revocable("b", 3).gang("g", 2));
    host.events.clear();

    host.submit(firm("db", 5));

    assertThat(host.events)
        .extracting(event -> event.kind() + " " + event.subject())
        .containsExactly("EVICTED a", "EVICTED b", "STARTED db");
    assertThat(host.cluster.machine("m").orElseThrow().revocable()).isEmpty();
  }

  @Test
  void theAnswerToTheHeartbeatThatShowsAShortageStopsTheContainer() {
    Host host = mostlyIdle("default");
    host.submit(revocable("batch", 8));
    ContainerId web = host.id("web");
    ContainerId batch = host.id("batch");

    Orders orders =
        host.scheduler.heartbeat(
            Heartbeat.of(M, 1, List.of(web, batch), List.of())
                .withMeasuredUse(Map.of(web, Resources.ofUnits(2, 50))));

    assertThat(orders.stops()).containsExactly(batch);
  }

  @Test
  void lentRoomIsSharedByWeightWhateverTheGuaranteesAndTheFirmUse() {
    Host host = host(queue("a").weight(3), queue("b").guarantee(Quota.percent(100)));
    host.submit(firm("web", 10).queue("b"));
    host.submit(20, revocable("a", 1).queue("a"));
    host.submit(20, revocable("b", 1).queue("b"));

    measure(host, "web", 2, 20);

    assertThat(host.figures("a").revocable().running()).isEqualTo(6);
    assertThat(host.figures("b").revocable().running()).isEqualTo(2);
  }

  @Test
  void aCeilingCountsBothTiersAndTheRevocableGivesWay() {
    Host host = host(queue("a").ceiling(cpuQuota(4)), queue("b"));
    host.submit(firm("web", 5).queue("b"));
    measure(host, "web", 0, 0);
    host.submit(6, revocable("batch", 1).queue("a"));
    assertThat(host.where("batch-4")).isEqualTo("ceiling");

    host.submit(firm("db", 3).queue("a"));
    assertThat(host.where("db")).isEqualTo("m");
    assertThat(host.subjects(EVICTED)).containsExactly("batch-3", "batch-2", "batch-1");

    host.finish("db");
    assertThat(host.figures("a").revocable().running()).isEqualTo(4);
  }

  @Test
  void aCeilingRevokesNoMoreThanItMustAndSaysSoBeforeTheFirmStart() {
    Host host =
        host(List.of(Machine.of("m", Resources.ofUnits(20, 200))), queue("a").ceiling(cpuQuota(8)));
    host.cluster.report(Measurements.builder("m", Instant.EPOCH).use(Resources.NONE).build());
    host.submit(revocable("large", 5));
    host.submit(3, revocable("small", 1));
    host.events.clear();

    host.submit(firm("db", 5));

    assertThat(host.events)
        .extracting(event -> event.kind() + " " + event.subject())
        .containsExactly("EVICTED large", "STARTED db");
  }

  @Test
  void loneContainersGoBeforeAGangThatWouldLoseMore() {
    Host host = mostlyIdle("default");
    host.submit(2, revocable("lone", 1));
    host.submit(3, revocable("member", 2).gang("g", 3));

    measure(host, "web", 2, 40);

    assertThat(host.subjects(EVICTED)).containsExactlyInAnyOrder("lone-0", "lone-1");
  }

  @Test
  void aFullBacklogOfRevocableWorkTurnsNoFirmWorkAway() {
    Host host = host(queue("a").maxWaiting(2));
    host.submit(2, revocable("batch", 1));

    assertThat(host.rejection(revocable("more", 1))).isEqualTo("queue-full");
    host.submit(firm("web", 1));
    assertThat(host.where("web")).isEqualTo("m");
  }

  @Test
  void itBecomesFirmInPlaceAsFarAsItsQueueIsOwedTheRoom() {
    Host host = mostlyIdle("b", queue("a").guarantee(cpuQuota(4)), queue("b"));
    host.submit(4, revocable("batch", 2).queue("a"));
    ContainerId id = host.id("batch-0");
    assertThat(host.subjects(MADE_FIRM)).isEmpty();

    host.finish("web");

    assertThat(host.subjects(MADE_FIRM)).containsExactly("batch-0", "batch-1");
    assertThat(host.id("batch-0")).isEqualTo(id);
    assertThat(host.status("batch-0").container().orElseThrow().request().revocable()).isFalse();
    assertThat(host.cluster.free("m")).contains(Resources.ofUnits(6, 60));
    assertThat(host.figures("a").use()).isEqualTo(Resources.ofUnits(4, 40));

    host.finish("batch-0");
    assertThat(host.subjects(MADE_FIRM)).endsWith("batch-2");
    assertThat(host.figures("a").revocable().running()).isOne();
  }

  @Test
  void firmWorkThatWaitsIsOwedTheGuaranteeFirst() {
    Host host = mostlyIdle("b", queue("a").guarantee(cpuQuota(8)), queue("b").preemptible(false));
    host.submit(revocable("batch", 2).queue("a"), firm("db", 8).queue("a"));

    host.finish("web");

    assertThat(host.where("db")).isEqualTo("m");
    assertThat(host.subjects(MADE_FIRM)).isEmpty();
  }

  @Test
  void workThatWasMadeFirmWaitsAsRevocableIfItIsEvicted() {
    Host host = mostlyIdle("a", queue("a").guarantee(cpuQuota(10)));
    host.submit(revocable("batch", 2));
    host.finish("web");

    host.submit(firm("db", 10).priority(1));
    host.passTo(100);

    assertThat(host.subjects(WARNED)).containsExactly("batch");
    assertThat(host.where("batch")).isEqualTo("no-idle-room");
    assertThat(List.of(host.figures("a").waiting(), host.figures("a").revocable().waiting()))
        .containsExactly(0, 1);
  }

  @Test
  void termsThatPromiseARunAreRefused() {
    for (Work.Builder work :
        List.of(
            revocable("x", 1).preemptible(false),
            revocable("x", 1).timeLimit(ofSeconds(1)).deadline(at(9)),
            revocable("x", 1).window("w"))) {
      assertThatIllegalArgumentException()
          .isThrownBy(work::build)
          .withMessageStartingWith("x: revocable work");
    }
    assertThat(host().rejection(revocable("x", 1).gang("g", 2), firm("y", 1).gang("g", 2)))
        .isEqualTo("gang-mismatch");
  }
}
