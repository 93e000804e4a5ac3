package dev.stowage.simulator;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueFigures;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReferenceScenarioTest {
  private final Map<String, Long> milliCpus = new HashMap<>();
  private final Map<LogEntry.Kind, Integer> ofServices = new EnumMap<>(LogEntry.Kind.class);
  private long guarantee;
  private long returningUse;
  private Duration recoveredAt = ReferenceScenario.LENGTH;
  private long warnedWhileRecovering;
  private int lost;

  private void watch(LogEntry entry) {
    if (entry.container().startsWith("services.")) {
      ofServices.merge(entry.kind(), 1, Integer::sum);
    }
    if (entry.kind() == LogEntry.Kind.WARNED
        && entry.time().compareTo(ReferenceScenario.TEAM_RETURNS) >= 0
        && entry.time().compareTo(recoveredAt) < 0) {
      warnedWhileRecovering += milliCpus.get(entry.container());
    }
    lost += entry.kind() == LogEntry.Kind.LOST ? 1 : 0;
    if (entry.container().startsWith("batch.t0/") && entry.kind() == LogEntry.Kind.STARTED) {
      returningUse += milliCpus.get(entry.container());
      // Within one container of it, since none may take a claimant above its guarantee.
      if (returningUse > guarantee - 8000 && entry.time().compareTo(recoveredAt) < 0) {
        recoveredAt = entry.time();
      }
    }
  }

  @Test
  void itRunsHotAndStarvesNobody() {
    List<Machine> machines = ReferenceScenario.machines();
    List<TimedWork> work = new ReferenceScenario().work();
    work.forEach(
        each -> milliCpus.put(each.work().name(), each.work().request().resources().milliCpu()));
    guarantee =
        Math.round(
            machines.stream().mapToLong(each -> each.capacity().milliCpu()).sum()
                * ReferenceScenario.RETURNING_PERCENT
                / 100);

    SimulationResult result =
        Simulation.of(Cluster.of(machines), work)
            .scheduler(
                scheduler -> scheduler.queues(ReferenceScenario.queues()).ticker(System::nanoTime))
            .at(ReferenceScenario.RACK_FAILS, ReferenceScenario::loseRack)
            .until(ReferenceScenario.LENGTH)
            .log(this::watch)
            .run();

    Figures figures = result.figures();
    QueueFigures root = figures.queues().get(0);
    Duration interactiveWait = figures.queue("interactive").orElseThrow().waitTime(95);
    Duration recovery = recoveredAt.minus(ReferenceScenario.TEAM_RETURNS);
    System.out.printf(
        "running %d, waiting %d, evicted %d, CPU while waiting %.2f%%, recovery %s, interactive p95 %s, decisions %d, p50 %s, p99 %s%n",
        root.running(),
        root.waiting(),
        root.evictions(),
        result.allocatedWhileWaiting("cpu").orElseThrow(),
        recovery,
        interactiveWait,
        figures.decisions(),
        figures.decisionTime(50),
        figures.decisionTime(99));
    assertThat(root.running()).isBetween(230_000, 270_000);
    assertThat(lost).isGreaterThan(1000);
    assertThat(result.allocatedWhileWaiting("cpu").orElseThrow()).isGreaterThan(90);
    // Victims are not exactly the size needed, and other queues draw on the bucket too.
    assertThat(warnedWhileRecovering).isLessThan(guarantee * 105 / 100);
    // A full bucket gives 2% at once and 2% more each minute; the last warning then has its grace.
    double bucket = guarantee * 2 / ReferenceScenario.RETURNING_PERCENT;
    assertThat(recovery)
        .isLessThanOrEqualTo(
            ofSeconds(Math.round(60 * (warnedWhileRecovering - bucket) / bucket) + 30 + 1));
    assertThat(interactiveWait).isLessThan(ofSeconds(2));
    assertThat(ofServices).doesNotContainKeys(LogEntry.Kind.WARNED, LogEntry.Kind.EVICTED);
    assertThat(figures.queue("services").orElseThrow().running()).isEqualTo(25_000);
  }
}
