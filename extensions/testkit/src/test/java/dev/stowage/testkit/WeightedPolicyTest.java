package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.Verdict;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.WeightedPolicy;
import java.util.List;
import org.junit.jupiter.api.Test;

class WeightedPolicyTest {
  private static final class Mixed extends WeightedPolicy {
    Mixed() {
      super(
          100,
          "mixed",
          filter("is too small", (request, machine) -> machine.capacity().milliCpu() > 1000),
          part("cpu", 2, (request, machine) -> machine.free().milliCpu() / 1000),
          normalized("memory", -3, (request, machine) -> machine.free().memoryBytes()),
          normalized(
              "extremes",
              1,
              (request, machine) -> machine.id().equals("a") ? Long.MAX_VALUE : Long.MIN_VALUE));
    }
  }

  private static final class Cached extends WeightedPolicy {
    Cached(boolean normalize) {
      super(
          100,
          "cached",
          filter("is busy", (request, machine) -> machine.containerCount() < 3),
          part(
              "cpu",
              -5,
              (request, machine) -> machine.free().milliCpu() - request.resources().milliCpu()),
          normalize
              ? normalized("count", 1, (request, machine) -> 0)
              : part("count", 999, (request, machine) -> machine.containerCount()));
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }
  }

  @Test
  void explanationsShowEachWeightedPartAndEachVeto() {
    List<Machine> machines =
        List.of(
            Machine.of("a", Resources.ofUnits(4, 10)),
            Machine.of("b", Resources.ofUnits(8, 20)),
            Machine.of("c", Resources.ofUnits(2, 50)),
            Machine.of("d", Resources.ofUnits(1, 999)));
    Cluster cluster =
        Cluster.builder().machines(machines).policies(Policies.discover().with(Mixed::new)).build();

    List<Verdict> verdicts = cluster.explain(Request.of("c", Resources.NONE), "mixed").verdicts();

    assertThat(verdicts.get(0).parts())
        .containsExactly(entry("cpu", 8L), entry("memory", 0L), entry("extremes", 100L));
    assertThat(verdicts.get(1).parts())
        .containsExactly(entry("cpu", 16L), entry("memory", -75L), entry("extremes", 0L));
    assertThat(verdicts.get(2).score()).hasValue(4 - 300);
    assertThat(verdicts.get(3).reasons()).singleElement().hasToString("policy-veto: is too small");
  }

  @Test
  void onlyPlainPartsMayBeCached() {
    PolicyVerifier.of(() -> new Cached(false)).check(100, 1);
    assertThatThrownBy(() -> PolicyVerifier.of(() -> new Cached(true)).check(100, 1))
        .hasMessageContaining("so the scope must be ANYTHING");
  }

  private static final class OfOnePart extends WeightedPolicy {
    OfOnePart(ScorePart part) {
      super(100, "one-part", part(part.normalized(Normalizer.PERCENT_OF_RANGE)));
    }
  }

  @Test
  void aNormalizedPartThatSaysWhatItReadsKeepsTheContract() {
    ScorePart warm =
        ScorePart.of(
                "warm",
                1,
                (request, machine) ->
                    request.images().stream().filter(machine.images()::containsKey).count())
            .dependsOn(RequestField.IMAGES);

    assertThatCode(() -> PolicyVerifier.of(() -> new OfOnePart(warm)).check(200, 1))
        .doesNotThrowAnyException();
  }

  @Test
  void aPartThatReadsMoreThanItSaysIsNamedWithTheFieldToAdd() {
    ScorePart byTeam =
        ScorePart.of("team", 1, (request, machine) -> request.labels().containsKey("rare") ? 1 : 0)
            .dependsOn(RequestField.RESOURCES);
    ScorePart byName =
        ScorePart.of("whim", 1, (request, machine) -> request.name().length())
            .dependsOnMachineAlone();

    assertThatThrownBy(() -> PolicyVerifier.of(() -> new OfOnePart(byTeam)).check(100, 1))
        .hasMessageContaining(
            "its part team calls labels() on the request, but does not depend on RequestField.LABELS");
    assertThatThrownBy(() -> PolicyVerifier.of(() -> new OfOnePart(byName)).check(100, 1))
        .hasMessageContaining("its part whim reads the request's name");
  }

  @Test
  void dependenciesAddUp() {
    ScorePart part =
        ScorePart.of("part", 1, (request, machine) -> 0)
            .dependsOn(RequestField.IMAGES)
            .dependsOn(RequestField.LABELS);

    assertThat(part.fields().orElseThrow())
        .containsExactly(RequestField.IMAGES, RequestField.LABELS);
  }

  @Test
  void aPartOfAllMachinesCannotBeCached() {
    ScorePart all = ScorePart.ofAll("all", 1, sheet -> new long[sheet.machines().size()]);

    assertThatThrownBy(all::dependsOnMachineAlone).hasMessageContaining("cannot be cached");
  }
}
