package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.limited;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HoldsTest {

  @Test
  void aGangStartsWholeOnceAllAreSubmitted() {
    Host host = new Host(cpus("m1", 2), cpus("m2", 2));
    host.submit(cpu("a", 2).gang("g", 2));
    assertThat(host.where("a")).isEqualTo("gang-incomplete");

    host.submit(cpu("other", 1));
    host.submit(cpu("b", 2).gang("g", 2));
    assertThat(host.subjects(STARTED)).containsExactly("other");

    host.finish("other");
    assertThat(host.subjects(STARTED)).containsExactly("other", "a", "b");
  }

  @Test
  void twoGangsNeverSitOnPartOfWhatBothNeed() {
    Host host =
        new Host(List.of(queue("x"), queue("y")), cpus("m1", 1), cpus("m2", 1), cpus("m3", 1));
    host.submit(3, cpu("old", 1).queue("x"));
    host.submit(3, cpu("x", 1).queue("x").gang("x", 3));
    host.submit(3, cpu("y", 1).queue("y").gang("y", 3));
    host.submit(cpu("small", 1).queue("y"));

    Stream.of("old-0", "old-1", "old-2").forEach(host::finish);
    assertThat(host.subjects(STARTED)).endsWith("old-2", "y-0", "y-1", "y-2");
  }

  @Test
  void withNoLimitsTheMachineNearestToEmptyIsHeldAndOnlyBriefWorkBackfills() {
    Host host = new Host(options -> options.policy("most-free-cpu"), cpus("m1", 4), cpus("m2", 4));
    host.submit(cpu("three", 3), cpu("one", 1));
    host.submit(
        cpu("large", 4), limited("first", 1, 1), limited("brief", 1, 600), limited("long", 1, 601));

    assertThat(Stream.of("large", "first", "brief", "long").map(host::where))
        .containsExactly("next-in-line", "m1", "m2", "no-room");
    host.finish("one", "brief");
    assertThat(host.where("large")).isEqualTo("m2");
  }

  @Test
  void theMachineThatFreesSoonestIsHeldAndOnlyWorkThatEndsInTimeBackfills() {
    Host host = new Host(options -> options.policy("most-free-cpu"), cpus("m1", 8), cpus("m2", 8));
    host.submit(limited("slow", 7, 1000), limited("quick", 4, 100));
    host.passTo(40);
    host.submit(
        cpu("large", 8),
        cpu("endless", 1),
        cpu("endless2", 1),
        limited("tooLong", 2, 61),
        limited("inTime", 2, 60));

    assertThat(Stream.of("endless", "endless2", "tooLong", "inTime").map(host::where))
        .containsExactly("m1", "no-room", "no-room", "m2");

    host.passTo(100);
    host.finish("quick", "inTime");
    assertThat(host.where("large")).isEqualTo("m2");
  }

  @Test
  void workThatEndsEarlyShortensTheWindowForBackfill() {
    Host host = new Host(cpus("m", 4));
    host.submit(limited("long", 1, 1000), limited("short", 1, 100));
    host.submit(cpu("large", 4), cpu("small", 1));
    host.finish("long");

    host.submit(limited("middling", 1, 500));

    assertThat(host.where("middling")).isEqualTo("no-room");
  }

  @Test
  void aStreamOfSmallWorkCannotStarveAGang() {
    Host host = new Host(cpus("m1", 2), cpus("m2", 2), cpus("m3", 2));
    host.submit(6, cpu("old", 1));
    host.submit(2, cpu("wide", 2).gang("g", 2));
    host.submit(100, cpu("small", 1));

    Stream.of(0, 2, 1, 3).forEach(i -> host.finish("old-" + i));

    assertThat(host.subjects(STARTED)).endsWith("old-5", "wide-0", "wide-1");
  }

  @Test
  void aHigherPriorityTakesOverTheHold() {
    Host host = new Host(options -> options.preemption(false), cpus("m", 4));
    host.submit(cpu("running", 2));
    host.submit(cpu("large", 4), cpu("small", 1));

    host.submit(cpu("urgent", 2).priority(1));

    assertThat(host.where("urgent")).isEqualTo("m");
  }

  @Test
  void aBorrowersHoldGivesWayToAGuarantee() {
    Host host = new Host(List.of(queue("a").guarantee(cpuQuota(2)), queue("b")), cpus("m", 4));
    host.submit(cpu("running", 2).queue("b"));
    host.submit(cpu("large", 4).queue("b"), cpu("small", 1).queue("b"));

    host.submit(cpu("owed", 1).queue("a"));

    assertThat(Stream.of("owed", "large", "small").map(host::where))
        .containsExactly("m", "next-in-line", "no-room");
    assertThat(host.subjects(WARNED)).isEmpty();
  }

  @Test
  void aHoldKeepsToTheGangsConstraints() {
    Host host = new Host(options -> options.policy("most-free-cpu"), cpus("m1", 4), cpus("m2", 4));
    host.submit(cpu("one", 3), cpu("two", 3));
    Request apart =
        Request.builder("g", Resources.ofUnits(2, 0))
            .label("app", "g")
            .affinity(Affinity.apartFrom(Selector.is("app", "g"), MachineView.ID_KEY))
            .build();
    host.submit(2, Work.builder(apart).gang("g", 2));
    host.submit(cpu("small", 1));

    assertThat(host.status("g-0").waiting().orElseThrow().message()).contains("m1, m2");
  }

  /**
   * Keeps a machine busy with one small job after another, and says how many passed a large one.
   */
  private static int passesUntilStarted(Host host, String large, String first) {
    Deque<String> running = new ArrayDeque<>(List.of(first));
    for (int i = 0; i < 100; i++) {
      if (host.status(large).container().isPresent()) {
        return i;
      }
      host.submit(cpu("small" + i, 1));
      running.add("small" + i);
      if (running.size() > 2 && host.status(running.element()).container().isPresent()) {
        host.finish(running.remove());
      }
    }
    return Integer.MAX_VALUE;
  }

  @Test
  void aPoorerQueueThatNeverHasToWaitCannotStarveALargeRequest() {
    Host host = new Host(List.of(queue("a"), queue("b")), cpus("m1", 4), cpus("m2", 4));
    host.submit(cpu("long", 4).queue("b"));
    host.submit(cpu("first", 1).queue("a"));
    host.submit(cpu("large", 4).queue("b"));
    host.submit(cpu("next", 1).queue("a"));
    host.finish("first");

    assertThat(host.where("large")).isEqualTo("m2");
  }

  @Test
  void twoLevelQueuesAreNotBothStarvedByAThird() {
    Host host = new Host(List.of(queue("a"), queue("b"), queue("c")), cpus("m1", 4), cpus("m2", 8));
    host.submit(cpu("a", 1).queue("a"), cpu("b", 1).queue("b"));
    host.submit(cpu("c", 2).queue("c"), cpu("brief", 1).queue("c"));
    host.submit(cpu("A", 8).queue("a"), cpu("B", 8).queue("b"), cpu("next", 1).queue("c"));

    assertThat(Stream.of("A", "next").map(host::where)).containsExactly("next-in-line", "no-room");
  }

  @Test
  void aHoldMovesToAMachineThatHasBecomeEmptier() {
    Host host = new Host(options -> options.policy("most-free-cpu"), cpus("m1", 8), cpus("m2", 8));
    host.submit(cpu("endless", 5), cpu("wide", 7));
    host.submit(cpu("large", 8), cpu("lingers", 1));
    host.finish("wide");
    host.submit(cpu("bridge", 1));
    host.finish("lingers");

    assertThat(passesUntilStarted(host, "large", "bridge")).isLessThan(25);
  }

  @Test
  void nothingIsHeldBehindAService() {
    Host host =
        new Host(
            List.of(queue("services").preemptible(false), queue("batch")),
            cpus("m1", 4),
            cpus("m2", 4));
    host.submit(cpu("web", 1).queue("services"));
    host.submit(2, cpu("wide", 4).queue("batch").gang("g", 2));
    host.submit(7, cpu("small", 1).queue("batch"));

    assertThat(host.figures("batch").running()).isEqualTo(7);
  }

  @Test
  void aGangOfUnlikeMembersIsPackedWhereItsPolicyLeavesOneOut() {
    Host tight = new Host(options -> options.policy("most-free-cpu"), cpus("m1", 4), cpus("m2", 3));
    tight.submit(cpu("a", 3).gang("g", 3), cpu("b", 2).gang("g", 3), cpu("c", 2).gang("g", 3));
    assertThat(Stream.of("a", "b", "c").map(tight::where)).containsExactly("m2", "m1", "m1");

    Host picky = new Host(cpus("m1", 8).toBuilder().label("disk", "ssd").build(), cpus("m2", 8));
    picky.submit(
        cpu("a", 6).gang("g", 2),
        Work.builder(
                Request.builder("b", Resources.ofUnits(4, 0))
                    .require(Selector.is("disk", "ssd"))
                    .build())
            .gang("g", 2));
    assertThat(Stream.of("a", "b").map(picky::where)).containsExactly("m2", "m1");
  }

  @ParameterizedTest
  @CsvSource({"true, no-room", "false, m"})
  void withoutHoldsSmallWorkPassesLarge(boolean holds, String small) {
    Host host = new Host(options -> options.holds(holds), cpus("m", 4));
    host.submit(cpu("running", 2));

    host.submit(cpu("large", 4), cpu("small", 1));

    assertThat(host.where("small")).isEqualTo(small);
  }
}
