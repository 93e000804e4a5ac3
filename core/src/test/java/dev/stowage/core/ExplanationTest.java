package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ExplanationTest {
  private static final Selector WEB = Selector.is("app", "web");

  @Test
  void everyReasonIsGivenWithItsNumbers() {
    Machine machine =
        Machine.builder("m", Resources.ofUnits(2, 100))
            .gpus(2, "T4")
            .taint(new Taint("team", "ml", Taint.Effect.NO_SCHEDULE))
            .label("zone", "a")
            .maxContainers(2)
            .cordoned(true)
            .build();
    Cluster cluster = cluster(machine);
    Request resident =
        small("web").label("app", "web").gpus(GpuRequest.share(600)).port(HostPort.tcp(80)).build();
    cluster.adopt(resident, "m");
    cluster.adopt(
        small("loner")
            .gpus(GpuRequest.share(700))
            .affinity(Affinity.apartFrom(WEB, "zone"))
            .build(),
        "m");
    Request request =
        resident.toBuilder()
            .resources(Resources.of(500, 99 * Resources.MB).with("licence", 1))
            .gpus(GpuRequest.share(500).ofModels(List.of("A10")))
            .require(Selector.has("ssd"))
            .affinity(Affinity.with(Selector.is("app", "db"), "zone"))
            .affinity(Affinity.apartFrom(WEB, MachineView.ID_KEY))
            .spread(Spread.over("rack", WEB, 1))
            .build();

    assertThat(cluster.explain(request, "0").verdicts().get(0).reasons())
        .extracting(Object::toString)
        .containsExactly(
            "selector-mismatch: does not match has ssd",
            "untolerated-taint: has the taint team=ml",
            "gpu-model-mismatch: needs A10, has T4",
            "insufficient-licence: needs 1 licence, has 0",
            "missing-topology-key: has no label rack",
            "cordoned: is cordoned",
            "insufficient-cpu: needs 0.5 CPU, has 0",
            "insufficient-memory: needs 99 MB, has 98 MB",
            "gpu-fragmented: needs 0.5 GPU on one device, has at most 0.4 GPU",
            "port-in-use: port 80/tcp is held by web",
            "too-many-containers: has 2 containers, and allows 2",
            "affinity: zone=a has no container with app=db",
            "anti-affinity: this machine has 1 container with app=web",
            "others-anti-affinity: zone=a has 1 container that must be apart from app=web");
  }

  @Test
  void aShortageOfOneByteShowsInBytes() {
    assertThat(
            cluster(machine("m", 1, 2))
                .placeOn(Request.of("c", Resources.of(0, 2 * Resources.MB + 1)), "m"))
        .hasToString("refused (never): c on m: needs 2097153 bytes, has 2097152");
  }

  @Test
  void replicasThatAvoidEachOtherGiveOneReason() {
    Cluster cluster = cluster(machine("m", 9, 9));
    Request web =
        small("a")
            .label("app", "web")
            .affinity(Affinity.apartFrom(WEB, MachineView.ID_KEY))
            .build();
    cluster.place(web, "0");
    assertThat(Fixtures.codes(cluster.placeOn(web.named("b"), "m")))
        .containsExactly("anti-affinity");
  }

  @Test
  void theNearestMissIsOneThatCouldEverFit() {
    Cluster cluster =
        cluster(machine("small", 7, 1), machine("busy", 8, 9), machine("busier", 8, 9));
    cluster.placeOn(request("a", 3, 1), "busy");
    cluster.placeOn(request("b", 5, 1), "busier");

    Explanation explanation = cluster.explain(request("c", 8, 2), "0");

    assertThat(explanation.chosen()).isEmpty();
    assertThat(explanation.canEverFit()).isTrue();
    assertThat(explanation.nearestMiss().orElseThrow().machineId()).isEqualTo("busy");
    assertThat(explanation.machinesByReason())
        .containsExactly(entry("insufficient-cpu", 3), entry("insufficient-memory", 1));
    assertThat(
            cluster.<Optional<String>>whatIf(
                whatIf -> {
                  whatIf.stop("b").orThrow();
                  return cluster.explain(request("c", 8, 2), "0").chosen();
                }))
        .contains("busier");
  }

  @Test
  void aTaintIsNearerThanMissingHardware() {
    Machine tainted =
        Machine.builder("gpu", Resources.ofUnits(1, 1))
            .gpus(1, "")
            .taint(new Taint("gpu", "", Taint.Effect.NO_SCHEDULE))
            .build();
    Explanation explanation =
        cluster(machine("cpu", 9, 9), tainted)
            .explain(small("c").gpus(GpuRequest.whole(1)).build(), "0");
    assertThat(explanation.nearestMiss().orElseThrow().machineId()).isEqualTo("gpu");
  }

  @Test
  void copiesGoRoundAgainWhenASpreadOpensAMachine() {
    Cluster cluster = cluster(machine("a", 9, 99), machine("b", 3, 99));
    Request web =
        small("web").label("app", "web").spread(Spread.over(MachineView.ID_KEY, WEB, 1)).build();
    assertThat(cluster.copiesThatFit(web, "0", 100)).isEqualTo(4 + 3);
    assertThat(cluster.copiesThatFit(request("nothing", 0, 0), "0", 100)).isEqualTo(100);
    assertThat(cluster.snapshot().containers()).isEmpty();
  }

  @Test
  void countsStayRightAfterASelectorIsForgotten() {
    Cluster cluster = cluster(machine("m", 9, 9));
    Request shy = small("shy").affinity(Affinity.apartFrom(WEB, MachineView.ID_KEY)).build();
    assertThat(cluster.explain(shy, "0").chosen()).contains("m");
    for (int i = 0; i < 5000; i++) {
      cluster.explain(
          small("other")
              .affinity(Affinity.apartFrom(Selector.is("app", "a" + i), "key" + i))
              .build(),
          "0");
    }
    cluster.place(small("web").label("app", "web").build(), "0");
    assertThat(cluster.explain(shy, "0").machinesByReason()).containsOnlyKeys("anti-affinity");
  }
}
