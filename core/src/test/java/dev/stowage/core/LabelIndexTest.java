package dev.stowage.core;

import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Counts by domain stay right when what they were kept in is dropped, or a machine changes. */
class LabelIndexTest {
  private static final Selector WEB = Selector.is("app", "web");
  private static final Request REPLICA =
      small("next")
          .label("app", "web")
          .spread(Spread.over("zone", WEB, 1).honoringTaints())
          .build();

  private final Cluster cluster = Fixtures.cluster(inZone("a", "east"), inZone("b", "west"));

  static Stream<Named<IntFunction<Request.Builder>>> crowds() {
    return Stream.of(
        Named.of("label keys", i -> small("x").require(Selector.has("key" + i))),
        Named.of(
            "selectors",
            i -> small("x").affinity(Affinity.apartFrom(Selector.is("app", "a" + i), "zone"))),
        Named.of(
            "filters",
            i ->
                small("x")
                    .require(Selector.is("zone", "z" + i).negate())
                    .spread(Spread.over("zone", WEB, 1))));
  }

  @ParameterizedTest
  @MethodSource("crowds")
  void theyOutlastACrowdOfOtherQuestions(IntFunction<Request.Builder> other) {
    cluster.placeOn(REPLICA.named("1"), "a").orThrow();
    assertThat(allowed()).containsExactly("b");

    IntStream.range(0, 5000).forEach(i -> cluster.preview(List.of(other.apply(i).build()), "0"));
    IntStream.range(0, 3).forEach(i -> cluster.addMachine(inZone("c" + i, "west")).orThrow());
    cluster.adopt(REPLICA.named("2"), "c2").orThrow();
    cluster.adopt(REPLICA.named("3"), "c2").orThrow();

    assertThat(allowed()).containsExactly("a");
  }

  @Test
  void containersOnAMachineThatGainsATaintCeaseToCount() {
    cluster.addMachine(inZone("a2", "east")).orThrow();
    cluster.placeOn(REPLICA.named("1"), "a").orThrow();
    assertThat(allowed()).containsExactly("b");

    cluster.updateMachine(
        inZone("a", "east").toBuilder().taint(new Taint("lost", "", Taint.Effect.CLOSED)).build());
    assertThat(allowed()).containsExactly("a2", "b");

    cluster.updateMachine(inZone("a", "east"));
    assertThat(allowed()).containsExactly("b");
  }

  private List<String> allowed() {
    return cluster.explain(REPLICA, "0").verdicts().stream()
        .filter(Verdict::feasible)
        .map(Verdict::machineId)
        .toList();
  }

  private static Machine inZone(String id, String zone) {
    return machine(id, 9, 9).toBuilder().label("zone", zone).build();
  }
}
