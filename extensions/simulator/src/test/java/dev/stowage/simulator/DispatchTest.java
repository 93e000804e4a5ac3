package dev.stowage.simulator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same work through one scheduler, through offers, and through a federation. */
class DispatchTest {
  private static final List<QueueSpec> QUEUES =
      List.of(QueueSpec.builder("a").build(), QueueSpec.builder("b").build());

  /** Four unequal cells, with all the GPUs in one. */
  private static Cluster cluster() {
    List<Machine> machines = new ArrayList<>();
    int[] sizes = {24, 12, 4, 8};
    for (int cell = 0; cell < sizes.length; cell++) {
      for (int i = 0; i < sizes[cell]; i++) {
        Machine.Builder machine =
            Machine.builder("m" + cell + "-" + i, Resources.ofUnits(cell == 1 ? 32 : 16, 65_536))
                .label("cell", "c" + cell);
        machines.add((cell == 3 ? machine.gpus(4, "T4") : machine).build());
      }
    }
    return Cluster.of(machines);
  }

  /** It all comes in the first ten minutes, and takes about an hour. */
  private static List<TimedWork> saturating(int seed) {
    Random random = new Random(seed);
    List<TimedWork> work = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      Request.Builder request =
          Request.builder(
              "w" + i, Resources.ofUnits(1 << random.nextInt(4), 2048 << random.nextInt(3)));
      Work.Builder each =
          Work.builder((i % 12 == 0 ? request.gpus(GpuRequest.whole(1)) : request).build())
              .queue(i % 3 == 0 ? "a" : "b");
      int copies = i % 50 == 1 ? 4 : 1;
      Duration submitted = ofSeconds(random.nextInt(600));
      Duration duration = ofSeconds(60 + random.nextInt(300));
      (copies > 1 ? each.gang("g" + i, copies) : each)
          .build()
          .copies(copies)
          .forEach(member -> work.add(TimedWork.of(member, submitted, duration)));
    }
    return work;
  }

  private static SimulationResult run(String how, List<TimedWork> work, List<QueueSpec> queues) {
    Simulation simulation =
        Simulation.of(cluster(), work).scheduler(options -> options.queues(queues));
    return (how.equals("offers")
            ? simulation.offers()
            : how.equals("cells") ? simulation.federate("cell", Cluster::builder) : simulation)
        .run();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  @Tag("slow")
  void eachFinishesASaturatingWorkloadAboutAsSoonAsOneScheduler(int seed) {
    List<TimedWork> work = saturating(seed);
    SimulationResult one = run("one", work, QUEUES);
    assertThat(one.allocatedWhileWaiting(Resources.CPU).orElseThrow()).isGreaterThan(80);

    for (String how : List.of("cells", "offers")) {
      SimulationResult result = run(how, work, QUEUES);

      assertThat(result.finished()).as(how).isEqualTo(work.size());
      // Room that is gathered for a framework's large task is not lent meanwhile.
      assertThat(result.endTime())
          .as(how)
          .isLessThan(one.endTime().multipliedBy(how.equals("cells") ? 105 : 110).dividedBy(100));
      assertThat(result.figures().queue("a").orElseThrow().waitTime(100))
          .as(how)
          .isGreaterThan(ofMinutes(10));
      assertThat(result.cells()).hasSize(how.equals("cells") ? 4 : 0);
    }
  }

  @ParameterizedTest
  @CsvSource({"offers, no-offer", "cells, no-cell"})
  void whatCannotRunIsRejectedOrLeftWaitingAndTheRunEnds(String how, String code) {
    List<QueueSpec> queues =
        List.of(
            QueueSpec.builder("a").maxContainer(Resources.ofUnits(8, 0)).maxRunning(1).build(),
            QUEUES.get(1));
    List<TimedWork> work = new ArrayList<>();
    for (String spec : List.of("one a 1", "two a 1", "large a 9", "huge b 99", "lost c 1")) {
      String[] words = spec.split(" ", -1);
      Work each =
          Work.builder(Request.of(words[0], Resources.ofUnits(Long.parseLong(words[2]), 1)))
              .queue(words[1])
              .build();
      work.add(TimedWork.of(each, Duration.ZERO, ofSeconds(10)));
    }
    SimulationResult result = run(how, work, queues);

    assertThat(result.endTime()).hasSeconds(20);
    assertThat(result.rejected().values())
        .extracting(Rejection::code)
        .containsExactlyInAnyOrder("unknown-queue", "container-too-large");
    assertThat(result.leftWaiting().get("huge").code()).isEqualTo(code);
    assertThat(result.figures().queue("b").orElseThrow().waiting()).isOne();
  }

  @Test
  void workThatNoCellHasIsCountedAsAtTheRouter() {
    Work huge = Work.builder(Request.of("huge", Resources.ofUnits(99, 1))).queue("a").build();

    SimulationResult result =
        run("cells", List.of(TimedWork.of(huge, Duration.ZERO, ofSeconds(10))), QUEUES);

    assertThat(result.leftWaiting().get("huge").code()).isEqualTo("no-cell");
    assertThat(result.figures().waitingByReason()).isEqualTo(Map.of("at-router", 1));
  }

  @Test
  void gangsOfTwoFrameworksThatEachNeedMostOfTheClusterTakeTurns() {
    List<TimedWork> work =
        Stream.of("a", "b")
            .flatMap(
                queue ->
                    Work.builder(Request.of(queue, Resources.ofUnits(16, 1)))
                        .queue(queue)
                        .gang(queue, 50)
                        .build()
                        .copies(50)
                        .stream())
            .map(each -> TimedWork.of(each, Duration.ZERO, ofSeconds(10)))
            .toList();

    assertThat(run("offers", work, QUEUES).endTime()).hasSeconds(20);
  }

  @ParameterizedTest
  @CsvSource({"1, 32", "8, 16"})
  void aLargeJobOrAGangIsNotStarvedOfOffersBySmallJobs(int members, int cpus) {
    Random random = new Random(1);
    List<TimedWork> work = new ArrayList<>();
    Work.builder(Request.of("small", Resources.ofUnits(4, 1)))
        .queue("a")
        .build()
        .copies(4000)
        .forEach(
            each ->
                work.add(TimedWork.of(each, Duration.ZERO, ofSeconds(100 + random.nextInt(100)))));
    Work.Builder large = Work.builder(Request.of("large", Resources.ofUnits(cpus, 1))).queue("b");
    (members > 1 ? large.gang("g", members) : large)
        .build()
        .copies(members)
        .forEach(each -> work.add(TimedWork.of(each, ofSeconds(10), ofSeconds(10))));

    SimulationResult result = run("offers", work, QUEUES);
    assertThat(result.finished()).isEqualTo(work.size());
    assertThat(result.endTime()).isGreaterThan(ofMinutes(30));
    assertThat(result.figures().queue("b").orElseThrow().waitTime(100)).isLessThan(ofMinutes(6));
  }

  @Test
  void aFederationsCalendarCanBeWatchedAsAReportDoes() {
    List<List<CalendarEntry>> seen = new ArrayList<>();
    Work work = Work.of(Request.of("w", Resources.ofUnits(1, 1)));
    Simulation.of(cluster(), List.of(TimedWork.of(work, Duration.ZERO, ofSeconds(1))))
        .federate("cell", Cluster::builder)
        .watchCalendar((time, calendar) -> seen.add(calendar))
        .run();
    assertThat(seen).isNotEmpty().allMatch(List::isEmpty);
  }

  @Test
  void whatAFederationCannotDoIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Simulation.of(cluster(), List.of()).federate("zone", Cluster::builder).run())
        .withMessageContaining("has no label zone");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Simulation.of(cluster(), List.of())
                    .federate("cell", Cluster::builder)
                    .offers()
                    .run())
        .withMessageContaining("together with offers");
  }
}
