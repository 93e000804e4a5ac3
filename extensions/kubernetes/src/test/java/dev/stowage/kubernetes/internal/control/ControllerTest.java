package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ControllerTest {
  private static final Duration MOMENT = ofMillis(500);
  private static final Reply UNKNOWN = new Reply(Reply.Kind.UNKNOWN, "no answer");

  private final FakeKube kube = new FakeKube();

  /** One node, whose room is granted to a and wanted by b. */
  private FakeKube.Call bindOfA() {
    kube.putNode("n", 2);
    kube.add("a", 2);
    kube.add("b", 2);
    kube.step();
    return kube.take("bind", "a");
  }

  private List<String> writes(String verb) {
    return kube.writes.stream().filter(each -> each.startsWith(verb)).toList();
  }

  @Test
  void aBindThatIsRefusedFreesItsRoom() {
    bindOfA().then().accept(new Reply(Reply.Kind.REFUSED, "a webhook says no"));
    kube.pass(MOMENT);

    assertThat(kube.fate("b")).isEqualTo("n");
    assertThat(kube.fate("a")).isEqualTo("bind-failed: a webhook says no");
  }

  @ParameterizedTest
  @CsvSource({"true, a", "false, b"})
  void aBindOfUnknownOutcomeKeepsItsRoomUntilTheServerSays(boolean lands, String winner) {
    FakeKube.Call bind = bindOfA();
    bind.then().accept(UNKNOWN);
    kube.pass(FakeKube.SETTLE.minus(MOMENT));
    assertThat(writes("bind")).isEmpty();

    if (lands) {
      bind.land();
      // The watch lags, so only the question can tell.
      kube.unseen.clear();
    }
    kube.pass(ofMinutes(1));

    assertThat(writes("bind")).containsExactly("bind " + winner);
  }

  @Test
  void aLateAnswerAboutAnEarlierPodOfTheSameNameIsHarmless() {
    FakeKube.Call first = bindOfA();
    kube.delete("b");
    kube.add("a", 2);
    kube.step();
    FakeKube.Call second = kube.take("bind", "a");

    first.then().accept(first.land());
    kube.add("c", 2);
    kube.pass(MOMENT);
    second.then().accept(second.land());

    assertThat(kube.fate("a")).isEqualTo("n");
    assertThat(kube.fate("c")).startsWith("no-room");
  }

  @Test
  void aGrantIsTakenBackIfAnotherSchedulerFillsTheNodeBeforeItIsSent() {
    kube.putNode("n", 100);
    IntStream.range(0, 100).forEach(i -> kube.add("p" + i, 1));
    kube.step();
    kube.step();
    assertThat(kube.unanswered).filteredOn(call -> call.verb().equals("bind")).hasSize(64);

    kube.add(
        "theirs",
        30,
        pod -> {
          pod.scheduler = "other";
          pod.node = "n";
        });
    kube.pass(MOMENT);

    assertThat(writes("bind")).hasSize(70);
  }

  @Test
  void urgentPodsDoNotWaitBehindABacklog() {
    kube.putNode("n", 2000);
    IntStream.range(0, 1000).forEach(i -> kube.add("p" + i, 1));
    IntStream.range(0, 10).forEach(i -> kube.step());

    kube.add("urgent", 1, pod -> pod.priority = 1);
    kube.pass(MOMENT);

    assertThat(kube.writes.indexOf("bind urgent")).isBetween(0, 128);
  }

  @Test
  void aNodeWithAPodThatCannotBeReadTakesNoMore() {
    kube.putNode("n", 4);
    kube.add(
        "odd",
        1,
        pod -> {
          pod.readable = false;
          pod.node = "n";
        });
    kube.add("a", 1);
    kube.pass(MOMENT);
    assertThat(writes("bind")).isEmpty();

    kube.delete("odd");
    kube.pass(MOMENT);
    assertThat(kube.fate("a")).isEqualTo("n");
  }

  private void runLow(String name, int cpus, String node) {
    kube.add(name, cpus, pod -> pod.node = node);
  }

  @Test
  void aVictimsRoomGoesToItsPreemptorAndOnlyOnceItHasGone() {
    kube.putNode("n", 4);
    runLow("low", 4, "n");
    kube.add("small", 1);
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(ofSeconds(20));
    assertThat(writes("evict")).containsExactly("evict low");
    assertThat(writes("bind")).isEmpty();

    kube.delete("low");
    kube.pass(MOMENT);
    assertThat(writes("bind")).containsExactly("bind high");
  }

  @Test
  void nobodyIsEvictedForAClaimThatABudgetStops() {
    kube.putNode("n", 4);
    runLow("free", 2, "n");
    FakeKube.Pod guarded =
        kube.add(
            "guarded",
            2,
            pod -> {
              pod.node = "n";
              pod.guarded = true;
            });
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(ofMinutes(10));
    assertThat(writes("evict")).isEmpty();
    assertThat(kube.notes).filteredOn("EVICTION_REFUSED guarded"::equals).hasSize(1);
    assertThat(kube.fate("high")).contains("Evictions of lower priorities were refused");

    guarded.guarded = false;
    kube.pass(ofMinutes(5));
    assertThat(writes("evict")).containsExactlyInAnyOrder("evict free", "evict guarded");
  }

  @Test
  void aNewLeaderWaitsForTheLastOnesVictimUntilItIsLongOverdue() {
    kube.putNode("m", 4);
    kube.putNode("n", 4);
    runLow("a", 4, "m");
    runLow("b", 4, "n");
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(MOMENT);

    kube.restart();
    kube.pass(ofSeconds(80));
    assertThat(writes("evict")).hasSize(1);

    kube.pass(ofSeconds(20));
    assertThat(writes("evict")).containsExactlyInAnyOrder("evict a", "evict b");
  }

  @Test
  void aGangThatWasHalfBoundIsCompletedAndIsEvictedWhole() {
    kube.putNode("m", 2);
    kube.putNode("n", 2);
    kube.add("a", 2, pod -> pod.inGang("g", 3).node = "m");
    kube.add("b", 2, pod -> pod.inGang("g", 3));
    kube.add("c", 2, pod -> pod.inGang("g", 3));
    kube.pass(MOMENT);
    assertThat(kube.fate("b")).isEqualTo("no-room: no room was found for all of its gang");

    kube.putNode("o", 2);
    kube.pass(MOMENT);
    assertThat(writes("bind")).containsExactly("bind b", "bind c");

    kube.add("high", 2, pod -> pod.priority = 9);
    kube.pass(MOMENT);
    assertThat(writes("evict")).containsExactlyInAnyOrder("evict a", "evict b", "evict c");
  }

  @Test
  void membersBeyondAGangsSizeFollowItAndBadLabelsAreNamed() {
    kube.putNode("n", 3);
    Stream.of("a", "b", "c", "d").forEach(name -> kube.add(name, 1, pod -> pod.inGang("g", 2)));
    kube.add("e", 0, pod -> pod.inGang("g", 7));
    kube.add("f", 0, pod -> pod.inGang("h", -1));
    kube.pass(MOMENT);

    assertThat(writes("bind")).containsExactly("bind a", "bind b", "bind c");
    assertThat(kube.fate("e")).isEqualTo("bad-gang: the oldest pod of gang ns/g gives the size 2");
    assertThat(kube.fate("f")).contains("gang-size must be a positive whole number");
  }

  @Test
  void aPodIsToldOnceAndAChangingShortageEverMoreRarely() {
    kube.putNode("n", 10_000);
    FakeKube.Pod theirs =
        kube.add(
            "theirs",
            1,
            pod -> {
              pod.scheduler = "other";
              pod.node = "n";
            });
    kube.add("large", 10_000);
    kube.pass(ofHours(1));
    kube.restart();
    kube.pass(ofHours(1));
    assertThat(kube.writes).containsExactly("mark large");

    for (int second = 0; second < 3600; second++) {
      theirs.cpus++;
      kube.changed(theirs);
      kube.pass(ofSeconds(1));
    }
    assertThat(kube.writes).hasSizeBetween(10, 15);
    assertThat(kube.notes).containsExactly("FAILED_SCHEDULING large");
  }

  @Test
  void podsTooLargeToAddUpCloseTheirNodeAndNothingElse() {
    kube.putNode("m", 4);
    kube.putNode("n", 2);
    Stream.of("x", "y")
        .forEach(
            name ->
                kube.add(
                    name,
                    0,
                    pod -> {
                      pod.memory = 1L << 62;
                      pod.node = "n";
                    }));
    kube.add("a", 1);
    kube.pass(MOMENT);
    assertThat(kube.fate("a")).isEqualTo("m");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPreemptorWhoseNodeIsSpoiltLooksElsewhere(boolean byAnotherPod) {
    kube.putNode("m", 4);
    kube.putNode("n", 4);
    runLow("a", 4, "m");
    runLow("b", 4, "n");
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(MOMENT);
    assertThat(writes("evict")).containsExactly("evict b");
    if (byAnotherPod) {
      kube.add(
          "theirs",
          1,
          pod -> {
            pod.scheduler = "other";
            pod.node = "n";
          });
      kube.pass(MOMENT);
      kube.delete("b");
    } else {
      kube.putNode("n", 3);
    }
    kube.pass(MOMENT);
    assertThat(writes("evict")).containsExactly("evict b", "evict a");
  }

  @Test
  void aTerminatingPodsRoomGoesToTheHighestPriorityEvenIfThatNeverPreempts() {
    kube.putNode("n", 4);
    kube.add(
        "old",
        4,
        pod -> {
          pod.node = "n";
          pod.deadline = kube.now.plusSeconds(30);
        });
    kube.add("low", 4);
    kube.add(
        "high",
        4,
        pod -> {
          pod.priority = 9;
          pod.mayPreempt = false;
        });
    kube.pass(MOMENT);
    kube.delete("old");
    kube.pass(MOMENT);
    assertThat(writes("bind")).containsExactly("bind high");
  }

  @Test
  void aTerminatingMemberDoesNotTakeItsGangAlong() {
    kube.putNode("n", 3);
    Stream.of("a", "b", "c")
        .forEach(name -> kube.add(name, 1, pod -> pod.inGang("g", 2).node = "n"));
    kube.pass(MOMENT);
    kube.pods.get("c").deadline = kube.now.plusSeconds(30);
    kube.changed(kube.pods.get("c"));
    kube.add("high", 1, pod -> pod.priority = 9);
    kube.pass(MOMENT);
    assertThat(writes("evict")).isEmpty();
    assertThat(kube.fate("high")).endsWith("yet to go: ns/c");
  }

  @Test
  void aLongGraceIsNotWaitedOut() {
    kube.putNode("m", 4);
    kube.putNode("n", 4);
    runLow("low", 4, "m");
    kube.add(
        "slow",
        4,
        pod -> {
          pod.node = "n";
          pod.deadline = kube.now.plus(ofHours(24));
        });
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(MOMENT);
    assertThat(writes("evict")).containsExactly("evict low");
  }

  @Test
  void anEvictionThatIsAlwaysPutOffIsGivenUpForAnother() {
    kube.putNode("m", 4);
    kube.putNode("n", 4);
    runLow("a", 4, "m");
    runLow("b", 4, "n");
    kube.add("high", 4, pod -> pod.priority = 9);
    kube.step();
    for (int i = 0; i < 8; i++) {
      kube.take("try", "b").then().accept(new Reply(Reply.Kind.BUSY, "later"));
    }
    kube.pass(MOMENT);
    assertThat(writes("evict")).containsExactly("evict a");
  }

  private void succeeded(String name, String owner, Instant scheduled) {
    kube.unseen.add(
        new Observation.OfPod("ns/" + name, null, new Succeeded("ns/g", owner, scheduled)));
  }

  @ParameterizedTest
  @CsvSource({"Job/now, -60, n", "Job/launcher, 1, n", "Job/yesterday, -60, gang-incomplete"})
  void membersThatSucceededCountUnlessTheyAreOfAnEarlierRun(
      String owner, int scheduled, String fate) {
    kube.putNode("n", 4);
    kube.add("retry", 1, pod -> pod.inGang("g", 3).labels.put(Keys.OWNER, "Job/now"));
    succeeded("a", "Job/now", Instant.EPOCH.minusSeconds(60));
    kube.pass(MOMENT);
    assertThat(kube.fate("retry")).startsWith("gang-incomplete: gang ns/g has 2 of its 3");
    succeeded("b", owner, Instant.EPOCH.plusSeconds(scheduled));
    kube.pass(MOMENT);
    assertThat(kube.fate("retry")).startsWith(fate);
  }

  @Test
  void aPodGroupIsWaitedForOnlyWhereItsKindIsKnown() {
    Consumer<FakeKube.Pod> member = pod -> pod.labels.put("scheduling.x-k8s.io/pod-group", "g");
    kube.putNode("n", 4);
    kube.add("a", 1, member);
    kube.pass(MOMENT);
    assertThat(kube.fate("a")).isEqualTo("n");

    kube.unseen.add(new Observation.OfPodGroupApi(PodGroupApi.SCHEDULER_PLUGINS, true));
    kube.add("b", 1, member);
    kube.pass(MOMENT);
    assertThat(kube.fate("b")).isEqualTo("gang-incomplete: its PodGroup ns/g does not exist");

    kube.unseen.add(new Observation.OfPodGroup(PodGroupApi.SCHEDULER_PLUGINS, "ns/g", 3));
    kube.pass(MOMENT);
    assertThat(writes("bind")).containsExactly("bind a");
    kube.add("c", 1, member);
    kube.pass(MOMENT);
    assertThat(writes("bind")).containsExactlyInAnyOrder("bind a", "bind b", "bind c");
  }

  @Test
  void newQueuesCountThePodsThatRunAndMayDropAQueueThatHasSome() {
    Function<String, Consumer<FakeKube.Pod>> in =
        queue -> pod -> pod.labels.put(Intents.QUEUE, queue);
    kube.putNode("n", 10);
    kube.add("a", 2, in.apply("ads"));
    kube.add("b", 2, in.apply("old"));
    kube.pass(MOMENT);

    kube.controller.reconfigure(
        List.of(QueueSpec.builder("ads").ceiling(Quota.of(Resources.ofUnits(3, 0))).build()));
    kube.add("c", 2, in.apply("ads"));
    kube.add("d", 2, in.apply("new"));
    kube.pass(MOMENT);
    assertThat(kube.fate("c")).startsWith("ceiling");
    assertThat(kube.fate("d")).startsWith("unknown-queue");

    kube.controller.reconfigure(
        List.of(QueueSpec.builder("ads").build(), QueueSpec.builder("new").build()));
    kube.pass(ofMillis(100));
    assertThat(kube.free("n")).isEqualTo(2);
  }
}
