package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Resources;
import dev.stowage.spi.WeightedPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadAndPricePoliciesTest {
  private static Machine.Builder machine(String id, int cpus) {
    return Machine.builder(id, Resources.ofUnits(cpus, cpus * 1024L));
  }

  private static Cluster clusterOf(Machine.Builder... machines) {
    return Cluster.of(Stream.of(machines).map(Machine.Builder::build).toList());
  }

  private static List<String> place(Cluster cluster, String policy, int count) {
    int first = cluster.snapshot().containers().size();
    return IntStream.range(first, first + count)
        .mapToObj(
            i ->
                cluster
                    .place(Request.of("c" + i, Resources.ofUnits(1, 1024)), policy)
                    .orThrow()
                    .container()
                    .machineId())
        .toList();
  }

  @Test
  void leastLoadedGoesByUse_spreadsABurst_andGoesByReservationsOnceTheFiguresAreOld() {
    Cluster cluster = clusterOf(machine("idle", 20), machine("busy", 20));
    cluster.placeOn(Request.of("sleeper", Resources.ofUnits(10, 10240)), "idle");
    cluster.report(Measurements.builder("idle", Instant.EPOCH).use(Resources.NONE).build());
    cluster.report(
        Measurements.builder("busy", Instant.EPOCH)
            .use(Resources.of(2500, 2560 * Resources.MB))
            .build());

    assertThat(place(cluster, "least-loaded", 6))
        .containsExactly("idle", "idle", "idle", "busy", "idle", "busy");

    cluster.setTime(Instant.EPOCH.plus(Duration.ofHours(1)));
    assertThat(place(cluster, "least-loaded", 4)).containsOnly("busy");
  }

  @Test
  void cheapestFillsWhatIsPaidFor_thenTakesTheLowestPriceForTheRoom_andAnUnknownPriceLast() {
    Cluster cluster =
        clusterOf(
            machine("a-unknown", 2),
            machine("dear-in-use", 2).pricePerHour(50),
            machine("large", 3).pricePerHour(1.5),
            machine("small", 1).pricePerHour(1),
            machine("z-free", 1).pricePerHour(0));
    cluster.placeOn(Request.of("there", Resources.ofUnits(1, 1024)), "dear-in-use");

    assertThat(place(cluster, "cheapest", 7))
        .containsExactly("dear-in-use", "z-free", "large", "large", "large", "small", "a-unknown");
  }

  @ParameterizedTest
  @CsvSource({
    "most-free-cpu,disk,roomy",
    "most-free-memory,disk,roomy",
    "binpack,disk,tight",
    "binpack,cpu|disk,tight",
    "binpack,'',big",
    "most-free-cpu,cpu,a"
  })
  void aPolicyCanBeSetToScoreANamedResource(String policy, String resource, String chosen) {
    Cluster cluster =
        Cluster.builder()
            .configure(policy, Map.of("resource", resource))
            .machines(
                List.of(
                    Machine.of("a", Resources.ofUnits(64, 64).with("disk", 50)),
                    Machine.of("big", Resources.ofUnits(2, 2).with("disk", 60)),
                    Machine.of("roomy", Resources.ofUnits(8, 8).with("disk", 900)),
                    Machine.of("tight", Resources.ofUnits(8, 8).with("disk", 10))))
            .build();

    Request request = Request.of("db", Resources.ofUnits(1, 1).with("disk", 10));
    assertThat(cluster.place(request, policy).orThrow().container().machineId()).isEqualTo(chosen);
  }

  @Test
  void anOutsidePolicyKeepsANameThatABuiltInHasSinceTaken() {
    Policies policies = Policies.discover().with(() -> new WeightedPolicy(100, "cheapest") {});

    assertThat(policies.get("cheapest").id()).isEqualTo(100);
    assertThat(policies.get("9").name()).isEqualTo("cheapest");
  }
}
