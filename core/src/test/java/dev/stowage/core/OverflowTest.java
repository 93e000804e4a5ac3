package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No way into the ledger lets a sum wrap round. */
class OverflowTest {
  private static final long HUGE = 1L << 62;
  private static final Machine MACHINE =
      Machine.of("m", Resources.of(HUGE, HUGE).with("disk", HUGE));

  static Stream<Request> hugeRequests() {
    return Stream.of(
            Resources.of(HUGE, 0), Resources.of(0, HUGE), Resources.NONE.with("disk", HUGE))
        .flatMap(
            huge ->
                Stream.of(
                    Request.of("c", huge),
                    Request.builder("c", Resources.NONE).estimatedUse(huge).build()));
  }

  @ParameterizedTest
  @MethodSource("hugeRequests")
  void restoringRefusesSumsThatOverflow(Request huge) {
    List<Container> four =
        IntStream.rangeClosed(1, 4)
            .mapToObj(i -> record(huge.named("c" + i), List.of(), ContainerState.RUNNING, i))
            .toList();

    assertThatThrownBy(() -> restored(four, 4))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("c2", "would overflow the sums on m");
  }

  @ParameterizedTest
  @MethodSource("hugeRequests")
  void everyStepRefusesThemAndChangesNothing(Request huge) {
    Cluster cluster = cluster(MACHINE);
    cluster
        .commit(
            Plan.builder()
                .adopt(huge.named("stopped"), "m")
                .stop("stopped")
                .adopt(huge, "m")
                .build())
        .orThrow();
    Snapshot before = cluster.snapshot();
    Request more = huge.named("more");
    List<Supplier<Outcome>> steps =
        List.of(
            () -> cluster.adopt(more, "m"),
            () -> cluster.holdAhead(more, "m", List.of()),
            () -> cluster.place(more, Placement.by("0").heldAhead()),
            () -> cluster.place(more, "binpack"),
            () -> cluster.holdOn(more, "m"),
            () -> cluster.start("stopped"),
            () -> cluster.preview(List.of(more), "0").get(0));

    for (Supplier<Outcome> step : steps) {
      try {
        assertThat(step.get().isAccepted()).isFalse();
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageContaining("would overflow");
      }
      assertThat(cluster.snapshot()).isEqualTo(before);
    }
    assertThatThrownBy(
            () ->
                Cluster.builder()
                    .from(before)
                    .restore(List.of(record(more, List.of(), ContainerState.HELD, 9)), 9)
                    .build())
        .hasMessageContaining("would overflow");
  }

  @Test
  void stoppedRecordsTakeNoRoomAndSoCannotOverflow() {
    List<Container> four =
        IntStream.rangeClosed(1, 4)
            .mapToObj(
                i ->
                    record(
                        Request.of("c" + i, Resources.of(0, HUGE)),
                        List.of(),
                        ContainerState.STOPPED,
                        i))
            .toList();

    assertThat(restored(four, 4).machine("m").orElseThrow().free()).isEqualTo(MACHINE.capacity());
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, Machine.MAX_GPUS, Integer.MAX_VALUE})
  void restoringRefusesDevicesThatNoMachineCouldHave(int second) {
    Request train = Fixtures.small("c").gpus(GpuRequest.whole(2)).build();

    assertThatThrownBy(
            () ->
                restored(List.of(record(train, List.of(0, second), ContainerState.RUNNING, 1)), 1))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("has the GPU devices [0, " + second);
  }

  @Test
  void incarnationsDoNotWrapRound() {
    Cluster cluster = restored(List.of(), Long.MAX_VALUE - 1);

    assertThat(cluster.place(request("a", 1, 1), "0").orThrow().container().incarnation())
        .isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(() -> cluster.place(request("b", 1, 1), "0"))
        .hasMessageContaining("incarnation numbers");
    assertThat(cluster.container("b")).isEmpty();
  }

  @Test
  void aMachineCanShrinkToNothingUnderTheLargestSum() {
    Cluster cluster = cluster(MACHINE);
    cluster.adopt(Request.of("c", Resources.of(Long.MAX_VALUE, 0)), "m").orThrow();

    cluster.updateMachine(machine("m", 0, 0)).orThrow();

    assertThat(cluster.machine("m").orElseThrow().free().milliCpu()).isEqualTo(-Long.MAX_VALUE);
    assertThat(Policies.discover().list())
        .allSatisfy(
            policy -> {
              assertThat(
                      cluster
                          .preview(List.of(request("d", 2, 0)), policy.name())
                          .get(0)
                          .isAccepted())
                  .isFalse();
              assertThat(
                      cluster
                          .preview(List.of(request("d", 0, 0)), policy.name())
                          .get(0)
                          .isAccepted())
                  .isTrue();
            });
  }

  private static Container record(
      Request request, List<Integer> devices, ContainerState state, long incarnation) {
    return Container.of(request, "m", devices, state, incarnation);
  }

  private static Cluster restored(List<Container> containers, long lastIncarnation) {
    return Cluster.builder()
        .machines(List.of(MACHINE))
        .restore(containers, lastIncarnation)
        .build();
  }
}
