package dev.stowage.offers;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkQuery;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class OffersTest {
  private static final Duration MOMENT = ofMillis(100);

  private static Host.Player hoarder(Host host, String id, String queue) {
    Host.Player player = host.add(id, queue);
    player.hoards = true;
    return player;
  }

  private static List<QueueSpec> withGuarantee(String owner, String other) {
    return List.of(
        QueueSpec.builder(owner).guarantee(Quota.percent(50)).build(),
        QueueSpec.builder(other).build());
  }

  @Test
  void whatIsLeftOfAnOfferGoesToTheNextFramework() {
    Host host = new Host(Host.queues("a", "b"), 1, 4, 4);
    Host.Player first = host.add("first", "a").wants(1, 2, 1).wants(1, 1, 2);
    Host.Player second = hoarder(host, "second", "b");
    host.pass(MOMENT);

    assertThat(first.got).extracting(Offer::resources).containsExactly(Host.size(4, 4));
    assertThat(second.got).extracting(Offer::resources).containsExactly(Host.size(1, 1));
    assertThat(first.events)
        .extracting(Event::kind)
        .containsExactly(Event.Kind.STARTED, Event.Kind.STARTED);
  }

  @ParameterizedTest
  @CsvSource({"a, b", "a, a"})
  void dominantResourceFairnessGivesThreeAndTwo(String oneQueue, String otherQueue) {
    Host host = new Host(Host.queues("a", "b"), 1, 9, 18);
    Host.Player one = host.add("one", oneQueue).wants(10, 1, 4);
    Host.Player other = host.add("other", otherQueue).wants(10, 3, 1);
    one.mostAtOnce = 1;
    other.mostAtOnce = 1;
    host.pass(ofMinutes(1));

    assertThat(List.of(one.running(), other.running())).containsExactly(3L, 2L);
  }

  @Test
  void outstandingOffersCountTowardsWeightedShares() {
    Host host =
        new Host(
            List.of(QueueSpec.builder("a").weight(3).build(), QueueSpec.builder("b").build()),
            8,
            4,
            4);
    Host.Player heavy = hoarder(host, "heavy", "a");
    Host.Player light = hoarder(host, "light", "b");
    host.pass(MOMENT);

    assertThat(List.of(heavy.got.size(), light.got.size())).containsExactly(6, 2);
  }

  @Test
  void anAcceptThatIsRefusedChangesNothingAndAnOfferIsUsedOnce() {
    Host host = new Host(Host.queues("a"), 2, 4, 4);
    Host.Player player = hoarder(host, "p", "a");
    host.pass(MOMENT);
    List<Offer> one = player.got.subList(0, 1);
    Work picky =
        Work.of(
            Request.builder("picky", Host.size(1, 1)).require(Selector.is("disk", "ssd")).build());
    Function<Map<Work, String>, String> answer =
        tasks -> player.registration.accept(one, tasks).map(Rejection::code).orElse("accepted");

    assertThat(answer.apply(Map.of(Host.task("x", 3, 1), "m0", Host.task("y", 2, 1), "m0")))
        .isEqualTo("beyond-offer");
    assertThat(answer.apply(Map.of(Host.task("x", 1, 1), "m1"))).isEqualTo("beyond-offer");
    assertThat(answer.apply(Map.of(Host.task("x", 1, 1), "m0", picky, "m0"))).isEqualTo("no-room");
    assertThat(player.registration.offers()).isEqualTo(player.got);
    assertThat(host.cluster.free("m0")).contains(Resources.NONE);
    assertThat(answer.apply(Map.of(Host.task("x", 1, 1), "m0"))).isEqualTo("accepted");
    assertThat(answer.apply(Map.of(Host.task("y", 1, 1), "m0"))).isEqualTo("stale-offer");
    assertThat(player.running()).isOne();
  }

  @Test
  void itCanDeclineForATimeFilterSuppressAndRevive() {
    Host host = new Host(Host.queues("a"), 1, 4, 4);
    host.cluster
        .addMachine(Machine.builder("ssd", Host.size(2, 2)).label("disk", "ssd").build())
        .orThrow();
    Host.Player player = hoarder(host, "p", "a");
    player.registration.filter(Selector.has("disk"), Host.size(3, 1));
    host.pass(MOMENT);
    assertThat(player.got).isEmpty();

    player.registration.filter(Selector.has("disk"), Host.size(2, 1));
    host.pass(MOMENT);
    player.registration.decline(player.got.get(0), ofSeconds(20));
    host.pass(ofSeconds(19));
    assertThat(player.got).hasSize(1);
    host.pass(ofSeconds(1));
    assertThat(player.got).extracting(offer -> offer.machine().id()).containsExactly("ssd", "ssd");

    player.registration.decline(player.got.get(1), ofHours(2));
    player.registration.suppress();
    host.pass(ofHours(1));
    assertThat(player.got).hasSize(2);
    player.registration.revive();
    host.pass(MOMENT);
    assertThat(player.got).hasSize(3);
  }

  @Test
  void anOfferIsRescindedWhenItsMachineGoesOrItExpires() {
    Host host = new Host(Host.queues("a"), 3, 4, 4);
    Host.Player player = hoarder(host, "p", "a");
    host.pass(MOMENT);
    host.cluster.dropMachine("m0").orThrow();
    assertThat(player.registration.accept(player.got, Map.of()).map(Rejection::code))
        .contains("stale-offer");
    host.cluster.cordon("m1").orThrow();
    host.pass(MOMENT);
    assertThat(player.rescinded).isEqualTo(player.got.subList(0, 2));

    host.pass(ofSeconds(30));
    assertThat(player.rescinded).isEqualTo(player.got);
    assertThat(host.cluster.free("m2")).contains(Host.size(4, 4));
  }

  @Test
  void anUnansweredOfferLastsAsLongAsTheTimeoutThatIsSet() {
    Host host = new Host(Host.queues("a"), 1, 4, 4, options -> options.offerTimeout(ofSeconds(7)));
    Host.Player player = hoarder(host, "p", "a");
    host.pass(ofSeconds(7).minus(MOMENT));
    assertThat(player.got).hasSize(1);
    assertThat(player.rescinded).isEmpty();

    host.pass(MOMENT);
    assertThat(player.rescinded).containsExactly(player.got.get(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGuaranteeTakesOfferedRoomAtOnceAndNoMore(boolean submitted) {
    Host host = new Host(withGuarantee("owner", "b"), 4, 4, 4);
    Host.Player borrower = hoarder(host, "borrower", "b");
    host.pass(MOMENT);
    if (submitted) {
      host.submit("w", "owner", 4, 4);
    } else {
      host.add("f", "owner").wants(4, 4, 4);
    }
    host.pass(MOMENT);

    assertThat(borrower.rescinded).hasSize(2);
    assertThat(host.scheduler.figures().queue("owner").orElseThrow().running()).isEqualTo(2);
  }

  @Test
  void twoGuaranteesSplitOneMachineAndDoNotTakeItFromEachOther() {
    Host host =
        new Host(
            Stream.of("a", "b")
                .map(name -> QueueSpec.builder(name).guarantee(Quota.percent(50)).build())
                .toList(),
            1,
            8,
            8);
    List<Host.Player> players = List.of(hoarder(host, "one", "a"), hoarder(host, "other", "b"));
    host.pass(MOMENT);
    assertThat(players)
        .allSatisfy(
            each ->
                assertThat(each.registration.offers())
                    .extracting(Offer::resources)
                    .containsExactly(Host.size(4, 4)));
  }

  @Test
  void workThatItsGuaranteeCannotStartRescindsOffersOnlyOnce() {
    Host host = new Host(withGuarantee("owner", "b"), 4, 4, 4);
    Host.Player borrower = hoarder(host, "borrower", "b");
    host.pass(MOMENT);
    host.scheduler
        .submit(
            Work.builder(Request.of("g", Host.size(1, 1)))
                .queue("owner")
                .gang("g", 2)
                .gangWithin("rack")
                .build()
                .copies(2))
        .ifPresent(Rejection::raise);
    host.pass(ofSeconds(10));
    assertThat(borrower.rescinded).hasSizeLessThan(3);
  }

  @Test
  void aMachineIsOfferedOnceItsWindowIsCancelled() {
    Host host = new Host(Host.queues("a"), 1, 4, 4);
    host.scheduler
        .reserve(
            Window.of(
                Request.of("w", Host.size(4, 4)),
                1,
                "a",
                Instant.EPOCH.plus(ofHours(1)),
                Instant.EPOCH.plus(ofHours(2))))
        .ifPresent(Rejection::raise);
    Host.Player player = hoarder(host, "p", "a");
    host.pass(MOMENT);
    assertThat(player.got).isEmpty();
    host.scheduler.cancelWindow("w");
    host.pass(MOMENT);
    assertThat(player.got).hasSize(1);
  }

  @Test
  void offersKeepToACeilingAndComeAgainWhenItHasRoom() {
    Host host =
        new Host(
            List.of(QueueSpec.builder("a").ceiling(Quota.of(Resources.ofUnits(6, 0))).build()),
            3,
            4,
            4);
    Host.Player player = host.add("p", "a").wants(9, 1, 0);
    host.pass(MOMENT);
    assertThat(player.got)
        .extracting(offer -> offer.resources().milliCpu())
        .containsExactly(4000L, 2000L);

    host.scheduler.cancel("p-0");
    host.pass(MOMENT);
    assertThat(player.running()).isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void fortyFrameworksThatDeclineEverythingStarveNobody(int secondsToAnswer) {
    Host host = new Host(Host.queues("idle", "busy"), 1, 8, 8);
    Host.Player busy = host.add("busy", "busy").wants(1, 4, 4);
    host.pass(MOMENT);
    IntStream.range(0, 40)
        .forEach(i -> host.add("idle" + i, "idle").delay = ofSeconds(secondsToAnswer));
    host.pass(ofSeconds(77));

    // With half of the cluster, it is last in the fair order.
    busy.wants(1, 4, 4);
    host.pass(ofMinutes(1));
    assertThat(busy.running()).isEqualTo(2);
  }

  @Test
  void aHoarderKeepsOneOfferAtATimeOnceItHasLetSomeExpire() {
    Host host = new Host(Host.queues("a", "b"), 10, 4, 4);
    Host.Player hoarder = hoarder(host, "hoarder", "a");
    host.pass(MOMENT);
    Host.Player worker = host.add("worker", "b").wants(6, 4, 4);
    host.pass(ofSeconds(40));

    assertThat(worker.running()).isEqualTo(6);
    assertThat(hoarder.registration.offers()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeTaskGetsItsRoomThoughSmallOnesKeepComing(boolean submitted) {
    Host host = new Host(Host.queues("small", "large"), 3, 8, 8);
    host.taskTime = ofSeconds(20);
    // The first machine that is held for it never empties.
    host.cluster.placeOn(Request.of("forever", Host.size(1, 1)), "m0").orThrow();
    if (submitted) {
      host.submit("s", "small", 500, 1);
    } else {
      host.add("s", "small").wants(500, 1, 1);
    }
    host.pass(ofSeconds(5));
    Host.Player large = host.add("large", "large").wants(1, 8, 8);
    large.registration.filter(Selector.ALL, Host.size(8, 8));
    host.pass(ofSeconds(55));
    assertThat(large.tasks).hasSize(1);

    host.pass(ofSeconds(100));
    assertThat(large.tasks).isEmpty();
  }

  @Test
  void aMachineIsHeldAfterTheTimeThatIsSetAndOneMoreWheneverTheWaitDoubles() {
    Host host =
        new Host(
            Host.queues("small", "large"), 3, 8, 8, options -> options.gatherAfter(ofSeconds(10)));
    host.submit("s", "small", 3, 5);
    host.pass(MOMENT);
    Host.Player large = host.add("large", "large");
    large.registration.filter(Selector.ALL, Host.size(8, 8));

    List<Long> held = new ArrayList<>();
    for (int seconds : List.of(9, 1, 9, 1, 19, 1)) {
      host.pass(ofSeconds(seconds));
      held.add(
          host.cluster.snapshot().containers().stream()
              .filter(each -> each.request().labels().containsKey("stowage.dev/offer"))
              .count());
    }

    assertThat(held).containsExactly(0L, 1L, 1L, 2L, 2L, 3L);
    assertThat(large.got).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"small", "large"})
  void largeSubmittedWorkGetsItsRoomThoughAFrameworkTakesAllThatFrees(String queue) {
    Host host = new Host(Host.queues("small", "large"), 1, 8, 8);
    host.taskTime = ofSeconds(20);
    Host.Player player = host.add("s", "small");
    // Their ends are apart, so the machine is never empty by chance.
    for (int i = 0; i < 8; i++) {
      player.wants(i < 7 ? 1 : 500, 1, 1).registration.revive();
      host.pass(ofSeconds(2));
    }
    host.scheduler
        .submit(Work.builder(Request.of("w", Host.size(8, 8))).queue(queue).build())
        .ifPresent(Rejection::raise);
    host.pass(ofSeconds(25));

    assertThat(host.scheduler.status("w").orElseThrow().state()).isEqualTo(WorkState.RUNNING);
  }

  @Test
  void offeredAndSubmittedWorkShareOneTreeFairly() {
    Host host = new Host(Host.queues("offered", "submitted", "stuck"), 12, 1, 1);
    host.taskTime = ofSeconds(20);
    host.submit("s", "submitted", 200, 1);
    host.submit("huge", "stuck", 1, 100);
    host.pass(MOMENT);
    Host.Player player = host.add("p", "offered").wants(200, 1, 1);
    host.pass(ofMinutes(2));

    assertThat(player.running()).isEqualTo(6);
    assertThat(host.scheduler.figures().queue("submitted").orElseThrow().running()).isEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource({"binpack, m0 m0", "spread, m0 m1"})
  void aPolicyChoosesAmongOffersAndAGangIsPlannedWholeOrNotAtAll(String policy, String machines) {
    Host host = new Host(Host.queues("a"), 2, 4, 4);
    Host.Player player = hoarder(host, "p", "a");
    host.pass(MOMENT);
    List<Work> tasks =
        new ArrayList<>(
            Work.builder(Request.of("g", Host.size(3, 1))).gang("g", 3).build().copies(3));
    tasks.addAll(Host.task("t", 1, 1).copies(2));

    assertThat(String.join(" ", player.registration.plan(player.got, tasks, policy).values()))
        .isEqualTo(machines);
    assertThat(host.cluster.free("m0")).contains(Resources.NONE);
  }

  @Test
  void aPlanUsesAPreferredMachineWhileItsOfferHasRoom() {
    Host host = new Host(Host.queues("a"), 2, 4, 4);
    Host.Player player = hoarder(host, "p", "a");
    host.pass(MOMENT);
    List<Work> tasks =
        Work.builder(Request.of("t", Host.size(2, 1)))
            .preferMachines(List.of("m1"))
            .build()
            .copies(3);

    assertThat(player.registration.plan(player.got, tasks, "spread").values())
        .containsExactly("m1", "m1", "m0");
  }

  @Test
  void sharesOfAGpuAreOffered() {
    Host host = new Host(Host.queues("a"), 0, 0, 0);
    host.cluster.addMachine(Machine.builder("g", Host.size(8, 8)).gpus(2, "T4").build()).orThrow();
    Host.Player player = host.add("p", "a");
    player.mostAtOnce = 1;
    player.tasks.addAll(
        Work.of(Request.builder("t", Host.size(1, 1)).gpus(GpuRequest.share(500)).build())
            .copies(5));
    host.pass(ofMinutes(1));

    assertThat(player.running()).isEqualTo(4);
  }

  @Test
  void offersThatWereLeftInTheLedgerAreReleasedAndRunningTasksStillCount() {
    Host host = new Host(Host.queues("a"), 3, 4, 4);
    host.add("old", "a").wants(1, 4, 4).hoards = false;
    host.pass(MOMENT);
    hoarder(host, "gone", "a");
    host.pass(MOMENT);

    Offers again = Offers.builder(host.scheduler).build();
    List<String> told = new ArrayList<>();
    for (String id : List.of("old", "new")) {
      again.register(
          Application.of(id, "a"),
          some -> some.forEach(offer -> told.add(id + " " + offer.machine().id())));
    }
    again.allocate();
    assertThat(told).containsExactly("new m1", "old m2");
  }

  @Test
  void closingAFrameworkFreesAllThatItHad() {
    Host host = new Host(Host.queues("a"), 2, 4, 4);
    Host.Player player = host.add("p", "a").wants(1, 1, 1);
    host.pass(MOMENT);
    player.hoards = true;
    host.pass(ofSeconds(6));
    player.registration.close();

    assertThat(host.cluster.snapshot().machines())
        .allMatch(machine -> machine.free().equals(machine.capacity()));
    assertThatIllegalStateException().isThrownBy(player.registration::revive);
  }

  static IntStream seeds() {
    return IntStream.range(0, 5 * Integer.getInteger("stowage.scale", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void amongIdleSlowAndHoardingFrameworksAllWorkRuns(int seed) {
    Random random = new Random(seed);
    Host host = new Host(withGuarantee("a", "b"), 4, 8, 8);
    host.taskTime = ofSeconds(5);
    List<Host.Player> workers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      Host.Player player = host.add("p" + i, random.nextBoolean() ? "a" : "b");
      player.delay = ofMillis(random.nextInt(8000));
      player.hoards = i == 0;
      if (i > 1) {
        int cpus = 1 + random.nextInt(8);
        player
            .wants(1 + random.nextInt(6), cpus, 1)
            .registration
            .filter(Selector.ALL, Host.size(cpus, 1));
        workers.add(player);
      }
      host.submit("s" + i, random.nextBoolean() ? "a" : "b", 3, 1 + random.nextInt(8));
      String id = "m" + random.nextInt(4);
      host.pass(ofMillis(random.nextInt(9000)));
      host.cluster.dropMachine(id).orThrow();
      host.cluster.addMachine(Machine.of(id, Host.size(8, 8))).orThrow();
    }
    host.pass(ofMinutes(30));

    assertThat(workers).allSatisfy(player -> assertThat(player.tasks).isEmpty());
    assertThat(host.scheduler.listAll(WorkQuery.ALL.inState(WorkState.WAITING, WorkState.RUNNING)))
        .isEmpty();
  }
}
