package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Container;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.workloads.internal.job.Timetable;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTest {
  private final Host host = new Host(machine("m", 4), machine("n", 4));

  /** From tasks such as "c a b": c, after a and b. */
  private static BatchJob.Builder graph(String... tasks) {
    BatchJob.Builder job = BatchJob.builder("j");
    for (String task : tasks) {
      List<String> names = List.of(task.split(" "));
      job.task(work(names.get(0), 1), names.subList(1, names.size()));
    }
    return job;
  }

  private void end(String name, boolean success) {
    host.exit(name, success);
    host.pass(60);
  }

  @Test
  void aTaskIsRetriedButALostMachineCostsItNothing() {
    host.apply(graph("a", "b").retries(1).parallelism(1).build());
    host.cluster.dropMachine("m");
    host.pass(0);
    end("j/a", false);
    assertThat(host.names()).containsExactly("j/a");
    end("j/a", false);
    end("j/b", true);

    WorkloadStatus status = host.status("j");
    assertThat(List.of(status.succeeded(), status.failed())).containsExactly(1L, 1L);
    assertThat(status.settled()).isTrue();
    assertThat(host.cluster.snapshot().containers()).isEmpty();
  }

  @Test
  void aFailureCancelsWhatDependsOnItAndNothingElse() {
    host.apply(graph("d b c", "b a", "c a", "e d", "f c", "a").build());
    end("j/a", true);
    assertThat(host.names()).containsExactly("j/b", "j/c");
    end("j/b", false);
    end("j/c", true);

    assertThat(host.names()).containsExactly("j/f");
    assertThat(host.noticed(Notice.Kind.CANCELLED))
        .containsExactly("j/d: b failed", "j/e: b failed");
  }

  @Test
  void aCycleOrAnUnknownNameIsRejectedByName() {
    assertThatThrownBy(() -> graph("x a", "a b", "b c", "c a").build())
        .hasMessage("there is a cycle: a after b after c after a");
    assertThatThrownBy(() -> graph("a a").build()).hasMessage("there is a cycle: a after a");
    assertThatThrownBy(() -> graph("a", "b a z").build())
        .hasMessage("b is after z, which does not exist");
  }

  @Test
  void aVeryLongChainNeedsNoDeepStack() {
    Map<String, List<String>> after = new HashMap<>(Map.of("0", List.of()));
    IntStream.range(1, 100_000).forEach(i -> after.put("" + i, List.of("" + (i - 1))));

    assertThat(TaskGraph.of(after).failed("0")).hasSize(99_999);
  }

  @Test
  void tasksWaitOutAFullQueueAndFailOnAMissingOne() {
    Host capped =
        new Host(
            options -> options.queues(List.of(QueueSpec.builder("q").maxWaiting(1).build())),
            List.of(),
            machine("m", 4));
    capped.apply(
        graph("a", "b", "c")
            .task(Work.builder(request("d", 1).build()).queue("none").build(), List.of())
            .build());

    assertThat(capped.names()).containsExactly("j/a", "j/b", "j/c");
    assertThat(capped.noticed(Notice.Kind.FAILED)).containsExactly("j/d: there is no queue none");
  }

  @Test
  void aGroupGoesWhereAllOfItFits() {
    host.submit(List.of(work("other", 2)));
    host.pass(0);
    Request group =
        Group.of(
            "g",
            List.of(
                request("app", 2).image("app").build(),
                request("proxy", 1).image("proxy").port(HostPort.parse("80")).build()));

    host.apply(BatchJob.builder("j").tasks(List.of(Work.of(group))).build());

    Container placed = host.run("j/g").container();
    assertThat(placed.machineId()).isEqualTo("n");
    assertThat(placed.request().images()).containsExactly("app", "proxy");
    assertThat(placed.request().ports()).hasSize(1);
  }

  @Test
  void aGroupHasOnlyWhatSuitsEveryMember() {
    Request tolerant =
        request("a", 1)
            .tolerate(Toleration.of("x"))
            .tolerate(Toleration.of("y"))
            .gpus(GpuRequest.share(300).ofModels(List.of("T4", "V100")))
            .build();
    Request fussy =
        request("b", 1)
            .tolerate(Toleration.of("y"))
            .gpus(GpuRequest.share(200).ofModels(List.of("T4")))
            .build();

    Request group = Group.of("g", List.of(tolerant, fussy));

    assertThat(group.tolerations()).containsExactly(Toleration.of("y"));
    assertThat(group.gpus()).isEqualTo(GpuRequest.share(500).ofModels(List.of("T4")));
    assertThatThrownBy(
            () -> Group.of("g", List.of(fussy, request("c", 1).gpus(GpuRequest.whole(1)).build())))
        .hasMessageContaining("whole GPUs");
  }

  @ParameterizedTest
  @CsvSource({"SKIP, 00:00", "ALLOW, 00:00 00:10 00:20", "REPLACE, 00:20"})
  void runsOverlapByTheRule(CronJob.Overlap overlap, String running) {
    host.apply(CronJob.of(graph("a").build(), "*/10 * * * *", ZoneOffset.UTC, overlap));
    host.pass(1200);

    assertThat(host.names())
        .containsExactlyElementsOf(
            Stream.of(running.split(" ")).map(time -> "j/1970-01-01T" + time + "Z/a").toList());
  }

  @Test
  void missedTimesRunOnce() {
    host.apply(CronJob.of(graph("a").build(), "5 * * * *", ZoneOffset.UTC, CronJob.Overlap.ALLOW));
    host.millis = Duration.ofDays(3).toMillis();
    host.pass(0);

    assertThat(host.running).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "30 2 * * * | 2026-03-28T00:00Z | 03-28T01:30 03-29T01:00 03-30T00:30",
        "30 2 * * * | 2026-10-24T12:00Z | 10-25T00:30 10-26T01:30",
        "30 2 * * * | 2026-10-25T01:10Z | 10-26T01:30",
        "30 * * * * | 2026-10-25T00:00Z | 10-25T00:30 10-25T01:30 10-25T02:30",
        "30 * * * * | 2026-03-29T00:00Z | 03-29T00:30 03-29T01:30 03-29T02:30",
        "0 9 13 * FRI | 2026-01-01T00:00Z | 01-02T08:00 01-09T08:00 01-13T08:00",
        "0 0 31 * * | 2026-01-31T12:00Z | 03-30T22:00 05-30T22:00",
        "0 12 * * 0 | 2026-01-01T00:00Z | 01-04T11:00 01-11T11:00"
      })
  void timesInParisSurviveItsChangesOfClock(String schedule, ZonedDateTime from, String times) {
    Timetable timetable = new Timetable(schedule, ZoneId.of("Europe/Paris"));
    Instant time = from.toInstant();
    for (String expected : times.split(" ", -1)) {
      time = timetable.next(time).orElseThrow();
      assertThat(time).isEqualTo("2026-" + expected + ":00Z");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "* * * *", "61 * * * *", "0 0 30 2 *", "a b c d e", "*/0 * * * *"})
  void aBadScheduleIsNamed(String schedule) {
    assertThatThrownBy(
            () -> CronJob.of(graph("a").build(), schedule, ZoneOffset.UTC, CronJob.Overlap.SKIP))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("the schedule '" + schedule + "'");
  }
}
