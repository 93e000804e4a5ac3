package dev.stowage.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.ContainerManager;
import dev.stowage.core.Outcome;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The comparison is fair only if the contenders make the same decisions, and mostly find room. */
class ChurnTest {
  @ParameterizedTest
  @EnumSource(Fleet.class)
  void stowageAndTheScanChooseTheSameMachines(Fleet fleet) {
    List<String> chosen = choices(fleet, new ManagerPlacer(new ContainerManager(fleet.rows(1000))));
    assertThat(chosen).isEqualTo(choices(fleet, new ArrayScan(fleet, 1000)));
    ChurnBenchmark guided = new ChurnBenchmark();
    guided.fleet = fleet;
    guided.machines = 1000;
    guided.who = ChurnBenchmark.Contender.SCAN;
    guided.settle();
    assertThat(Stream.generate(guided::stopAndAssign).limit(chosen.size()).toList())
        .isEqualTo(chosen);
    assertThat(Collections.frequency(chosen, "")).isLessThan(chosen.size() / 10);
  }

  @Test
  void theCacheAndItsScanChooseTheSameMachines() {
    assertThat(placements("binpack")).isEqualTo(placements("binpack-scan"));
  }

  /** A step that lost its container would drain the cluster, and flatter the figures. */
  @ParameterizedTest
  @EnumSource(Steps.Kind.class)
  void everyKindOfStepKeepsItsContainerOnAMachineThatStays(Steps.Kind kind) {
    Steps steps = new Steps(300, "most-free-cpu", kind);

    assertThat(Stream.generate(steps::next).limit(2000))
        .allMatch(placed -> placed.container().machineId().matches("m\\d+"));
  }

  private static List<Outcome> placements(String policy) {
    ShapeCacheBenchmark benchmark = new ShapeCacheBenchmark();
    benchmark.policy = policy;
    benchmark.shapes = 50;
    benchmark.settle(200);
    return Stream.generate(benchmark::stopAndPlace).limit(5000).toList();
  }

  private static List<String> choices(Fleet fleet, Placer placer) {
    Churn churn = new Churn(fleet, 1000);
    churn.settle(placer);
    return Stream.generate(() -> churn.step(placer)).limit(20_000).toList();
  }
}
