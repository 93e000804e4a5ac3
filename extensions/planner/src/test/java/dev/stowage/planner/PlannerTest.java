package dev.stowage.planner;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.collect.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
  private static Machine machine(String id, int cpus) {
    return Machine.of(id, Resources.ofUnits(cpus, 1024));
  }

  private static Cluster fleet(int machines, int cpus) {
    return Cluster.of(IntStream.range(0, machines).mapToObj(i -> machine("m" + i, cpus)).toList());
  }

  private static Request.Builder cpus(String name, int cpus) {
    return Request.builder(name, Resources.ofUnits(cpus, 0));
  }

  private static List<Request> sized(String prefix, int... cpus) {
    return IntStream.range(0, cpus.length)
        .mapToObj(i -> cpus(prefix + i, cpus[i]).build())
        .toList();
  }

  private static Buyable buyable(String name, int cpus, double price, String zone) {
    return Buyable.of(
        machine(name, cpus).toBuilder().pricePerHour(price).label("zone", zone).build());
  }

  private static Cluster scattered(int machines, int containers) {
    Random random = new Random(1);
    Cluster cluster =
        Cluster.of(
            IntStream.range(0, machines)
                .mapToObj(i -> Machine.of("m" + i, Resources.ofUnits(32, 128)))
                .toList());
    for (int i = 0; i < containers; i++) {
      cluster.placeOn(
          Request.of("c" + i, Resources.ofUnits(1 + random.nextInt(4), 1 + random.nextInt(16))),
          "m" + random.nextInt(machines));
    }
    return cluster;
  }

  /** One at a time, so that the ledger checks each at its moment. */
  private static void carryOut(Cluster cluster, Solution solution) {
    for (Solution.Move move : solution.moves()) {
      Container container = cluster.container(move.container()).orElseThrow();
      assertThat(container.machineId()).isEqualTo(move.from());
      cluster
          .commit(
              Plan.builder().stop(container.name()).placeOn(container.request(), move.to()).build())
          .orThrow();
    }
  }

  private static long inUse(Cluster cluster) {
    return cluster.snapshot().machines().stream()
        .filter(machine -> machine.containerCount() > 0)
        .count();
  }

  @Test
  void itChangesNothingUntilItsPlanIsCommitted() {
    Cluster cluster = fleet(3, 8);
    Solution solution =
        Planner.on(cluster.snapshot())
            .place(sized("c", 4, 3, 3, 2, 2, 2))
            .goals(Goal.fewestMachines())
            .solve();
    assertThat(cluster.snapshot().containers()).isEmpty();
    assertThat(solution.isOptimal()).isTrue();
    cluster.commit(solution.plan()).orThrow();
    assertThat(inUse(cluster)).isEqualTo(2);
  }

  @Test
  void itTellsImpossibleFromNotFound() {
    assertThat(Planner.on(fleet(2, 8)).place(sized("c", 5, 5, 5)).solve())
        .returns(Solution.Status.IMPOSSIBLE, Solution::status)
        .returns(2, Solution::mostPlaceable);
    // Too many to try every layout, and the sums alone would allow them.
    int[] sizes = IntStream.range(0, 41).map(i -> 510 + i).toArray();
    assertThat(Planner.on(fleet(40, 1000)).place(sized("c", sizes)).effort(0.001).solve().status())
        .isEqualTo(Solution.Status.NOT_FOUND);
  }

  @Test
  void aGangIsPlacedWholeOrNotAtAll() {
    Solution solution =
        Planner.on(fleet(2, 8))
            .placeWhole(sized("a", 6, 6))
            .placeWhole(sized("b", 2, 2, 2))
            .place(sized("c", 1))
            .solve();
    assertThat(solution.placements().keySet().stream().filter(name -> name.startsWith("a")).count())
        .isIn(0L, 2L);
    assertThat(solution.placements().keySet().stream().filter(name -> name.startsWith("b")).count())
        .isIn(0L, 3L);
    assertThat(solution.placements()).hasSizeGreaterThanOrEqualTo(3);
  }

  @Test
  void aGangThatCannotFitDoesNotKeepOutOneThatCan() {
    Solution solution =
        Planner.on(fleet(1, 8))
            .placeWhole(sized("a", 3, 3, 3, 3))
            .placeWhole(sized("b", 1, 6))
            .solve();
    assertThat(solution.placements()).containsOnlyKeys("b0", "b1");
  }

  @Test
  void aLargeGangThatNeedsOneZoneGoesWhereItCanBeBoughtFor() {
    Cluster cluster = Cluster.of(List.of(machine("old", 4).toBuilder().label("zone", "a").build()));
    Request member =
        cpus("g", 2).label("g", "1").affinity(Affinity.with(Selector.has("g"), "zone")).build();
    Solution solution =
        Planner.on(cluster)
            .placeWhole(IntStream.range(0, 40).mapToObj(i -> member.named("g" + i)).toList())
            .mayBuy(buyable("few", 8, 1, "b").withMax(3))
            .mayBuy(buyable("many", 8, 2, "c"))
            .goals(Goal.lowestPriceToBuy())
            .effort(0.01)
            .solve();
    assertThat(solution.bought().values())
        .extracting(Buyable::name)
        .hasSize(10)
        .containsOnly("many");
  }

  @Test
  void aSpreadCountsTheZonesThatCouldBeBought() {
    Request replica =
        cpus("r", 1).label("app", "r").spread(Spread.over("zone", Selector.has("app"), 1)).build();
    Solution solution =
        Planner.on(fleet(0, 0))
            .place(IntStream.range(0, 30).mapToObj(i -> replica.named("r" + i)).toList())
            .mayBuy(buyable("a", 32, 1, "a"))
            .mayBuy(buyable("b", 32, 2, "b"))
            .mayBuy(buyable("c", 32, 3, "c"))
            .goals(Goal.lowestPrice())
            .effort(0.01)
            .solve();
    assertThat(
            solution.placements().values().stream()
                .collect(groupingBy(id -> id, Collectors.counting())))
        .isEqualTo(Map.of("new-a-1", 10L, "new-b-1", 10L, "new-c-1", 10L));
  }

  @Test
  void containersThatNeedEachOtherAreBoughtForTogether() {
    Request cache = cpus("cache", 3).label("app", "cache").build();
    Request web =
        cpus("web", 3)
            .affinity(Affinity.with(Selector.is("app", "cache"), MachineView.ID_KEY))
            .build();
    Solution solution =
        Planner.on(fleet(1, 4))
            .place(List.of(web, cache))
            .mayBuy(buyable("small", 4, 1, "a"))
            .mayBuy(buyable("large", 8, 3, "a"))
            .goals(Goal.lowestPriceToBuy())
            .solve();
    assertThat(solution.placements())
        .isEqualTo(Map.of("web", "new-large-1", "cache", "new-large-1"));
  }

  @Test
  void aVetoHolds() {
    Cluster cluster =
        Cluster.builder()
            .machines(
                fleet(30, 8).snapshot().machines().stream().map(MachineStatus::machine).toList())
            .policies(Policies.discover().with(TwoAtMost::new))
            .build();
    Solution solution =
        Planner.on(cluster)
            .place(sized("c", IntStream.range(0, 40).map(i -> 1).toArray()))
            .policy("two-at-most")
            .goals(Goal.fewestMachines())
            .effort(0.01)
            .solve();
    cluster.commit(solution.plan()).orThrow();
    assertThat(solution.status()).isEqualTo(Solution.Status.COMPLETE);
    assertThat(cluster.snapshot().machines()).allMatch(machine -> machine.containerCount() <= 2);
    assertThat(solution.figure(Goal.fewestMachines()).after()).isEqualTo(20);
  }

  /** Its veto follows what a machine has, which the planner's model cannot see. */
  public static final class TwoAtMost implements PlacementPolicy {
    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "two-at-most";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return 0;
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      return machine.containerCount() >= 2 ? Optional.of("it has two") : Optional.empty();
    }
  }

  @Test
  void aGoalOfOnesOwnIsFollowed() {
    Goal fewWithDatabases =
        machine ->
            machine.containers().stream().anyMatch(each -> each.labels().containsKey("db")) ? 1 : 0;
    List<Request> requests =
        IntStream.range(0, 24)
            .mapToObj(i -> cpus("c" + i, 2).label(i % 3 == 0 ? "db" : "web", "").build())
            .toList();
    assertThat(
            Planner.on(fleet(8, 8))
                .place(requests)
                .goals(fewWithDatabases)
                .effort(0.1)
                .solve()
                .figure(fewWithDatabases)
                .after())
        .isEqualTo(2);
  }

  @Test
  void consolidatingEndsNearTheBoundAndLeavesMuchInPlace() {
    Cluster cluster = scattered(200, 1200);
    Solution solution =
        Planner.on(cluster).move(each -> true).goals(Goal.fewestMachines()).effort(0.2).solve();
    carryOut(cluster, solution);
    assertThat((double) inUse(cluster))
        .isEqualTo(solution.figure(Goal.fewestMachines()).after())
        .isLessThanOrEqualTo(1.03 * solution.figure(Goal.fewestMachines()).lowerBound());
    assertThat(solution.moves().stream().map(Solution.Move::container).distinct())
        .hasSizeLessThan(900);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 60, 300})
  void aCapOnMovesIsSpentWell(int cap) {
    Cluster cluster = scattered(200, 1200);
    long before = inUse(cluster);
    int could = 0;
    int left = cap;
    for (int count :
        cluster.snapshot().machines().stream()
            .mapToInt(MachineStatus::containerCount)
            .filter(each -> each > 0)
            .sorted()
            .toArray()) {
      left -= count;
      could += left >= 0 ? 1 : 0;
    }
    Solution solution =
        Planner.on(cluster)
            .move(each -> true)
            .maxMoves(cap)
            .goals(Goal.fewestMachines())
            .effort(0.1)
            .solve();
    carryOut(cluster, solution);
    assertThat(solution.moves()).hasSizeLessThanOrEqualTo(cap);
    assertThat((double) (before - inUse(cluster))).isGreaterThanOrEqualTo(0.9 * could);
  }

  @Test
  void aSmallGainIsMadeOnALargeFleet() {
    Cluster cluster = fleet(2000, 32);
    IntStream.range(0, 2000)
        .forEach(i -> cluster.placeOn(cpus("c" + i, 1).build(), "m" + i).orThrow());
    assertThat(
            Planner.on(cluster)
                .move(each -> true)
                .maxMoves(2)
                .goals(Goal.fewestMachines())
                .effort(0.01)
                .solve()
                .moves())
        .hasSize(2);
  }

  @Test
  void eveningOutMovesOnlyWhatMayAndIsDeterministic() {
    Cluster cluster = scattered(40, 240);
    Supplier<Solution> solve =
        () ->
            Planner.on(cluster)
                .move(each -> !each.name().endsWith("0"))
                .goals(Goal.evenLoad())
                .effort(0.05)
                .solve();
    Solution solution = solve.get();
    assertThat(solve.get().moves())
        .isEqualTo(solution.moves())
        .noneMatch(move -> move.container().endsWith("0"));
    assertThat(solution.figure(Goal.evenLoad()).after())
        .isLessThan(solution.figure(Goal.evenLoad()).before() / 3);
    carryOut(cluster, solution);
  }

  @Test
  void aMachineWithOnlyDaemonsCountsAsEmpty() {
    Cluster cluster = fleet(2, 8);
    for (String id : List.of("m0", "m1")) {
      cluster.placeOn(cpus("agent-" + id, 1).build(), id).orThrow();
      cluster.placeOn(cpus("web-" + id, 2).build(), id).orThrow();
    }
    Solution solution =
        Planner.on(cluster)
            .move(each -> true)
            .daemons(each -> each.name().startsWith("agent"))
            .goals(Goal.fewestMachines())
            .solve();
    assertThat(solution.moves())
        .singleElement()
        .matches(move -> move.container().startsWith("web"));
  }

  @Test
  void aCapOnLimitsIsKeptAndLentRoomIsNotPlanned() {
    Cluster cluster =
        Cluster.of(
            List.of(
                machine("a", 8).toBuilder().maxLimits(Resources.ofUnits(9, 0)).build(),
                machine("b", 8).toBuilder().maxLimits(Resources.ofUnits(9, 0)).build()));
    List<Request> requests =
        IntStream.of(4, 4, 5, 5)
            .mapToObj(limit -> cpus("c", 1).limits(Resources.ofUnits(limit, 0)).build())
            .toList();
    Solution solution =
        Planner.on(cluster)
            .place(
                Streams.mapWithIndex(requests.stream(), (each, i) -> each.named("c" + i)).toList())
            .solve();

    assertThat(cluster.commit(solution.plan()).orThrow().containers()).hasSize(4);
    assertThat(cluster.snapshot().machines()).allMatch(each -> each.limits().milliCpu() == 9000);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Planner.on(cluster).place(List.of(cpus("r", 1).revocable(true).build())).solve())
        .withMessageContaining("revocable");
  }
}
