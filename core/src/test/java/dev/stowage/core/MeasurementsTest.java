package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stowage.spi.Measurement;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MeasurementsTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final Cluster cluster = Cluster.of(List.of(machine("a"), machine("b")));

  private static Machine machine(String id) {
    return Machine.of(id, Resources.ofUnits(100, 0));
  }

  private static Resources cpus(long count) {
    return Resources.ofUnits(count, 0);
  }

  private static Measurements.Builder at(long seconds, String machineId) {
    return Measurements.builder(machineId, START.plusSeconds(seconds));
  }

  private void run(String name, long cpus, String machineId) {
    cluster.placeOn(Request.of(name, cpus(cpus)), machineId).orThrow();
  }

  private MachineStatus a() {
    return cluster.machine("a").orElseThrow();
  }

  @Test
  void theLoadIsWhatWasMeasuredPlusWhatTheMeasurementLeavesOut() {
    run("measured", 40, "a");
    run("starting", 3, "a");
    cluster.holdOn(Request.of("held", cpus(2)), "a");
    assertThat(a().load()).isEqualTo(cpus(45));

    cluster.report(at(0, "a").use(cpus(10)).starting("starting").build());
    run("later", 7, "a");
    assertThat(a().load()).isEqualTo(cpus(10 + 3 + 2 + 7));

    cluster.report(at(1, "a").container("later", cpus(1)).container("measured", cpus(9)).build());
    assertThat(a().load()).isEqualTo(cpus(10 + 3 + 2 + 1));

    cluster.stop("later");
    assertThat(a().load()).isEqualTo(cpus(10 + 3 + 2));
  }

  @Test
  void figuresBecomeStaleOneByOne_andTheLoadFallsBackOnEstimates() {
    cluster.updateMachine(machine("a").toBuilder().metric("heat", 20).build());
    run("web", 40, "a");
    cluster.report(at(0, "a").use(cpus(10)).metric("heat", 70).build());
    cluster.report(at(100, "a").container("web", cpus(8)).build());
    assertThat(cluster.nextStaleTime()).contains(START.plusSeconds(300));

    cluster.setTime(START.plusSeconds(299));
    assertThat(a().load()).isEqualTo(cpus(10));
    assertThat(a().metric("heat")).hasValue(70);

    cluster.setTime(START.plusSeconds(300));
    assertThat(a().load()).isEqualTo(cpus(8));
    assertThat(a().metric("heat")).hasValue(20);
    assertThat(a().measuredMetrics()).containsEntry("heat", Measurement.of(70.0, START).asStale());

    cluster.report(at(400, "b").use(cpus(1)).build());
    assertThat(a().load()).isEqualTo(cpus(40));
    assertThat(cluster.measuredUse("web"))
        .contains(Measurement.of(cpus(8), START.plusSeconds(100)).asStale());
    assertThat(a().measuredUseOfContainers()).isEqualTo(cpus(8));
  }

  @Test
  void aLateReportIsPassedOver_orIsStaleAsItComes() {
    cluster.report(at(1000, "a").use(cpus(10)).build());

    cluster.report(at(990, "a").use(cpus(99)).build());
    cluster.report(at(0, "b").use(cpus(99)).build());

    assertThat(a().load()).isEqualTo(cpus(10));
    assertThat(cluster.machine("b").orElseThrow().measuredUse().orElseThrow().isStale()).isTrue();
  }

  @Test
  void aReportFromAWrongClockDoesNoLastingHarm() {
    cluster.report(Measurements.builder("a", Instant.MAX).use(cpus(99)).build());
    assertThat(cluster.nextStaleTime()).isEmpty();

    cluster.setTime(START);
    cluster.report(at(0, "a").use(cpus(10)).build());

    assertThat(a().load()).isEqualTo(cpus(10));
  }

  @Test
  void figuresGoWithTheirContainerOrMachine_butSurviveAWhatIf() {
    run("web", 40, "a");
    assertThat(cluster.report(at(0, "b").container("web", cpus(1)).build())).isTrue();
    assertThat(cluster.measuredUse("web")).isEmpty();
    cluster.report(at(0, "a").container("web", cpus(8)).metric("heat", 70).build());

    cluster.trial(Plan.builder().dropMachine("a").addMachine(machine("a")).build());
    assertThat(a().load()).isEqualTo(cpus(8));

    cluster.stop("web");
    cluster.start("web");
    assertThat(cluster.measuredUse("web")).isEmpty();

    cluster.dropMachine("a");
    assertThat(cluster.report(at(0, "a").use(cpus(1)).build())).isFalse();
    cluster.addMachine(machine("a"));
    assertThat(a().metric("heat")).isEmpty();
  }

  @Test
  void aSnapshotKeepsItsFigures_andACopyAgesThemByItself() {
    Snapshot unmeasured = cluster.snapshot();
    cluster.report(at(0, "a").use(cpus(10)).build());
    Snapshot measured = cluster.snapshot();
    Cluster copy =
        Cluster.builder().from(measured).measurementsStaleAfter(Duration.ofSeconds(1)).build();
    assertThat(copy.machine("a").orElseThrow().load()).isEqualTo(cpus(10));

    copy.setTime(START.plusSeconds(1));
    cluster.report(at(1, "a").use(cpus(20)).build());

    assertThat(copy.machine("a").orElseThrow().load()).isEqualTo(Resources.NONE);
    assertThat(measured.machine("a").orElseThrow().load()).isEqualTo(cpus(10));
    assertThat(measured).isEqualTo(unmeasured);
  }

  @Test
  void subscribersHearOfReportsAndOfStaleness_andListenersOfNeither() {
    List<List<String>> heard = new ArrayList<>();
    List<List<Change>> changes = new ArrayList<>();
    Subscription subscription = cluster.subscribeToMeasurements(heard::add);
    cluster.addListener(changes::add);

    cluster.report(at(0, "a").metric("heat", 1).build());
    cluster.setTime(START.plusSeconds(1));
    cluster.report(at(300, "b").metric("heat", 1).build());
    subscription.close();
    cluster.report(at(301, "b").metric("heat", 1).build());

    assertThat(heard).containsExactly(List.of("a"), List.of("b", "a"));
    assertThat(changes).isEmpty();
  }

  @Test
  void badFiguresAreRefused_andTheLargestDoNotOverflow() {
    assertThatIllegalArgumentException().isThrownBy(() -> at(0, "a").metric("heat", Double.NaN));
    assertThatIllegalArgumentException().isThrownBy(() -> at(0, "a").use(Resources.of(-1, 0)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> machine("a").toBuilder().pricePerHour(-1));
    assertThatIllegalStateException()
        .isThrownBy(() -> cluster.whatIf(whatIf -> cluster.report(at(0, "a").build())));

    Resources most = Resources.of(Long.MAX_VALUE, Long.MAX_VALUE);
    cluster.report(at(0, "a").use(most).build());
    run("web", 1, "a");

    assertThat(a().load()).isEqualTo(most);
    assertThat(
            cluster
                .place(Request.of("next", cpus(1)), "least-loaded")
                .orThrow()
                .container()
                .machineId())
        .isEqualTo("b");
  }
}
