package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Measurements;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.VetoScope;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Selector;
import dev.stowage.spi.WorkTerms;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What policies are shown through a scheduler, and what their vetoes then stand for. */
class PolicyFactsTest {
  private static final Machine A = cpus("a", 4);

  private final List<RequestView> asked = new ArrayList<>();

  private Host vetoing(
      ScoreScope scope, BiPredicate<RequestView, MachineView> vetoes, Machine... more) {
    PlacementPolicy policy =
        new PlacementPolicy() {
          @Override
          public int id() {
            return 100;
          }

          @Override
          public String name() {
            return "picky";
          }

          @Override
          public ScoreScope scope() {
            return scope;
          }

          @Override
          public long score(RequestView request, MachineView machine) {
            return 0;
          }

          @Override
          public Optional<String> veto(RequestView request, MachineView machine) {
            asked.add(request);
            return vetoes.test(request, machine) ? Optional.of("no") : Optional.empty();
          }
        };
    return new Host(
        builder ->
            builder
                .policy("picky")
                .preemptionRate(100)
                .queues(
                    Host.specs(
                        List.of(queue("default"), queue("lab").child(queue("vision").build())))),
        Cluster.builder()
            .policies(Policies.discover().with(() -> policy))
            .machines(List.of(A))
            .machines(List.of(more))
            .build());
  }

  private Host vetoingBad(ScoreScope scope) {
    return vetoing(scope, (request, machine) -> request.name().startsWith("bad"));
  }

  @ParameterizedTest
  @EnumSource(names = {"ANYTHING", "MACHINE"})
  void aVetoOfOneNameDoesNotHoldUpAnotherOfItsShape(ScoreScope scope) {
    Host host = vetoingBad(scope);

    host.submit(cpu("bad", 1), cpu("good", 1));
    host.submit(cpu("bad-too", 1));
    host.submit(cpu("later", 1));

    assertThat(host.subjects(Event.Kind.STARTED)).containsExactly("good", "later");
    assertThat(host.status("bad").waiting().orElseThrow().message()).contains("vetoed");
  }

  @Test
  void norDoesItForAGang() {
    Host host = vetoingBad(ScoreScope.ANYTHING);

    host.submit(
        cpu("one", 1).gang("first", 2),
        cpu("bad", 1).gang("first", 2),
        cpu("two", 1).gang("second", 2),
        cpu("three", 1).gang("second", 2));

    assertThat(host.subjects(Event.Kind.STARTED)).containsExactly("two", "three");
  }

  @Test
  void norWhenTheVetoIsFirstMetInASearchForVictims() {
    Host host = vetoingBad(ScoreScope.ANYTHING);
    host.submit(cpu("low", 4));

    host.submit(cpu("bad", 4).priority(5), cpu("good", 4).priority(5));
    host.passTo(120);

    assertThat(host.where("good")).isEqualTo("a");
  }

  @Test
  void aVetoOfSomeTermsStandsForThoseTermsAlone() {
    Host host =
        vetoing(
            ScoreScope.ANYTHING,
            (request, machine) -> request.terms().orElseThrow().priority() > 0);

    host.submit(200, cpu("urgent", 1).priority(1));
    host.submit(cpu("usual", 1));

    assertThat(host.subjects(Event.Kind.STARTED)).containsExactly("usual");
    assertThat(host.cluster.vetoScope("picky")).isEqualTo(VetoScope.TERMS);
    assertThat(asked).hasSizeLessThan(50);
  }

  @Test
  void aVetoThatReadsOnlyTheShapeStillStandsForAllOfIt() {
    Host host =
        vetoing(ScoreScope.ANYTHING, (request, machine) -> request.resources().milliCpu() > 1000);

    host.submit(200, cpu("large", 2));

    assertThat(host.cluster.vetoScope("picky")).isEqualTo(VetoScope.SHAPE);
    assertThat(asked).hasSizeLessThan(20);
  }

  @Test
  void aPolicySeesTheTermsOfWorkAndOfWhatRuns_andTheRequestIsStillEqualToTheOneSubmitted() {
    Host host = vetoing(ScoreScope.ANYTHING, (request, machine) -> false);
    Work.Builder work =
        cpu("train", 1).queue("vision").priority(-3).gang("run", 1).timeLimit(Duration.ofHours(2));

    host.submit(work);

    WorkTerms terms =
        WorkTerms.of("lab.vision", -3).withGang("run", 1).withTimeLimit(Duration.ofHours(2));
    assertThat(asked)
        .isNotEmpty()
        .allSatisfy(request -> assertThat(request.terms()).contains(terms));
    Request booked = host.cluster.container("train").orElseThrow().request();
    assertThat(booked.terms()).contains(terms);
    assertThat(booked).isEqualTo(work.build().request());
  }

  @ParameterizedTest
  @EnumSource
  void workStartsOnceTheMeasurementThatVetoedItChangesOrGrowsStale(ScoreScope scope) {
    Host host = vetoing(scope, (request, machine) -> machine.metric("heat").orElse(0) > 80);
    host.cluster.report(Measurements.builder("a", Instant.EPOCH).metric("heat", 90).build());
    host.submit(cpu("first", 1));
    host.passTo(10);
    assertThat(host.where("first")).isEqualTo("no-room");

    host.cluster.report(
        Measurements.builder("a", Instant.ofEpochSecond(10)).metric("heat", 60).build());
    host.passTo(20);
    host.cluster.report(
        Measurements.builder("a", Instant.ofEpochSecond(20)).metric("heat", 90).build());
    host.submit(cpu("second", 1));
    host.passTo(1000);

    assertThat(host.seconds(Event.Kind.STARTED)).containsExactly(10.0, 320.0);
  }

  private Host withAHotMachine() {
    Host host =
        vetoing(
            ScoreScope.ANYTHING,
            (request, machine) -> machine.metric("heat").orElse(0) > 80,
            cpus("b", 4));
    host.cluster.report(Measurements.builder("b", Instant.EPOCH).metric("heat", 90).build());
    return host;
  }

  @Test
  void workThatHoldsRoomElsewhereStartsOnceAVetoLifts() {
    Host host = withAHotMachine();
    host.submit(cpu("long", 2).timeLimit(Duration.ofHours(9)));
    host.submit(cpu("big", 4), cpu("passer", 1));
    assertThat(host.where("big")).isEqualTo("next-in-line");

    host.passTo(600);

    assertThat(host.where("big")).isEqualTo("b");
  }

  @Test
  void soDoesAGangWhoseMembersAVetoHadCrowdedTogether() {
    Host host = withAHotMachine();
    Request small =
        Request.builder("small", Resources.ofUnits(1, 0))
            .require(Selector.is(MachineView.ID_KEY, "a"))
            .build();
    host.submit(cpu("big", 4).gang("g", 2), Work.builder(small).gang("g", 2));
    assertThat(host.where("big")).isEqualTo("no-room");

    host.passTo(600);

    assertThat(host.where("big")).isEqualTo("b");
  }

  @Test
  void aHeartbeatReportsToTheCluster_andItsUseLeavesOutWhatHasNotStarted() {
    Host host = new Host(A);
    host.submit(cpu("running", 2), cpu("pulling", 1));

    host.scheduler.heartbeat(
        Heartbeat.of(A, 1, List.of(host.id("running")), List.of())
            .withMachineUse(Resources.of(300, 0))
            .withMetrics(Map.of("heat", 55.0))
            .withMeasuredUse(Map.of(host.id("running"), Resources.of(200, 0))));

    MachineStatus machine = host.cluster.machine("a").orElseThrow();
    assertThat(machine.load()).isEqualTo(Resources.of(1300, 0));
    assertThat(machine.metric("heat")).hasValue(55);
    assertThat(machine.measuredUseOfContainers()).isEqualTo(Resources.of(200, 0));
  }
}
