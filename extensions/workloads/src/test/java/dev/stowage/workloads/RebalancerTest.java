package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Heartbeat;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RebalancerTest {
  private final Host host =
      new Host(
          options -> options.policy("most-free-cpu"),
          List.of(),
          machine("a", 10, "rack=1"),
          machine("b", 10, "rack=2"),
          machine("c", 10, "rack=3"));
  private final Rebalancer rebalancer = host.workloads.rebalancer();

  private static List<String> moves(MovePlan plan) {
    return plan.moves().stream().map(move -> move.from() + ">" + move.to()).toList();
  }

  private static Service.Builder spread(int replicas, UnaryOperator<Spread> strength) {
    Spread spread = strength.apply(Spread.over("rack", Selector.is("app", "web"), 1));
    return Service.builder(Work.of(request("web", 1).label("app", "web").spread(spread).build()))
        .replicas(replicas);
  }

  private void run(Work work, String machine, int usedCpus) {
    assertThat(host.scheduler.control().start(Map.of(work, machine))).isEmpty();
    host.workloads.reportUse(
        ContainerId.of(host.cluster.container(work.name()).orElseThrow()),
        Resources.ofUnits(usedCpus, 0));
  }

  private void carryOut(MovePlan plan) {
    rebalancer.apply(plan);
    host.pass(60);
    assertThat(rebalancer.pendingMoves()).isZero();
  }

  @Test
  void aDrainCanBeReadFirstAndStartsEachReplacementBeforeItsOriginalStops() {
    host.apply(Service.builder(work("web", 1)).replicas(6).disruptionBudget(0).build());
    Snapshot before = host.cluster.snapshot();

    MovePlan plan = rebalancer.drain("a");
    assertThat(moves(plan)).containsExactly("a>b", "a>c");
    assertThat(host.cluster.snapshot()).isEqualTo(before);

    host.calls.clear();
    host.beforeStop = run -> assertThat(host.ready).hasSize(7);
    carryOut(plan);
    assertThat(host.calls)
        .containsExactly("start web/7", "stop web/1", "start web/8", "stop web/4");
    assertThat(host.cluster.removeMachine("a").isAccepted()).isTrue();
  }

  @Test
  void aReplacementThatNeverBecomesReadyIsGivenUp() {
    host.apply(Service.builder(work("web", 1)).build());
    host.becomesReady = run -> false;
    rebalancer.apply(rebalancer.drain("a"));
    host.pass(600);

    assertThat(host.names()).containsExactly("web/1");
    assertThat(host.noticed(Notice.Kind.NOT_MOVED))
        .containsExactly("web/1: its replacement did not become ready");
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "0, 0"})
  void aReplicaThatCannotRunTwiceIsRestartedIfItsBudgetAllows(int budget, int moved) {
    Request alone =
        request("web", 1)
            .label("app", "web")
            .affinity(Affinity.apartFrom(Selector.is("app", "web"), "rack"))
            .build();
    host.apply(Service.builder(Work.of(alone)).replicas(3).disruptionBudget(budget).build());
    host.cluster.addMachine(machine("d", 10, "rack=1"));

    MovePlan plan = rebalancer.drain("a");
    carryOut(plan);

    assertThat(plan.moves()).hasSize(moved).noneMatch(MovePlan.Move::startsFirst);
    assertThat(host.machinesOf("web")).containsExactlyInAnyOrder("b", "c", moved == 1 ? "d" : "a");
  }

  @Test
  void aDrainSaysWhatStaysAndWhy() {
    assertThat(host.scheduler.register(Application.of("app").withDisruptionBudget(1), event -> {}))
        .isEmpty();
    run(Work.builder(request("fixed", 1).build()).preemptible(false).build(), "a", 0);
    run(Work.builder(request("member", 1).build()).gang("g", 1).build(), "a", 0);
    Work.builder(request("copy", 1).build())
        .application("app")
        .build()
        .copies(2)
        .forEach(copy -> run(copy, "a", 0));
    host.cluster.placeOn(request("theirs", 1).build(), "a").orThrow();

    assertThat(rebalancer.drain("a").staying())
        .containsOnly(
            Map.entry("copy-1", "its budget allows no restart"),
            Map.entry("fixed", "it is not preemptible"),
            Map.entry("member", "it is in a gang"),
            Map.entry("theirs", "the scheduler did not place it"));
  }

  @Test
  void consolidationEndsEvenUnderAPolicyThatSpreads() {
    host.apply(Service.builder(work("web", 2)).replicas(2).build());

    MovePlan plan = rebalancer.consolidate(50);
    carryOut(plan);

    assertThat(moves(plan)).containsExactly("a>b");
    assertThat(rebalancer.consolidate(50).moves()).isEmpty();
  }

  @Test
  void aContainerThatOverloadsWhicheverMachineHasItIsLeft() {
    run(work("hog", 1), "a", 9);
    run(work("neighbour", 1), "a", 1);

    MovePlan plan = rebalancer.relieve();

    assertThat(plan.moves()).isEmpty();
    assertThat(plan.staying()).containsOnlyKeys("hog");
  }

  @ParameterizedTest
  @CsvSource({"59, a>b", "60, ''"})
  void aMachineIsBusyOnlyAboveThePercentageThatIsSet(double percent, String expected) {
    Host strict =
        new Host(
            Cluster.of(List.of(machine("a", 10), machine("b", 10))),
            options -> options,
            List.of(),
            builder -> builder.busyAbove(percent));
    for (String name : List.of("one", "other")) {
      assertThat(strict.scheduler.control().start(work(name, 1), "a")).isEmpty();
      strict.workloads.reportUse(
          ContainerId.of(strict.cluster.container(name).orElseThrow()), Resources.ofUnits(3, 0));
    }

    assertThat(String.join(" ", moves(strict.workloads.rebalancer().relieve())))
        .isEqualTo(expected);
  }

  @Test
  void useThatHeartbeatsMeasureCountsToo() {
    Machine a = host.cluster.machine("a").orElseThrow().machine();
    host.scheduler.heartbeat(Heartbeat.of(a, 1, List.of(), List.of()));
    assertThat(host.scheduler.control().start(Map.of(work("heavy", 1), "a", work("light", 1), "a")))
        .isEmpty();
    Map<ContainerId, Resources> use =
        Map.of(
            ContainerId.of(host.cluster.container("heavy").orElseThrow()), Resources.ofUnits(7, 0),
            ContainerId.of(host.cluster.container("light").orElseThrow()), Resources.ofUnits(2, 0));

    host.scheduler.heartbeat(Heartbeat.of(a, 2, use.keySet(), List.of()).withMeasuredUse(use));

    assertThat(rebalancer.relieve().moves())
        .map(move -> move.container().name())
        .containsExactly("light");
  }

  @Test
  void reliefTakesTheLightestThatIsEnoughAndConsolidationDoesNotUndoIt() {
    run(work("heavy", 1), "a", 6);
    run(work("enough", 1), "a", 3);
    run(work("light", 1), "a", 1);
    run(work("busy", 0), "b", 8);

    MovePlan plan = rebalancer.relieve();
    carryOut(plan);

    assertThat(plan.moves())
        .singleElement()
        .satisfies(move -> assertThat(move.container().name()).isEqualTo("enough"));
    assertThat(moves(plan)).containsExactly("a>c");
    assertThat(rebalancer.relieve().moves()).isEmpty();
    assertThat(rebalancer.consolidate(50).moves()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void spreadIsRestoredWithFewMovesOnceARackIsBack(boolean preferred) {
    host.apply(spread(6, each -> preferred ? each.preferred() : each).build());
    host.cluster.dropMachine("c");
    host.pass(60);
    assertThat(rebalancer.restoreSpread().moves()).isEmpty();
    host.cluster.addMachine(machine("c", 10, "rack=3"));

    MovePlan plan = rebalancer.restoreSpread();
    carryOut(plan);

    assertThat(moves(plan)).containsExactly("a>c", "b>c");
    assertThat(rebalancer.restoreSpread().moves()).isEmpty();
    assertThat(rebalancer.consolidate(50).moves()).isEmpty();
  }

  @Test
  void aPlanThatHasGoneStaleMovesNothing() {
    host.apply(Service.builder(work("web", 1)).build());
    MovePlan plan = rebalancer.drain("a");
    run(work("large", 10), "b", 0);

    carryOut(plan);

    assertThat(host.machinesOf("web")).containsExactly("a");
    assertThat(host.noticed(Notice.Kind.NOT_MOVED)).hasSize(1);
  }

  @Test
  void useOfAnySizeCountsOnAMachineThatIsLargeEnough() {
    long size = 1L << 50;
    for (String id : List.of("huge", "spare")) {
      host.cluster.addMachine(Machine.of(id, Resources.of(10_000, size)));
    }
    for (String name : List.of("one", "other")) {
      run(work(name, 1), "huge", 0);
      host.workloads.reportUse(
          ContainerId.of(host.cluster.container(name).orElseThrow()), Resources.of(0, size / 2));
    }

    assertThat(moves(rebalancer.relieve())).containsExactly("huge>spare");
  }

  @Test
  void theLargestUsesAddUpWithoutOverflow() {
    for (String name : List.of("one", "two", "three", "four", "five")) {
      run(work(name, 1), "a", 0);
      host.workloads.reportUse(
          ContainerId.of(host.cluster.container(name).orElseThrow()),
          Resources.of(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    assertThat(rebalancer.relieve().moves()).isEmpty();
  }
}
