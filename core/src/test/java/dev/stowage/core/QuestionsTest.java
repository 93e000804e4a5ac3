package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a host can ask of a cluster, so that it needs no copy of the ledger. */
class QuestionsTest {
  private final Cluster cluster =
      cluster(inRack("c", "r1", 4), inRack("a", "r1", 2), inRack("b", "r2", 8), machine("d", 1, 9));

  @Test
  void machinesThatMatchComeInIdOrderAndFollowTheFleet() {
    Selector r1 = Selector.is("rack", "r1");
    assertThat(ids(r1)).containsExactly("a", "c");

    cluster.updateMachine(inRack("b", "r1", 8));
    cluster.removeMachine("a");
    cluster.addMachine(inRack("B", "r1", 8));

    assertThat(ids(r1)).containsExactly("B", "b", "c");
    assertThat(ids(r1.or(Selector.is(MachineView.ID_KEY, "b")))).containsExactly("B", "b", "c");
    assertThat(ids(r1.negate())).containsExactly("d");
    assertThat(ids(Selector.NONE)).isEmpty();
    assertThat(cluster.machines(Selector.ALL)).isEqualTo(cluster.snapshot().machines());
  }

  @Test
  void aVerdictHasEveryReasonThatPlacingThereWouldGive() {
    Selector web = Selector.is("app", "web");
    Request replica =
        small("1")
            .label("app", "web")
            .affinity(Affinity.apartFrom(web, "rack"))
            .resources(Resources.ofUnits(3, 1))
            .build();
    cluster.placeOn(replica, "c").orThrow();

    Verdict verdict = cluster.verdict(replica, "a");

    assertThat(verdict.reasons())
        .extracting(Reason::code)
        .containsExactly(ReasonCodes.INSUFFICIENT_CPU, ReasonCodes.ANTI_AFFINITY);
    assertThat(verdict.reasons())
        .isEqualTo(((Refusal) cluster.placeOn(replica.named("2"), "a")).reasons());
    assertThat(cluster.verdict(replica, "b").feasible()).isTrue();
    assertThat(cluster.verdict(replica, "b").score()).isEmpty();
  }

  @Test
  void nothingCouldEverFitOnAnUnknownMachine() {
    Verdict verdict = cluster.verdict(request("x", 0, 0), "gone");

    assertThat(verdict.reasons())
        .extracting(Reason::code)
        .containsExactly(ReasonCodes.UNKNOWN_MACHINE);
    assertThat(verdict.canEverFit()).isFalse();
  }

  @Test
  void anExplanationAmongMachinesAsksOnlyThose() {
    Explanation explanation =
        cluster.explainAmong(request("x", 2, 1), "0", List.of("d", "c", "gone", "a", "c"));

    assertThat(explanation.verdicts())
        .extracting(Verdict::machineId)
        .containsExactly("a", "c", "d");
    assertThat(explanation.verdicts())
        .extracting(Verdict::score)
        .containsExactly(OptionalLong.of(2000), OptionalLong.of(4000), OptionalLong.empty());
    assertThat(explanation.chosen()).hasValue("c");
    assertThat(cluster.explainAmong(request("x", 5, 1), "0", List.of("a", "c")).canEverFit())
        .isFalse();
  }

  @Test
  void requestsHaveOneShapeExactlyWhenOnlyTheirNamesDiffer() {
    Draws draws = new Draws(new Random(1));
    List<Request> requests = Stream.generate(draws::request).limit(200).toList();

    for (Request one : requests) {
      assertThat(one.shape().named(one.name())).isEqualTo(one);
      assertThat(one.named("other").toBuilder().build().shape())
          .isEqualTo(one.shape())
          .hasSameHashCodeAs(one.shape());
      for (Request other : requests) {
        assertThat(one.shape().equals(other.shape()))
            .isEqualTo(one.named("x").equals(other.named("x")));
      }
    }
  }

  @Test
  void aShapePrintsWhatItHas() {
    assertThat(
            small("x")
                .label("app", "web")
                .port(HostPort.tcp(80))
                .require(Selector.is("zone", "a"))
                .build()
                .shape())
        .hasToString("1 CPU, 1 MB; labels [app=web]; ports [80/tcp]; on zone=a");
  }

  @Test
  void theManualListsEveryReasonCode() throws Exception {
    String manual =
        Files.readString(Path.of(System.getProperty("stowage.root"), "docs", "constraints.md"));

    assertThat(ReasonCodes.class.getFields())
        .hasSizeGreaterThan(20)
        .allSatisfy(code -> assertThat(manual).contains("`" + code.get(null) + "`"));
    assertThat(ReasonCodes.insufficient(Resources.MEMORY))
        .isEqualTo(ReasonCodes.INSUFFICIENT_MEMORY);
  }

  private List<String> ids(Selector selector) {
    return cluster.machines(selector).stream().map(MachineStatus::id).toList();
  }

  private static Machine inRack(String id, String rack, int cpu) {
    return machine(id, cpu, 9).toBuilder().label("rack", rack).build();
  }

  @Test
  void aMachinesFreeAmountsAreThoseOfItsStatusEvenInAWhatIf() {
    Cluster one = Cluster.of(List.of(Machine.of("m", Resources.ofUnits(4, 8))));
    one.place(Request.of("a", Resources.ofUnits(1, 2)), "binpack");

    assertThat(one.free("m")).contains(Resources.ofUnits(3, 6));
    assertThat(one.free("other")).isEmpty();
    Optional<Resources> pretended =
        one.whatIf(whatIf -> whatIf.stop("a").isAccepted() ? one.free("m") : Optional.empty());
    assertThat(pretended).contains(Resources.ofUnits(4, 8));
  }

  @Test
  void aPolicyIsFoundByItsIdOrNameAndSaysWhetherItLearns() {
    Cluster empty = Cluster.of(List.of());

    assertThat(empty.policy("2")).isSameAs(empty.policy("binpack"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> empty.policy("nope"))
        .withMessageContaining("no policy 'nope'");
    assertThat(
            Policies.discover().list().stream()
                .map(PolicyInfo::name)
                .collect(Collectors.partitioningBy(empty::policyLearns)))
        .allSatisfy(
            (learns, names) ->
                assertThat(names)
                    .isNotEmpty()
                    .allMatch(name -> empty.savePolicyState(name).isPresent() == learns));
  }
}
