package dev.stowage.core;

import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoliciesTest {
  private final Policies builtIns = Policies.discover();

  private record First(int id, String name) implements PlacementPolicy {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 0;
    }
  }

  private record Second(int id, String name) implements PlacementPolicy {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 1;
    }
  }

  @Test
  void builtInsHaveTheirIdsAndNames() {
    assertThat(builtIns.list().stream().map(policy -> policy.id() + " " + policy.name()))
        .startsWith("0 most-free-cpu", "1 most-free-memory", "2 binpack", "3 spread", "4 random");
  }

  @ParameterizedTest
  @CsvSource({
    "2, mine, Binpack",
    "100, binpack, Binpack",
    "99, mine, below 100",
    "-1, mine, below 100",
    "100, 7, a number",
    "100, ' ', blank"
  })
  void aBadClaimFailsAtStartUp(int id, String name, String message) {
    assertThatThrownBy(() -> builtIns.with(() -> new First(id, name)))
        .isInstanceOf(PolicyException.class)
        .hasMessageContainingAll("First", message);
  }

  @Test
  void aSharedIdFailsOnlyWhenChosen() {
    Policies policies =
        builtIns.with(() -> new First(100, "one")).with(() -> new Second(100, "two"));
    assertThat(policies.get("two").className()).endsWith("Second");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> policies.get("100"))
        .withMessageContainingAll("First", "Second", "by its name");
  }

  @Test
  void eachClusterGetsOneInstanceWhetherChosenByIdOrName() {
    AtomicInteger made = new AtomicInteger();
    Policies policies = builtIns.with(() -> new First(100 + made.incrementAndGet() / 100, "one"));
    made.set(0);
    for (int i = 0; i < 2; i++) {
      Cluster cluster = Cluster.builder().policies(policies).build();
      cluster.place(request("a", 1, 1), "one");
      cluster.place(request("a", 1, 1), "100");
    }
    assertThat(made).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource({
    "random, sead, 1, 'policy random has no setting ''sead''; known: seed'",
    "spread, seed, 1, 'policy spread has no setting ''seed''; it takes none'",
    "random, seed, x, 'policy random: setting seed must be a whole number, not ''x'''"
  })
  void aBadSettingFailsAtStartUp(String policy, String key, String value, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cluster.builder().configure(policy, Map.of(key, value)).build())
        .withMessage(message);
  }

  @Test
  void randomFollowsItsSeedAndIsUniform() {
    List<String> picks = randomPicks(Cluster.builder().seed(7));
    assertThat(picks)
        .isEqualTo(randomPicks(Cluster.builder().configure("4", Map.of("seed", "7"))))
        .isNotEqualTo(randomPicks(Cluster.builder()));
    for (String id : List.of("Aa", "BB", "m1", "m2")) {
      assertThat(Collections.frequency(picks, id)).isBetween(900, 1100);
    }
  }

  private static List<String> randomPicks(Cluster.Builder builder) {
    Cluster cluster =
        builder
            .machines(Stream.of("Aa", "BB", "m1", "m2").map(id -> machine(id, 1, 1)).toList())
            .build();
    List<Request> requests =
        IntStream.range(0, 4000).mapToObj(i -> request("c" + i, 0, 0)).toList();
    return cluster.preview(requests, "random").stream().map(Fixtures::machineOf).toList();
  }

  @Test
  void kubernetesWeighsAnImageByTheShareOfMachinesThatHaveItNow() {
    Machine warm =
        machine("warm", 1, 1).toBuilder().image("app:latest", 1000 * Resources.MB).build();
    Cluster cluster = Fixtures.cluster(warm, machine("cold", 1, 1));
    Request app = Fixtures.small("c").image("app").build();
    Supplier<Long> score =
        () ->
            Iterables.getLast(cluster.explain(app, "kubernetes").verdicts())
                .parts()
                .get("ImageLocality");

    cluster.cordon("cold");
    assertThat(score.get()).isEqualTo(100 * (500 - 23) / (1000 - 23));
    cluster.removeMachine("cold");
    assertThat(score.get()).isEqualTo(100);
    cluster.updateMachine(machine("warm", 1, 1));
    assertThat(score.get()).isNull();
  }

  @Test
  void binpackFillsAndSpreadEvensOut() {
    Cluster cluster = Fixtures.cluster(machine("large", 8, 8), machine("small", 2, 2));
    List<Request> requests = Stream.of("a", "b", "c").map(name -> request(name, 1, 1)).toList();
    assertThat(cluster.preview(requests, "binpack"))
        .map(Fixtures::machineOf)
        .containsExactly("small", "small", "large");
    assertThat(cluster.preview(requests, "spread"))
        .map(Fixtures::machineOf)
        .containsExactly("large", "small", "large");
  }
}
