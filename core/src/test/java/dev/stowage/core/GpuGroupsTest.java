package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GpuGroupsTest {
  private static Machine.Builder eight() {
    return Machine.builder("m", Resources.NONE).gpus(8, "A100");
  }

  private static List<List<Integer>> devices(List<List<Integer>> groups, int... milliGpus) {
    Cluster cluster = Cluster.of(List.of(eight().gpuGroups(groups).build()));
    return IntStream.range(0, milliGpus.length)
        .mapToObj(
            i ->
                cluster
                    .placeOn(
                        Request.builder("c" + i, Resources.NONE)
                            .gpus(
                                milliGpus[i] < 1000
                                    ? GpuRequest.share(milliGpus[i])
                                    : GpuRequest.whole(milliGpus[i] / 1000))
                            .build(),
                        "m")
                    .orThrow()
                    .container()
                    .devices())
        .toList();
  }

  @Test
  void aRequestStaysInOneGroupAndLeavesWholeOnes() {
    assertThat(devices(List.of(List.of(0, 2, 4, 6), List.of(1, 3, 5, 7)), 1000, 2000, 4000, 1000))
        .containsExactly(List.of(0), List.of(2, 4), List.of(1, 3, 5, 7), List.of(6));
    assertThat(devices(List.of(List.of(0, 1, 2, 3), List.of(4, 5)), 500, 2000, 500, 1000, 4000))
        .containsExactly(List.of(6), List.of(4, 5), List.of(6), List.of(7), List.of(0, 1, 2, 3));
  }

  @Test
  void oneThatNoGroupFitsTakesTheFewest() {
    assertThat(
            devices(
                List.of(List.of(0, 1), List.of(2, 3), List.of(4, 5), List.of(6, 7)),
                1000,
                4000,
                3000))
        .containsExactly(List.of(0), List.of(2, 3, 4, 5), List.of(1, 6, 7));
  }

  @Test
  void groupsMustBeOfTheMachinesOwnDevicesEachOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> eight().gpuGroups(List.of(List.of(7, 8))).build())
        .withMessageContaining("device 8");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> eight().gpuGroups(List.of(List.of(0, 1), List.of(1))))
        .withMessageContaining("twice");
  }
}
