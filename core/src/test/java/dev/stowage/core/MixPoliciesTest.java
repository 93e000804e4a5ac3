package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MixPoliciesTest {
  private static final Machine ONE_GPU =
      Machine.builder("m", Resources.ofUnits(8, 0)).gpus(1, "T4").build();

  private static Request share(String name, int milli) {
    return Request.builder(name, Resources.NONE).gpus(GpuRequest.share(milli)).build();
  }

  private static long score(Cluster cluster, Request request, String policy) {
    return cluster.explain(request, policy).verdicts().get(0).score().orElseThrow();
  }

  @Test
  void fgdScoresAsPublished() {
    Cluster cluster =
        Cluster.builder()
            .machines(List.of(ONE_GPU))
            .mix(List.of(share("a", 1000), share("b", 500)))
            .build();

    // Half the mix cannot use the 500 that is left, so fragmentation grows by 0.25 GPU.
    assertThat(score(cluster, share("c", 500), "fgd"))
        .isEqualTo((long) (100 / (1 + Math.exp(0.25))));
  }

  @Test
  void tightKeepsAShareForThePartnerThatNeedsIt() {
    Machine machine = ONE_GPU.toBuilder().gpus(2, "T4").build();
    Cluster cluster =
        Cluster.builder()
            .machines(List.of(machine))
            .mix(List.of(share("a", 700), share("b", 300), share("c", 500)))
            .build();
    cluster.adopt(share("half", 500), "m", List.of(0)).orThrow();

    assertThat(cluster.place(share("small", 300), "tight").orThrow().container().devices())
        .containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fgd", "tight"})
  void aGivenMixIsKeptUnlessTheUserAsksToLearn(String policy) {
    List<Request> mix = List.of(share("whole", 1000));
    Cluster given = Cluster.builder().machines(List.of(ONE_GPU)).mix(mix).build();
    Cluster learning =
        Cluster.builder()
            .machines(List.of(ONE_GPU))
            .mix(mix)
            .configure(policy, Map.of("learn", "true"))
            .build();
    long before = score(given, share("probe", 400), policy);

    for (Cluster cluster : List.of(given, learning)) {
      cluster.place(share("seen", 300), policy).orThrow();
      cluster.stop("seen");
    }

    assertThat(score(given, share("probe", 400), policy)).isEqualTo(before);
    assertThat(score(learning, share("probe", 400), policy)).isGreaterThan(before);
    Cluster restored = Cluster.of(List.of(ONE_GPU));
    byte[] state = learning.savePolicyState(policy).orElseThrow();
    restored.restorePolicyState(policy, state);
    assertThat(score(restored, share("probe", 400), policy))
        .isEqualTo(score(learning, share("probe", 400), policy));
    assertThatThrownBy(() -> restored.restorePolicyState(policy, Arrays.copyOf(state, 9)))
        .hasMessageContaining("cut short");
  }
}
