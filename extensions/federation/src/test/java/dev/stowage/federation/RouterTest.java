package dev.stowage.federation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  private static final Duration MOMENT = ofSeconds(3);

  private Network network = new Network(null, CellRule.load());

  private static List<Work> inQueue(String queue, String name, int copies) {
    return Work.builder(Request.of(name, Resources.ofUnits(1, 0)))
        .queue(queue)
        .build()
        .copies(copies);
  }

  private static List<Work> ofApplication(String id, String name, int copies) {
    return Work.builder(Request.of(name, Resources.ofUnits(1, 0)))
        .application(id)
        .build()
        .copies(copies);
  }

  private void finishAll(Network.Site site) {
    site.running().forEach(each -> site.scheduler().finish(ContainerId.of(each)));
  }

  private long runningOf(String prefix) {
    return network.running().keySet().stream().filter(name -> name.startsWith(prefix)).count();
  }

  private CellStatus.State stateOf(int cell) {
    return network.router.cells().get(cell).state();
  }

  @ParameterizedTest
  @CsvSource({"load, 60, 340, 0", "weight, 100, 300, 0", "hash, 100, 300, 25"})
  void eachRuleSplitsWorkAsItSays(String rule, int first, int second, int within) {
    network =
        new Network(
            null,
            Map.of("load", CellRule.load(), "weight", CellRule.weight(), "hash", CellRule.hash())
                .get(rule));
    network.add("a", 1, 900);
    network.join(network.add("b", 1, 1700), 3);
    network.join(network.add("c", 1, 1000), 0);
    network.submit(Network.work("w", 1).copies(400));
    network.pass(MOMENT);

    assertThat(network.counts().get(0)).isBetween(first - within, first + within);
    assertThat(network.counts().get(1)).isBetween(second - within, second + within);
    assertThat(network.counts().get(2)).isZero();
  }

  @Test
  void anApplicationKeepsItsHomeOverARestartAndAPreferredMachineChoosesIt() {
    network = new Network(null, CellRule.locality(CellRule.load()));
    network.add("a", 2, 8);
    network.add("b", 1, 8);
    network.submit(
        List.of(
            Work.builder(Request.of("first", Resources.ofUnits(1, 0)))
                .application("app")
                .preferMachines(List.of("b0"))
                .build()));
    network.pass(MOMENT);
    network.restartRouter();
    network.pass(MOMENT);
    network.submit(ofApplication("app", "more", 4));
    network.pass(MOMENT);

    assertThat(network.counts()).containsExactly(0, 5);
  }

  @Test
  void workGoesOnlyWhereItCouldFit() {
    network.add("a", 9, 4);
    network.add(
        "b",
        List.of(
            Machine.builder("big", Resources.ofUnits(16, 0))
                .gpus(1, "T4")
                .label("disk", "ssd")
                .build()));
    Resources one = Resources.ofUnits(1, 0);
    network.submit(
        List.of(
            Network.work("large", 8),
            Work.of(Request.builder("gpu", one).gpus(GpuRequest.whole(1)).build()),
            Work.of(Request.builder("ssd", one).require(Selector.has("disk")).build()),
            Network.work("huge", 32)));
    network.submit(
        Work.builder(Request.of("g", Resources.ofUnits(3, 0))).gang("g", 6).build().copies(6));
    network.pass(MOMENT);

    assertThat(network.counts()).containsExactly(6, 3);
    assertThat(network.router.cells()).extracting(CellStatus::jobsAssigned).containsExactly(1L, 3L);
    assertThat(network.router.status("huge").orElseThrow().waitCode()).isEqualTo("no-cell");
    network.add("c", 1, 32);
    assertThat(network.running()).containsEntry("huge", "c");
  }

  @Test
  void workThatWaitsMovesToACellThatHasRoom() {
    network.add("a", 1, 4);
    network.submit(ofApplication("app", "w", 9));
    network.pass(MOMENT);
    Network.Site late = network.add("b", 1, 3);
    assertThat(network.counts()).containsExactly(4, 3);

    finishAll(late);
    network.pass(MOMENT);
    assertThat(network.counts()).containsExactly(4, 2);
    assertThat(network.router.cells().get(1).movedIn()).isEqualTo(5);
    assertThat(network.news).filteredOn(each -> each.state() == WorkState.FINISHED).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCeilingHoldsOverAllCellsEvenWhileSomeAreUnheardOf(boolean byCount) {
    QueueSpec.Builder capped = QueueSpec.builder("q");
    network =
        new Network(
            null,
            CellRule.load(),
            (byCount ? capped.maxRunning(10) : capped.ceiling(Quota.of(Resources.ofUnits(10, 0))))
                .build());
    network.afterEachStep = () -> assertThat(network.running()).hasSizeLessThanOrEqualTo(10);
    Network.Site first = network.add("a", 1, 8);
    Network.Site second = network.add("b", 1, 8);
    network.submit(inQueue("q", "w", 30));
    network.pass(MOMENT);
    assertThat(network.counts()).containsExactly(5, 5);
    assertThat(network.router.status("w-29").orElseThrow().waitCode()).isEqualTo("ceiling");

    second.cutOff = true;
    network.restartRouter();
    network.pass(ofSeconds(20));
    second.cutOff = false;
    finishAll(first);
    network.pass(ofSeconds(10));
    assertThat(network.running()).hasSize(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 16})
  void aGuaranteeIsTakenBackOverAllCellsThoughItsWorkHasOneHome(int guaranteed) {
    network =
        new Network(
            null,
            CellRule.load(),
            QueueSpec.builder("owner")
                .guarantee(Quota.of(Resources.ofUnits(guaranteed, 0)))
                .build(),
            QueueSpec.builder("borrower").build());
    Stream.of("a", "b", "c").forEach(id -> network.add(id, 1, 10));
    network.submit(inQueue("borrower", "borrowed", 30));
    network.pass(MOMENT);
    network.submit(
        Work.builder(Request.of("own", Resources.ofUnits(1, 0)))
            .queue("owner")
            .application("app")
            .build()
            .copies(25));
    network.pass(ofMinutes(5));

    assertThat(runningOf("own")).isEqualTo(guaranteed);
    assertThat(runningOf("borrowed")).isEqualTo(30 - guaranteed);
  }

  @ParameterizedTest
  @CsvSource({"x, y", "p.x, p.y", "p.x, y"})
  void aJobLargerThanItsQueuesPartOfAnyCellStillGetsItsGuarantee(String borrower, String owner) {
    Quota half = Quota.percent(50);
    QueueSpec x = QueueSpec.builder("x").guarantee(half).build();
    QueueSpec y = QueueSpec.builder("y").guarantee(half).build();
    QueueSpec[] queues =
        owner.startsWith("p")
            ? new QueueSpec[] {
              QueueSpec.builder("p").guarantee(Quota.percent(100)).children(List.of(x, y)).build()
            }
            : new QueueSpec[] {
              borrower.startsWith("p")
                  ? QueueSpec.builder("p")
                      .guarantee(half)
                      .children(List.of(x.toBuilder().guarantee(Quota.percent(100)).build()))
                      .build()
                  : x,
              y
            };
    network = new Network(null, CellRule.load(), queues);
    Stream.of("a", "b", "c")
        .forEach(id -> network.add(id, List.of(Machine.of(id, Resources.ofUnits(4, 100)))));
    network.submit(
        Work.builder(Request.of("borrowed", Resources.ofUnits(1, 1)))
            .queue(borrower)
            .build()
            .copies(12));
    network.pass(ofMinutes(1));
    network.submit(
        List.of(Work.builder(Request.of("own", Resources.ofUnits(4, 1))).queue(owner).build()));
    network.pass(ofMinutes(5));

    assertThat(runningOf("own")).isOne();
    assertThat(runningOf("borrowed")).isEqualTo(8);
  }

  @Test
  void aDrainingCellKeepsOnlyWhatRuns() {
    network.add("a", 1, 2);
    network.submit(Network.work("w", 1).copies(6));
    network.pass(MOMENT);
    network.router.drain("a", true);
    network.restartRouter();
    network.pass(MOMENT);
    finishAll(network.sites.get("a"));
    network.pass(MOMENT);
    assertThat(network.counts()).containsExactly(0);

    network.add("b", 1, 8);
    assertThat(network.counts()).containsExactly(0, 4);
  }

  @Test
  void aCellThatIsCutOffStopsItsWorkBeforeThatStartsElsewhereAndThenReturns() {
    network.afterEachStep = network::running;
    Network.Site first = network.add("a", 1, 4);
    network.submit(ofApplication("app", "w", 2));
    network.pass(MOMENT);
    network.add("b", 1, 4);
    first.cutOff = true;
    network.pass(ofSeconds(50));
    assertThat(stateOf(0)).isEqualTo(CellStatus.State.SILENT);
    assertThat(network.counts()).containsExactly(2, 0);

    network.pass(ofSeconds(20));
    assertThat(stateOf(0)).isEqualTo(CellStatus.State.FAILED);
    network.submit(ofApplication("app", "w", 3));
    network.pass(MOMENT);
    assertThat(network.counts()).containsExactly(0, 3);

    first.cutOff = false;
    network.submit(Network.work("later", 4).copies(1));
    network.pass(ofSeconds(10));
    assertThat(network.running()).containsEntry("later-0", "a").hasSize(4);
  }

  @Test
  void ordersThatArriveAfterAFailoverStartNothing() {
    network.afterEachStep = network::running;
    Network.Site slow = network.add("a", 1, 4);
    network.delays = () -> List.of(ofSeconds(90));
    network.submit(List.of(Network.work("w", 1)));
    network.pass(Duration.ZERO);
    network.delays = () -> List.of(Duration.ZERO);
    slow.cutOff = true;
    network.add("b", 1, 4);
    network.pass(ofMillis(89_999));
    slow.cutOff = false;
    network.pass(ofMinutes(1));

    assertThat(network.running()).isEqualTo(Map.of("w", "b"));
  }

  @Test
  void aCellThatLostItsStoreIsGivenItsWorkAgain() {
    Network.Site site = network.add("a", 1, 4);
    network.submit(Network.work("w", 1).copies(2));
    network.pass(MOMENT);
    site.loseItsStore();
    network.pass(MOMENT);

    assertThat(network.counts()).containsExactly(2);
  }

  @Test
  void cancellingEndsWorkWhereverItIs() {
    network.add("a", 1, 1);
    network.submit(
        List.of(Network.work("runs", 1), Network.work("waits", 1), Network.work("held", 9)));
    network.pass(MOMENT);
    Stream.of("runs", "waits", "held").forEach(network.router::cancel);
    network.pass(MOMENT);

    assertThat(network.running()).isEmpty();
    assertThat(network.news).filteredOn(each -> each.state() == WorkState.CANCELLED).hasSize(3);
    assertThat(network.router.cancel("runs")).isFalse();
  }

  @Test
  void badWorkIsRejectedWithItsCause() {
    network =
        new Network(
            null,
            CellRule.load(),
            QueueSpec.builder("q").maxContainer(Resources.ofUnits(2, 0)).build());
    network.add("a", 1, 8);
    Request one = Request.of("x", Resources.ofUnits(1, 0));
    network.submit(
        List.of(
            Work.of(one),
            Network.work("large", 4),
            Work.builder(one.named("m")).gang("g", 2).build()));
    Function<Work.Builder, String> codeOf =
        work ->
            network
                .router
                .submit(List.of(Network.work("fine", 1), work.build()))
                .orElseThrow()
                .code();

    assertThat(codeOf.apply(Work.builder(one).priority(1))).isEqualTo("name-in-use");
    assertThat(codeOf.apply(Work.builder(one.named("y")).queue("nope"))).isEqualTo("unknown-queue");
    assertThat(codeOf.apply(Work.builder(one.named("y")).gang("g", 3))).isEqualTo("gang-mismatch");
    assertThat(codeOf.apply(Work.builder(one.named("y")).window("w"))).isEqualTo("unsupported");
    network.pass(MOMENT);
    assertThat(network.running()).containsOnlyKeys("x");
    assertThat(network.news)
        .filteredOn(each -> each.state() == WorkState.FAILED)
        .singleElement()
        .extracting(each -> each.rejection().orElseThrow().code())
        .isEqualTo("container-too-large");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> network.router.reconfigure(List.of(QueueSpec.builder("other").build())));
  }

  @Test
  void aShorterLeaseAfterARestartWaitsOutTheLongerOne() {
    network.afterEachStep = network::running;
    network.lease = ofMinutes(10);
    network.restartRouter();
    Network.Site first = network.add("a", 1, 4);
    network.submit(List.of(Network.work("w", 1)));
    network.pass(MOMENT);
    network.add("b", 1, 4);
    first.cutOff = true;
    network.lease = ofMinutes(1);
    network.restartRouter();
    network.pass(ofMinutes(9));
    assertThat(network.running()).containsEntry("w", "a");
    network.pass(ofMinutes(3));
    assertThat(network.running()).containsEntry("w", "b");
  }

  @Test
  void aRuleThatThrowsFailsOnlyThatWork() {
    network =
        new Network(null, (work, cells) -> cells.get(work.get(0).name().equals("bad") ? 9 : 0));
    network.add("a", 1, 4);
    network.submit(List.of(Network.work("bad", 1), Network.work("good", 1)));
    network.pass(MOMENT);
    assertThat(network.running()).containsOnlyKeys("good");
    assertThat(network.news)
        .flatMap(each -> each.rejection().stream().map(Rejection::code).toList())
        .containsExactly("rule-failed");
    assertThatIllegalStateException().isThrownBy(() -> network.router.remove("a"));
  }

  @Test
  void aQueueCanGoOnceItsApplicationsHaveNoWork() {
    Network.Site site = network.add("a", 1, 4);
    network.submit(ofApplication("app", "w", 1));
    network.pass(MOMENT);
    finishAll(site);
    network.pass(MOMENT);
    network.router.reconfigure(List.of(QueueSpec.builder("new").build()));
    network.submit(inQueue("new", "later", 1));
    network.pass(MOMENT);
    assertThat(network.running()).containsOnlyKeys("later-0");
  }

  @Test
  void theCapOnWaitingWorkIsTheRoutersSoThatAFailoverLosesNone() {
    network = new Network(null, CellRule.load(), QueueSpec.builder("q").maxWaiting(2).build());
    Network.Site first = network.add("a", 1, 4);
    for (String name : List.of("x", "y")) {
      network.submit(inQueue("q", name, 2));
      network.pass(MOMENT);
    }
    assertThat(network.router.submit(inQueue("q", "z", 3)).map(Rejection::code))
        .contains("queue-full");
    network.add("b", 1, 4);
    first.down = true;
    network.pass(ofMinutes(2));
    assertThat(network.running()).hasSize(4);
  }

  @Test
  void aLargeJobGetsItsTurnUnderItsParentsCeiling() {
    network =
        new Network(
            null,
            CellRule.load(),
            QueueSpec.builder("p")
                .ceiling(Quota.of(Resources.ofUnits(4, 0)))
                .child(QueueSpec.builder("small").build())
                .child(QueueSpec.builder("large").build())
                .build());
    Network.Site site = network.add("a", 1, 16);
    network.submit(inQueue("small", "s", 100));
    network.pass(MOMENT);
    network.submit(
        List.of(Work.builder(Request.of("big", Resources.ofUnits(3, 0))).queue("large").build()));
    for (int i = 0; i < 3; i++) {
      site.scheduler().finish(ContainerId.of(site.running().get(0)));
      network.pass(MOMENT);
    }
    assertThat(network.running()).containsKey("big");
  }

  @Test
  void manyKindsThatCanStartNowhereDoNotHideOneThatCan() {
    network.add("a", 1, 100);
    network.submit(List.of(Network.work("filler", 100)));
    IntStream.range(50, 99)
        .forEach(cpus -> network.submit(List.of(Network.work("w" + cpus, cpus))));
    network.submit(List.of(Network.work("small", 1)));
    network.pass(MOMENT);
    network.add("b", 0, 0);
    Cluster other = network.sites.get("b").scheduler().cluster();
    other.addMachine(Machine.of("m", Resources.ofUnits(100, 0))).orThrow();
    other.placeOn(Request.of("theirs", Resources.ofUnits(90, 0)), "m").orThrow();
    network.pass(MOMENT);
    assertThat(network.running()).containsEntry("small", "b");
  }
}
