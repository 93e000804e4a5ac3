package dev.stowage.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CostAndBalanceTest {
  private static final List<Machine> FLEET =
      List.of(priced("a", 5), priced("b", 1), priced("c", 2), priced("d", 3));

  private static Machine priced(String id, double price) {
    return Machine.builder(id, Resources.ofUnits(4, 4096)).pricePerHour(price).build();
  }

  private static Request request(String name, int cpus) {
    return Request.of(name, Resources.ofUnits(cpus, 1));
  }

  private static double inUse(Snapshot snapshot) {
    return (double) snapshot.machines().stream().filter(each -> each.containerCount() > 0).count();
  }

  private static List<PackingResult> compare(List<Machine> machines) {
    List<Request> workload = IntStream.range(0, 8).mapToObj(i -> request("c" + i, 1)).toList();
    return Comparison.of(machines, workload)
        .figure("in use", CostAndBalanceTest::inUse)
        .run(List.of("cheapest", "least-loaded"));
  }

  @Test
  void aComparisonGivesThemForTheWorkloadOnce() {
    List<PackingResult> results = compare(FLEET);

    assertThat(results).map(each -> each.cost().orElseThrow().mean()).containsExactly(3.0, 11.0);
    assertThat(results).map(each -> each.imbalance().mean()).containsExactly(50.0, 0.0);
    assertThat(results)
        .map(each -> each.ownFigures().get("in use").mean())
        .containsExactly(2.0, 4.0);
    assertThat(results).map(each -> each.refusedOfWorkload().mean()).containsOnly(0.0);
  }

  @Test
  void aComparisonHasNoCostUnlessEveryMachineHasAPrice() {
    List<Machine> machines = new ArrayList<>(FLEET);
    machines.add(Machine.of("unknown", Resources.ofUnits(4, 4096)));

    assertThat(compare(machines)).allMatch(each -> each.cost().isEmpty());
  }

  private static SimulationResult simulate(List<Machine> machines) {
    List<TimedWork> work =
        List.of(
            TimedWork.of(Work.of(request("long", 4)), Duration.ofHours(1), Duration.ofHours(4)),
            TimedWork.of(Work.of(request("short", 4)), Duration.ofHours(1), Duration.ofHours(1)));
    return Simulation.of(Cluster.of(machines), work)
        .scheduler(options -> options.policy("cheapest"))
        .figure("in use", CostAndBalanceTest::inUse)
        .run();
  }

  @Test
  void aSimulationPaysForAMachineWhileItIsInUse_andAveragesOverTime() {
    SimulationResult result = simulate(FLEET);

    assertThat(result.cost()).hasValue(4 * 1 + 1 * 2);
    assertThat(result.imbalance().orElseThrow())
        .isCloseTo((50 + 3 * 25 * Math.sqrt(3)) / 4, within(1e-9));
    assertThat(result.ownFigures()).containsExactly(Map.entry("in use", 1.25));
  }

  @Test
  void aSimulationHasNoCostIfAMachineWithNoPriceWasUsed() {
    assertThat(
            simulate(List.of(priced("a", 1), Machine.of("b", Resources.ofUnits(4, 4096)))).cost())
        .isEmpty();
  }

  @Test
  void norHasItWithMachineTypes() {
    Cluster cluster =
        Cluster.of(List.of(priced("a", 10), Machine.of("b", Resources.ofUnits(4, 4096))));
    List<TimedWork> work =
        Work.of(request("job", 4)).copies(2).stream()
            .map(each -> TimedWork.of(each, Duration.ZERO, Duration.ofHours(1)))
            .toList();

    assertThat(
            Simulation.of(cluster, work)
                .machineTypes(List.of(MachineType.of(priced("type", 0), 1)))
                .run()
                .cost())
        .isEmpty();
  }

  @Test
  void aFigureMustBeFiniteAndHaveANameOfItsOwn() {
    Comparison comparison =
        Comparison.of(FLEET, List.of(request("c", 1))).figure("ratio", snapshot -> Double.NaN);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.figure("ratio", snapshot -> 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.run(List.of("binpack")))
        .withMessageContaining("ratio came to NaN");
  }
}
