package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.EVICTED;
import static dev.stowage.scheduler.Event.Kind.FINISHED;
import static dev.stowage.scheduler.Event.Kind.SPARED;
import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Event.Kind.TIMED_OUT;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.limited;
import static dev.stowage.scheduler.Host.queue;
import static dev.stowage.scheduler.Host.specs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.HostPort;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackfillTest {
  @Test
  void workThatRunsLongMayUseWhatTheFirstInLineWillNotNeed() {
    Host host = new Host(cpus("m", 10));
    host.submit(limited("running", 6, 100));
    host.submit(cpu("first", 8), cpu("three", 3), cpu("two", 2), cpu("one", 1));
    assertThat(Stream.of("first", "three", "two", "one").map(host::where))
        .containsExactly("next-in-line", "no-room", "m", "no-room");
    host.finishAt(100, "running");
    assertThat(host.when(STARTED, "first")).isEqualTo(100);
  }

  @Test
  void butNotAPortThatTheFirstInLineNeeds() {
    Host host = new Host(cpus("m", 10));
    Function<Work.Builder, Work.Builder> onPort =
        builder ->
            builder.build().toBuilder(
                builder.build().request().toBuilder().port(HostPort.parse("80")).build());
    host.submit(limited("running", 6, 100));
    host.submit(
        onPort.apply(cpu("first", 8)),
        onPort.apply(limited("long", 1, 101)),
        onPort.apply(limited("brief", 1, 100)));
    assertThat(Stream.of("long", "brief").map(host::where)).containsExactly("no-room", "m");
  }

  @Test
  void theEarliestThatFitsGoesFirstWhateverItsShape() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("running", 6, 100));
    host.submit(
        cpu("first", 8),
        limited("long", 2, 500),
        limited("second", 1, 90),
        limited("shortest", 2, 10),
        limited("third", 1, 100));
    assertThat(host.subjects(STARTED)).containsExactly("running", "second", "third");
  }

  @Test
  void anEndThatIsReportedLateLetsNothingMoreIn() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("running", 6, 100));
    host.submit(cpu("first", 8), limited("long", 2, 500));
    host.finishAt(160, "running");
    assertThat(host.subjects(STARTED)).containsExactly("running", "first");
  }

  @Test
  void behindWorkWithNoEndLongerLimitsAreLetInAsTheWaitGrows() {
    Host host = new Host(options -> options.preemption(false), cpus("m1", 4), cpus("m2", 4));
    host.submit(cpu("web", 1));
    host.submit(2, cpu("wide", 4).gang("g", 2));
    host.submit(limited("brief", 1, 600), limited("longer", 1, 1200), cpu("endless", 1));
    host.finishAt(600, "brief");
    host.finishAt(6000, "web");
    assertThat(host.when(STARTED, "longer")).isEqualTo(4800);
    host.finish("longer");
    assertThat(host.subjects(STARTED))
        .containsExactly("web", "brief", "longer", "wide-0", "wide-1");
  }

  @Test
  void aHoldThatHasStoodLongLendsItsRoomToWorkWithNoLimit() {
    Host host = new Host(cpus("m1", 4), cpus("m2", 4));
    host.submit(cpu("web", 1));
    host.submit(2, cpu("wide", 4).gang("g", 2));
    host.submit(cpu("guest", 4), cpu("safe", 1).preemptible(false));
    host.finishAt(100_000, "web");
    host.passTo(100_030);
    assertThat(host.subjects(STARTED)).containsExactly("web", "guest", "wide-0", "wide-1");
    assertThat(host.seconds(STARTED)).containsExactly(0.0, 600.0, 100_030.0, 100_030.0);
  }

  private static Host ownerAndGuest(UnaryOperator<Scheduler.Builder> options) {
    Host host =
        new Host(
            builder ->
                options.apply(
                    builder.queues(
                        specs(List.of(queue("own").guarantee(cpuQuota(4)), queue("guest"))))),
            cpus("m", 4));
    host.submit(limited("o1", 2, 9000).queue("own"));
    host.submit(cpu("o2", 4).queue("own"));
    host.passTo(20);
    host.submit(cpu("g1", 2).queue("guest"));
    return host;
  }

  @Test
  void aBorrowerUsesHeldRoomAndIsEvictedInTime() {
    Host host = ownerAndGuest(options -> options);
    host.finishAt(9000, "o1");
    assertThat(List.of(host.when(STARTED, "g1"), host.when(WARNED, "g1"), host.when(STARTED, "o2")))
        .containsExactly(20.0, 8970.0, 9000.0);
  }

  @Test
  void nothingIsLentThatCouldNotBeTakenBackInTime() {
    assertThat(ownerAndGuest(options -> options.preemption(false)).where("g1"))
        .isEqualTo("no-room");
    assertThat(ownerAndGuest(options -> options.confirmEvictions(true)).where("g1"))
        .isEqualTo("no-room");
  }

  private static Host liar(UnaryOperator<Scheduler.Builder> options, boolean preemptible) {
    Host host = new Host(options, cpus("m", 8));
    host.submit(limited("first", 6, 600));
    host.submit(limited("big", 8, 100), limited("liar", 2, 300).preemptible(preemptible));
    host.finishAt(600, "first");
    host.passTo(650);
    return host;
  }

  @Test
  void workThatPassedOnAFalseLimitIsEvictedOnlyOnceItWouldDelay() {
    Host host = liar(options -> options, true);
    assertThat(List.of(host.when(WARNED, "liar"), host.when(STARTED, "big")))
        .containsExactly(570.0, 600.0);
    assertThat(liar(options -> options, false).where("big")).isEqualTo("next-in-line");
    assertThat(liar(options -> options.preemption(false), true).where("big"))
        .isEqualTo("next-in-line");
  }

  @Test
  void itIsSparedIfTheJobThatItPassedGoes() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("first", 6, 600));
    host.submit(limited("big", 8, 100), limited("liar", 2, 300));
    host.passTo(580);
    host.scheduler.cancel("big");
    host.passTo(10_000);
    assertThat(host.subjects(SPARED)).containsExactly("liar");
    assertThat(host.subjects(EVICTED)).isEmpty();
  }

  @Test
  void workThatOverrunsAndPassedNobodyIsLeftAlone() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("slow", 6, 100));
    host.submit(cpu("big", 8), cpu("small", 1).preemptible(false));
    host.passTo(10_000);
    assertThat(host.subjects(WARNED)).isEmpty();
  }

  @Test
  void enforcedLimitsStopAnyWork() {
    Host host = liar(options -> options.enforceLimits(true), false);
    assertThat(host.when(TIMED_OUT, "liar")).isEqualTo(300);
    assertThat(host.scheduler.status("liar")).isEmpty();
    assertThat(host.subjects(FINISHED)).containsExactly("first");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCeilingIsHeldAsAMachineIs(boolean ofAParent) {
    QueueSpec.Builder lab = queue("lab").ceiling(cpuQuota(8));
    Host host =
        new Host(
            List.of(
                ofAParent ? lab.child(queue("a").build()).child(queue("b").build()) : lab,
                queue("other")),
            cpus("m", 64));
    String small = ofAParent ? "a" : "lab";
    host.submit(limited("running", 4, 100).queue(small));
    host.submit(limited("big", 7, 50).queue(ofAParent ? "b" : "lab"));
    host.passTo(10);
    host.submit(
        limited("late", 2, 91).queue(small),
        limited("inTime", 2, 90).queue(small),
        cpu("beside", 1).queue(small),
        cpu("elsewhere", 56).queue("other"));
    assertThat(Stream.of("big", "late", "inTime", "beside", "elsewhere").map(host::where))
        .containsExactly("ceiling", "ceiling", "m", "m", "m");
    host.finishAt(100, "running", "inTime");
    assertThat(host.when(STARTED, "big")).isEqualTo(100);
  }

  @Test
  void aHigherPriorityPassesACeilingHold() {
    Host host =
        new Host(
            options ->
                options.preemption(false).queues(specs(List.of(queue("lab").ceiling(cpuQuota(8))))),
            cpus("m", 64));
    host.submit(cpu("running", 4));
    host.submit(cpu("big", 8), cpu("small", 2), cpu("never", 9));
    host.submit(cpu("urgent", 2).priority(1));
    assertThat(Stream.of("small", "urgent").map(host::where)).containsExactly("ceiling", "m");
  }

  @Test
  void theShortestGoesFirstUntilALongerOneIsOld() {
    Host host = new Host(List.of(queue("q").order(QueueSpec.Order.SHORTEST_FIRST)), cpus("m", 1));
    host.submit(cpu("running", 1));
    host.submit(cpu("none", 1), limited("long", 1, 100), limited("short", 1, 50));
    host.finishAt(10, "running");
    host.passTo(2999);
    host.submit(limited("shorter", 1, 20));
    assertThat(
            Stream.of("shorter", "long", "none")
                .map(name -> host.status(name).waiting().orElseThrow().position()))
        .containsExactly(1, 2, 3);
    host.finishAt(3000, "short");
    assertThat(host.subjects(STARTED)).containsExactly("running", "short", "long");
  }
}
