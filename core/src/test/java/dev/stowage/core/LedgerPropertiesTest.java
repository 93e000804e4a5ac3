package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Draws.Call;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;

/** Histories of every operation, under every policy, beside the reference model. */
class LedgerPropertiesTest {
  private static final Policies POLICIES =
      Policies.discover()
          .with(() -> picky(100, ScoreScope.MACHINE))
          .with(() -> picky(101, ScoreScope.SHAPE));
  private static final List<String> IDS = List.of("0", "1", "2", "3", "4", "100", "101");

  enum Mode {
    COMMIT,
    TRIAL,
    PINNED
  }

  record Round(Mode mode, List<Call> calls) {}

  @Property(tries = 400, seed = "1")
  void nothingGoesOverCapacity(
      @ForAll("fleets") List<Machine> machines, @ForAll("histories") List<Round> history) {
    replay(machines, history, LedgerPropertiesTest::assertWithinCapacity);
  }

  @Property(tries = 400, seed = "2")
  void observedStateIsCountedExactly(
      @ForAll("fleets") List<Machine> machines, @ForAll("observedHistories") List<Round> history) {
    replay(
        machines, history, status -> assertThat(status.overcommitted()).isEqualTo(isOver(status)));
  }

  @Property(tries = 150, seed = "3")
  void anExplanationAgreesWithTheModelAndWithPlacing(
      @ForAll("fleets") List<Machine> machines,
      @ForAll("observedHistories") List<Round> history,
      @ForAll Random random) {
    Cluster cluster = Cluster.builder().machines(machines).policies(POLICIES).build();
    Model model = new Model(POLICIES, machines);
    for (Round round : history) {
      for (Call call : round.calls()) {
        assertThat(((Outcome) call.on().apply(cluster)).isAccepted())
            .isEqualTo(call.on().apply(model).equals(Model.OK));
      }
      Request request = new Draws(random).request().named("asked");
      ModelRules rules = new ModelRules(request, model.views());
      Explanation explanation = cluster.explain(request, "binpack");

      assertThat(explanation.verdicts().stream().map(Verdict::feasible))
          .containsExactlyElementsOf(rules.all().stream().map(rules::admits).toList());
      assertThat(explanation.canEverFit())
          .isEqualTo(rules.all().stream().anyMatch(rules::couldEverAdmit));
      Outcome placed = cluster.preview(List.of(request), "binpack").get(0);
      assertThat(explanation.chosen().orElse(""))
          .isEqualTo(placed.isAccepted() ? Fixtures.machineOf(placed) : "");
    }
  }

  private static void replay(
      List<Machine> machines, List<Round> history, Consumer<MachineStatus> invariant) {
    List<Change> journal = new ArrayList<>();
    Cluster cluster =
        Cluster.builder().machines(machines).policies(POLICIES).journal(journal::addAll).build();
    Model model = new Model(POLICIES, machines);
    for (Round round : history) {
      Snapshot before = cluster.snapshot();
      Model tried = model.copy();
      Plan.Builder plan = Plan.builder();
      String expected = Model.OK;
      for (int step = 0; step < round.calls().size(); step++) {
        Call call = round.calls().get(step);
        assertThat(call.on().apply(plan)).isSameAs(plan);
        Object answer = call.on().apply(tried);
        if (expected.equals(Model.OK) && !answer.equals(Model.OK)) {
          expected = answer + " at " + step;
        }
      }

      Outcome outcome = run(cluster, round.mode(), plan.build());

      assertThat(
              outcome instanceof Refusal refusal
                  ? refusal.kind() + " at " + refusal.step()
                  : Model.OK)
          .as("%s", round)
          .isEqualTo(expected);
      if (outcome.isAccepted() && round.mode() != Mode.TRIAL) {
        model = tried;
      } else {
        assertThat(cluster.snapshot()).isEqualTo(before);
      }
      assertSame(cluster.snapshot(), model);
      cluster.snapshot().machines().forEach(invariant);
    }
    assertThat(containersAfter(journal))
        .containsExactlyInAnyOrderElementsOf(cluster.snapshot().containers());
  }

  private static Outcome run(Cluster cluster, Mode mode, Plan plan) {
    if (mode == Mode.COMMIT) {
      return cluster.commit(plan);
    }
    if (mode == Mode.TRIAL) {
      return cluster.trial(plan).outcome();
    }
    Trial elsewhere =
        Cluster.builder().from(cluster.snapshot()).policies(POLICIES).build().trial(plan);
    return elsewhere.outcome().isAccepted()
        ? cluster.commit(elsewhere.pinned())
        : elsewhere.outcome();
  }

  private static void assertSame(Snapshot snapshot, Model model) {
    assertThat(snapshot.containers().stream().map(Model.Placed::of).toList())
        .isEqualTo(model.containers());
    assertThat(snapshot.machines().stream().map(each -> account(each, each.machine())).toList())
        .isEqualTo(model.views().stream().map(each -> account(each, each.machine())).toList());
  }

  private static List<Object> account(MachineView view, Machine machine) {
    List<Long> devices = IntStream.range(0, view.gpuCount()).mapToObj(view::freeMilliGpu).toList();
    return List.of(
        machine,
        view.free(),
        view.reserved(),
        view.estimatedUse(),
        view.containerCount(),
        view.ports(),
        devices);
  }

  private static void assertWithinCapacity(MachineStatus status) {
    assertThat(isOver(status)).as("%s is over capacity", status.id()).isFalse();
    assertThat(status.overcommitted()).isFalse();
    List<HostPort> ports = withoutHoldsAhead(status).ports();
    for (int i = 0; i < ports.size(); i++) {
      assertThat(ports.subList(0, i)).noneMatch(ports.get(i)::conflictsWith);
    }
  }

  private static boolean isOver(MachineStatus status) {
    ModelMachine machine = withoutHoldsAhead(status);
    return machine.free().anyNegative()
        || machine.containerCount() > status.machine().maxContainers()
        || machine.containers().stream()
            .flatMap(each -> each.devices().stream())
            .anyMatch(device -> device >= machine.gpuCount() || machine.freeMilliGpu(device) < 0);
  }

  private static ModelMachine withoutHoldsAhead(MachineStatus status) {
    return new ModelMachine(
        status.machine(),
        status.containers().stream()
            .filter(each -> each.state() != ContainerState.HELD_AHEAD)
            .map(Model.Placed::of)
            .toList());
  }

  private static Set<Container> containersAfter(List<Change> journal) {
    Set<Container> containers = new HashSet<>();
    for (Change change : journal) {
      if (change instanceof Change.OfContainer container) {
        container.before().ifPresent(before -> assertThat(containers.remove(before)).isTrue());
        container.after().ifPresent(containers::add);
      }
    }
    return containers;
  }

  /** Prefers the least free memory, and vetoes machines with two containers for large requests. */
  private static PlacementPolicy picky(int id, ScoreScope scope) {
    return new Fixtures.Custom(scope, (request, machine) -> -machine.free().memoryBytes()) {
      @Override
      public int id() {
        return id;
      }

      @Override
      public Optional<String> veto(RequestView request, MachineView machine) {
        return request.resources().milliCpu() > 1000 && machine.containerCount() == 2
            ? Optional.of("busy")
            : Optional.empty();
      }
    };
  }

  @Provide
  Arbitrary<List<Machine>> fleets() {
    return Arbitraries.randomValue(random -> new Draws(random).machine())
        .list()
        .uniqueElements(Machine::id)
        .ofMaxSize(5);
  }

  @Provide
  Arbitrary<List<Round>> histories() {
    return rounds(false);
  }

  @Provide
  Arbitrary<List<Round>> observedHistories() {
    return rounds(true);
  }

  private static Arbitrary<List<Round>> rounds(boolean observed) {
    return Arbitraries.randomValue(
            random -> {
              Draws draws = new Draws(random);
              int steps = random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 1;
              Mode mode =
                  random.nextInt(3) == 0 ? Mode.values()[1 + random.nextInt(2)] : Mode.COMMIT;
              return new Round(
                  mode, Stream.generate(() -> draws.call(IDS, observed)).limit(steps).toList());
            })
        .list()
        .ofMaxSize(150)
        .withSizeDistribution(RandomDistribution.uniform());
  }
}
