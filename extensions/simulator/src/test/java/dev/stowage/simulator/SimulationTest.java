package dev.stowage.simulator;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SimulationTest {
  private final List<String> log = new ArrayList<>();

  private static Work.Builder cpu(String name, int cpus) {
    return Work.builder(Request.of(name, Resources.ofUnits(cpus, 0)));
  }

  private static TimedWork timed(Work.Builder work, int submit, int duration) {
    return TimedWork.of(work.build(), ofSeconds(submit), ofSeconds(duration));
  }

  private Simulation onFourCpus(TimedWork... work) {
    return Simulation.of(
            Cluster.of(List.of(Machine.of("m", Resources.ofUnits(4, 0)))), List.of(work))
        .log(
            entry ->
                log.add(
                    (entry.time().toSeconds()
                            + " "
                            + entry.kind()
                            + " "
                            + entry.container()
                            + " "
                            + entry.machine())
                        .replaceAll(" +", " ")
                        .strip()));
  }

  @Test
  void allOfAnInstantIsAppliedBeforeScheduling() {
    SimulationResult result =
        onFourCpus(
                timed(cpu("low", 4), 10, 0),
                timed(cpu("first", 4), 0, 10),
                timed(cpu("high", 2).priority(1), 10, 10))
            .run();

    assertThat(log)
        .containsExactly(
            "0 SUBMITTED first",
            "0 STARTED first m",
            "10 FINISHED first m",
            "10 SUBMITTED low",
            "10 SUBMITTED high",
            "10 STARTED high m",
            "20 FINISHED high m",
            "20 STARTED low m",
            "20 FINISHED low m");
    assertThat(result.allocated("cpu")).hasValue(75);
    assertThat(result.allocatedWhileWaiting("cpu")).hasValue(50);
    assertThat(result.allocated("gpu")).isEmpty();
  }

  @Test
  void aVictimRunsThroughItsGraceAndLaterAllOverAgain() {
    SimulationResult result =
        onFourCpus(timed(cpu("low", 4), 0, 100), timed(cpu("high", 4).priority(1), 10, 5)).run();

    assertThat(log)
        .endsWith(
            "10 WARNED low m",
            "40 EVICTED low m",
            "40 STARTED high m",
            "45 FINISHED high m",
            "45 STARTED low m",
            "145 FINISHED low m");
    assertThat(result.endTime()).hasSeconds(145);
    assertThat(result.finished()).isEqualTo(2);
  }

  @Test
  void aVictimThatEndsWithItsGraceHasFinished() {
    onFourCpus(timed(cpu("low", 4), 0, 40), timed(cpu("high", 4).priority(1), 10, 5)).run();

    assertThat(log)
        .endsWith(
            "10 WARNED low m", "40 FINISHED low m", "40 STARTED high m", "45 FINISHED high m");
  }

  @Test
  void theRunEndsWithWhatCouldNotRunAndWhy() {
    SimulationResult result =
        onFourCpus(timed(cpu("huge", 5), 0, 1), timed(cpu("astray", 1).queue("nope"), 3, 1)).run();

    assertThat(result.leftWaiting().get("huge").code()).isEqualTo("never-fits");
    assertThat(result.rejected().get("astray").code()).isEqualTo("unknown-queue");
    assertThat(result.endTime()).hasSeconds(3);
  }

  @Test
  void machinesCanComeAndGoAndARunCanBeCutShort() {
    SimulationResult result =
        onFourCpus(timed(cpu("a", 4), 0, 100))
            .at(
                ofSeconds(20),
                cluster -> cluster.addMachine(Machine.of("n", Resources.ofUnits(8, 0))))
            .at(ofSeconds(10), cluster -> cluster.dropMachine("m"))
            .until(ofSeconds(110))
            .run();

    assertThat(log)
        .endsWith("10 MACHINE_REMOVED m", "10 LOST a m", "20 MACHINE_ADDED n", "20 STARTED a n");
    assertThat(result.finished()).isZero();
    assertThat(result.allocated("cpu")).hasValue(100 * ((4 * 10 + 4 * 90) / (4 * 10 + 8 * 90.0)));
  }

  @Test
  void samplesCatchABriefRushInALongRun() {
    Map<Long, Integer> waiting = new TreeMap<>();

    onFourCpus(
            timed(cpu("service", 3), 0, 10_000_000),
            timed(cpu("a", 1), 5, 10),
            timed(cpu("b", 1), 5, 10))
        .sample(
            (time, figures) ->
                waiting.put(time.toSeconds(), figures.waitingByReason().getOrDefault("no-room", 0)))
        .run();

    assertThat(waiting).isEqualTo(Map.of(0L, 0, 5L, 1, 15L, 0, 25L, 0, 10_000_000L, 0));
  }

  private static TimedWork timed(String name, int cpus, int submit, String... after) {
    return TimedWork.of(
            Work.of(Request.of(name, Resources.ofUnits(cpus, 0))),
            Duration.ofSeconds(submit),
            Duration.ofSeconds(100))
        .withAfter(List.of(after));
  }

  @Test
  void workFollowsWhatItIsAfterAndFallsWithIt() {
    List<String> log = new ArrayList<>();
    List<TimedWork> work =
        List.of(
            timed("b", 1, 0, "a"),
            timed("a", 1, 5),
            timed("late", 1, 500, "a"),
            timed("vast", Integer.MAX_VALUE, 7),
            timed("c", 1, 0, "vast", "a"),
            timed("d", 1, 9, "c"),
            timed("large", 9, 0),
            timed("e", 1, 0, "large"));

    SimulationResult result =
        Simulation.of(Cluster.of(List.of(Machine.of("m", Resources.ofUnits(4, 0)))), work)
            .log(
                entry ->
                    log.add(
                        entry.time().toSeconds() + " " + entry.kind() + " " + entry.container()))
            .run();

    assertThat(log)
        .filteredOn(line -> !line.contains("SUBMITTED"))
        .containsExactly(
            "5 STARTED a",
            "7 REJECTED vast",
            "7 REJECTED c",
            "9 REJECTED d",
            "105 FINISHED a",
            "105 STARTED b",
            "205 FINISHED b",
            "500 STARTED late",
            "600 FINISHED late");
    assertThat(result.rejected().get("d").code()).isEqualTo("dependency-failed");
    assertThat(result.leftWaiting().get("e").code()).isEqualTo("after");
  }

  @Test
  void aMachineIsPaidForFromItsOrderUntilItsRemoval() {
    List<String> log = new ArrayList<>();
    MachineType type =
        MachineType.of(Machine.of("t", Resources.ofUnits(4, 0)), 36)
            .withBootTime(Duration.ofSeconds(60));

    SimulationResult result =
        Simulation.of(Cluster.of(List.of()), List.of(timed("a", 1, 10), timed("b", 1, 30)))
            .machineTypes(List.of(type))
            .log(
                entry ->
                    log.add(
                        entry.time().toSeconds()
                            + " "
                            + entry.kind()
                            + " "
                            + entry.machine()
                            + " "
                            + entry.detail()))
            .run();

    assertThat(log)
        .filteredOn(line -> line.contains("t-"))
        .containsExactly(
            "10 MACHINE_ADDED t-1 t",
            "70 STARTED t-1 ",
            "70 STARTED t-1 ",
            "170 FINISHED t-1 ",
            "170 FINISHED t-1 ",
            "770 MACHINE_REMOVED t-1 ");
    assertThat(result.cost()).hasValueCloseTo(7.6, within(1e-9));
    assertThat(result.allocatedOn("t-1", Resources.CPU))
        .isCloseTo(2000.0 * 100 / 760, within(1e-9));
  }

  @Test
  void evictionsThatWaitForTheirHostAreConfirmedAtOnce() {
    Request whole = Request.of("low", Resources.ofUnits(1, 1));
    List<TimedWork> work =
        List.of(
            TimedWork.of(Work.of(whole), Duration.ZERO, Duration.ofHours(1)),
            TimedWork.of(
                Work.builder(whole.named("high")).priority(1).build(),
                ofSeconds(10),
                ofSeconds(60)));

    SimulationResult result =
        Simulation.of(Cluster.of(List.of(Machine.of("m", whole.resources()))), work)
            .scheduler(options -> options.confirmEvictions(true))
            .run();

    assertThat(result.submitted()).isEqualTo(2);
    assertThat(result.endTime()).isEqualTo(ofSeconds(10 + 30 + 60 + 3600));
  }
}
