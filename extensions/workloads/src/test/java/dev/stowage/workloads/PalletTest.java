package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A task takes a tenth of a CPU, and a container nothing for itself. */
class PalletTest {
  private Host host =
      new Host(
          machine("far", 8, "zone=b", "rack=3"), machine("home", 5, "zone=a", "rack=1"),
          machine("rack", 8, "zone=a", "rack=1"), machine("zone", 8, "zone=a", "rack=2"));

  private static AdaptiveApplication.Builder app(String name) {
    return AdaptiveApplication.builder(
            work(name, 1), request(name, 0).build(), ofSeconds(1), ofSeconds(10))
        .machine("home")
        .headroom(0)
        .maxMilliCpu(8000);
  }

  private void load(int tasks) {
    host.workloads.reportLoad("app", tasks);
    host.pass(60);
  }

  private List<Run> workers() {
    return host.running.values().stream()
        .filter(run -> run.task().equals(AdaptiveApplication.EXECUTION))
        .toList();
  }

  /** Each as its machine, its tasks and its tenths of a CPU. */
  private List<String> layout() {
    return workers().stream()
        .map(
            run ->
                run.container().machineId()
                    + " "
                    + run.share()
                    + "/"
                    + run.container().request().resources().milliCpu() / 100)
        .toList();
  }

  @Test
  void aMachineThatHasGoneNoLongerSetsTheSizeOfWhatWaits() {
    host = new Host(machine("home", 4), machine("huge", 64));
    host.apply(app("app").maxMilliCpu(64_000).build());
    host.cluster.dropMachine("huge");
    load(300);
    assertThat(host.scheduler.control().demand())
        .isNotEmpty()
        .allMatch(job -> job.get(0).request().resources().milliCpu() <= 4000);
    host.cluster.addMachine(machine("new", 4));
    host.pass(60);
    assertThat(layout()).anyMatch(each -> each.matches("new .*/40"));
  }

  private void occupy(String machine, int cpus) {
    host.cluster.placeOn(request("on-" + machine, cpus).build(), machine).orThrow();
  }

  private void reportHalfSpeed(Run run) {
    host.workloads.reportProgress(run.id(), run.share(), ofSeconds(20));
    host.pass(0);
  }

  @Test
  void thePalletGoesWhereItIsAskedOrElseAnywhere() {
    host.apply(app("app").build());
    occupy("home", 4);
    host.apply(app("other").build());

    assertThat(host.machinesOf("app")).containsExactly("home");
    assertThat(host.machinesOf("other")).containsExactly("far");
  }

  @Test
  void itWidensRingByRingShrinksFromTheOutsideAndFreesEverything() {
    host.apply(app("app").build());
    load(30);
    assertThat(layout()).containsExactly("home 30/30");
    load(130);
    assertThat(layout()).containsExactly("home 40/40", "rack 80/80", "zone 10/10");
    load(210);
    assertThat(layout()).containsExactly("home 40/40", "rack 80/80", "zone 80/80", "far 10/10");
    load(50);
    assertThat(layout()).containsExactly("home 40/40", "rack 10/10");

    host.workloads.delete("app");
    host.pass(0);
    assertThat(host.running).isEmpty();
    assertThat(host.cluster.snapshot().containers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"COST, far", "LATENCY, rack", "BALANCE, rack"})
  void aFarMachineThatIsAwakeIsCheaperThanWakingANearOne(
      AdaptiveApplication.Aim aim, String chosen) {
    occupy("home", 4);
    occupy("far", 1);
    host.apply(app("app").aim(aim).build());
    load(10);

    assertThat(layout()).containsExactly(chosen + " 10/10");
  }

  @Test
  void balanceMakesEqualContainersOnTheEmptiestMachines() {
    host.apply(app("app").aim(AdaptiveApplication.Aim.BALANCE).build());
    load(90);

    assertThat(layout()).containsExactly("far 45/45", "rack 45/45");
  }

  @Test
  void layersThatAreThereOutweighDistance() {
    occupy("home", 4);
    host.cluster.updateMachine(
        machine("zone", 8, "zone=a", "rack=2").toBuilder().image("big", 1).build());
    host.apply(app("app").layer("big", 1L << 30).build());
    load(10);

    assertThat(layout()).containsExactly("zone 10/10");
  }

  @Test
  void oneThatIsBehindGrowsInPlace() {
    host.apply(app("app").build());
    load(20);
    reportHalfSpeed(workers().get(0));

    assertThat(layout()).containsExactly("home 20/40");
  }

  @Test
  void failingThatItsTasksGoToOthers() {
    host.apply(app("app").build());
    load(60);
    reportHalfSpeed(workers().get(0));

    assertThat(layout()).containsExactly("home 20/40", "rack 40/40");
    assertThat(host.noticed(Notice.Kind.BEHIND))
        .containsExactly("app/execution-2: its tasks went to others");
  }

  @Test
  void failingThatItMigratesAndWorksOnUntilThen() {
    host.apply(app("app").build());
    load(40);
    reportHalfSpeed(workers().get(0));
    assertThat(layout()).containsExactly("home 40/40", "rack 0/40");

    host.pass(5);
    assertThat(layout()).containsExactly("rack 40/40");
  }

  @Test
  void tasksThatAreSlowEverywhereGetMoreRoomAndNoEndlessMigration() {
    host.apply(app("app").build());
    load(80);
    for (int round = 0; round < 20; round++) {
      for (Run run : workers()) {
        long milliCpu = run.container().request().resources().milliCpu();
        host.workloads.reportProgress(
            run.id(), run.share(), Duration.ofMillis(run.share() * 2_000_000 / milliCpu));
      }
      host.pass(10);
    }
    assertThat(host.noticed(Notice.Kind.BEHIND))
        .filteredOn(each -> each.endsWith("migrates"))
        .hasSizeLessThan(2);
    assertThat(workers())
        .allMatch(run -> run.share() * 200 <= run.container().request().resources().milliCpu());
    assertThat(workers().stream().mapToLong(Run::share).sum()).isEqualTo(80);
  }

  @Test
  void palletsThatChooseTheSameRoomTryAgain() {
    host.apply(app("app").build());
    host.apply(app("other").build());
    host.workloads.reportLoad("other", 30);
    load(30);

    assertThat(layout()).containsExactly("home 30/30", "rack 30/30");
    // The second numbered a container for the plan that lost.
    assertThat(host.names()).contains("other/execution-2", "app/execution-3");
  }

  @Test
  void aMachineThatRefusesForAHiddenReasonIsPassedOver() {
    occupy("home", 4);
    host.cluster
        .placeOn(
            request("shy", 1)
                .affinity(Affinity.apartFrom(Selector.ALL, MachineView.ID_KEY))
                .build(),
            "rack")
        .orThrow();
    host.apply(app("app").build());
    load(10);

    assertThat(layout()).containsExactly("zone 10/10");
  }

  @Test
  void itTakesWhatItsCeilingAllows() {
    QueueSpec capped = QueueSpec.builder("q").ceiling(Quota.of(Resources.ofUnits(7, 0))).build();
    host = new Host(options -> options.queues(List.of(capped)), List.of(), machine("home", 20));
    host.apply(app("app").build());
    load(160);

    assertThat(layout()).containsExactly("home 160/60");
    assertThat(host.status("app").settled()).isFalse();
  }

  @Test
  void whatFindsNoRoomIsOrderedMachinesAndWhatIsLostIsPlannedAgain() {
    host = new Host(options -> options, List.of(MachineType.of(machine("t", 8), 1)));
    host.apply(app("app").build());
    load(200);
    assertThat(host.fleet()).hasSize(3);

    host.cluster.dropMachine("t-3");
    host.pass(60);
    assertThat(host.status("app").settled()).isTrue();
    assertThat(host.fleet()).hasSize(3);
  }

  @Test
  void aNewImageReplacesTheContainersWithoutAGap() {
    host.apply(app("app").layer("v1", 1).build());
    load(20);
    host.beforeStop = run -> assertThat(host.readyOf("app")).isEqualTo(3);

    host.apply(app("app").layer("v2", 1).build());

    assertThat(workers())
        .singleElement()
        .satisfies(run -> assertThat(run.container().request().images()).containsExactly("v2"));
  }

  @Test
  void whatWaitsIsNoLargerThanTheMachinesThatCanBeHad() {
    host = new Host(options -> options, List.of(MachineType.of(machine("t", 2), 1)));
    host.apply(app("app").build());
    load(200);

    assertThat(host.status("app").settled()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {110, 160})
  void anUpdateEndsEvenIfBothVersionsDoNotFit(int tasks) {
    host = new Host(machine("home", 17));
    host.apply(app("app").layer("v1", 1).build());
    load(tasks);
    host.apply(app("app").layer("v2", 1).build());
    host.pass(3600);

    assertThat(host.status("app").settled()).isTrue();
    assertThat(workers()).allMatch(run -> run.container().request().images().contains("v2"));
  }

  @Test
  void aContainerThatNeverBecomesReadyIsReplacedOrDropped() {
    host.apply(app("app").build());
    load(40);
    host.becomesReady = run -> false;
    load(80);
    host.pass(600);
    assertThat(host.noticed(Notice.Kind.FAILED))
        .containsExactly("app/execution-3: it did not become ready");
    assertThat(host.names()).contains("app/execution-4");

    load(0);
    assertThat(workers()).isEmpty();
  }

  @Test
  void absurdlyFastReportsStillLeaveTheWholeLoadSharedOut() {
    host.apply(app("app").build());
    load(120);
    assertThat(workers()).hasSize(2);
    workers().forEach(run -> host.workloads.reportProgress(run.id(), Long.MAX_VALUE, ofSeconds(1)));
    host.pass(0);
    assertThat(workers()).allMatch(run -> run.share() >= 0);
    assertThat(workers().stream().mapToLong(Run::share).sum()).isEqualTo(120);
    assertThat(workers()).hasSizeLessThanOrEqualTo(2);
  }
}
