package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.codes;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Examples of options together. {@link LedgerPropertiesTest} plays every combination. */
class PlacementTest {
  private final Cluster cluster =
      cluster(
          machine("a", 4, 9),
          machine("b", 6, 9),
          Machine.builder("gpu", Resources.ofUnits(8, 9)).gpus(4, "T4").build());

  @Test
  void aHoldCanBeAmongMachines() {
    Container held =
        cluster
            .place(request("x", 1, 1), Placement.by("0").among(List.of("a", "b")).held())
            .orThrow()
            .container();

    assertThat(held.machineId()).isEqualTo("b");
    assertThat(held.state()).isEqualTo(ContainerState.HELD);
  }

  @Test
  void devicesCanBeNamed() {
    Request train = small("x").gpus(GpuRequest.whole(2)).build();
    Placement there = Placement.on("gpu").withDevices(List.of(3, 1));

    assertThat(cluster.place(train, there).orThrow().container().devices()).containsExactly(1, 3);
    assertThat(codes(cluster.place(train.named("y"), there)))
        .containsExactly(ReasonCodes.GPU_TAKEN);
    assertThatThrownBy(() -> cluster.place(request("z", 1, 1), there))
        .hasMessageContaining("needs 0 different GPU devices");
  }

  @Test
  void aPolicyHoldsAheadWhereTheHoldsLeaveTheMostRoom() {
    cluster.placeOn(request("runs", 6, 1), "b").orThrow();
    Placement ahead = Placement.by("0").heldAhead().among(List.of("a", "b"));

    assertThat(
            Stream.of("x", "y", "z")
                .map(name -> Fixtures.machineOf(cluster.place(request(name, 3, 1), ahead))))
        .containsExactly("b", "a", "b");
    assertThat(((Refusal) cluster.place(request("late", 3, 1), ahead)).kind())
        .isEqualTo(Refusal.Kind.NOT_NOW);
    assertThat(cluster.container("runs").orElseThrow().state()).isEqualTo(ContainerState.RUNNING);
  }

  @Test
  void optionsThatMakeNoSenseTogetherSaySo() {
    assertThatThrownBy(() -> Placement.on("a").among(List.of("b")))
        .hasMessageContaining("no choice");
    assertThatThrownBy(() -> Placement.by("0").withDevices(List.of(0)))
        .hasMessageContaining("Placement.on");
  }

  @Test
  void theOrderOfOptionsDoesNotMatter() {
    assertThat(Placement.on("a").held().withPolicy("0"))
        .isEqualTo(Placement.on("a").withPolicy("0").held())
        .hasSameHashCodeAs(Placement.on("a").withPolicy("0").held())
        .isNotEqualTo(Placement.on("a").held())
        .hasToString("HELD on a by 0");
  }
}
