package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.codes;
import static dev.stowage.core.Fixtures.freeMilliCpu;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.machineOf;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kinds of fault that other schedulers have shipped. */
class KnownFaultsTest {
  @Test
  void tenthsOfACpuDoNotDrift() {
    Cluster cluster = cluster(machine("m", 1, 100));
    assertThat(
            IntStream.range(0, 11)
                .filter(
                    i ->
                        cluster.place(Request.of("c" + i, Resources.of(100, 1)), "0").isAccepted()))
        .hasSize(10);
    assertThat(freeMilliCpu(cluster, "m")).isZero();
  }

  @Test
  void stoppingTwiceAfterADrainFreesOnce() {
    Cluster cluster = cluster(machine("m", 2, 100));
    cluster.place(Request.of("c", Resources.of(500, 1)), "0");
    cluster.updateMachine(machine("m", 2, 100).toBuilder().cordoned(true).build());
    assertThat(freeMilliCpu(cluster, "m")).isEqualTo(1500);
    cluster.stop("c");
    assertThat(freeMilliCpu(cluster, "m")).isEqualTo(2000);
    assertThat(codes(cluster.stop("c"))).containsExactly("wrong-state");
    assertThat(freeMilliCpu(cluster, "m")).isEqualTo(2000);
  }

  @Test
  void aRequestDeliveredTwiceCountsOnce() {
    Cluster cluster = cluster(machine("m1", 4, 9), machine("m2", 4, 9));
    cluster.hold(request("T", 3, 1), "0").orThrow();
    assertThat(codes(cluster.hold(request("T", 3, 1), "0"))).containsExactly("name-in-use");
    assertThat(machineOf(cluster.place(request("U", 4, 1), "0"))).isEqualTo("m2");
  }

  @Test
  void aMachineThatReturnsKeepsItsContainerOnce() {
    Cluster cluster = cluster(machine("M", 4, 9));
    cluster.place(request("A", 3, 1), "0");
    assertThat(cluster.dropMachine("M").orThrow().containers())
        .extracting(Container::name)
        .containsExactly("A");
    cluster
        .commit(
            Plan.builder().addMachine(machine("M", 4, 9)).adopt(request("A", 3, 1), "M").build())
        .orThrow();
    cluster.adopt(request("A", 3, 1), "M").orThrow();
    assertThat(freeMilliCpu(cluster, "M")).isEqualTo(1000);
    assertThat(((Refusal) cluster.place(request("B", 2, 1), "0")).kind())
        .isEqualTo(Refusal.Kind.NOT_NOW);
    cluster.stop("A");
    assertThat(machineOf(cluster.place(request("B", 2, 1), "0"))).isEqualTo("M");
  }

  @Test
  void aConfirmedHoldDoesNotOutliveItsMachine() {
    Cluster cluster = cluster(machine("M1", 4, 9), machine("M2", 4, 9));
    cluster.holdOn(request("T", 3, 1), "M1");
    cluster.confirm("T");
    assertThat(freeMilliCpu(cluster, "M1")).isEqualTo(1000);
    cluster.dropMachine("M1");
    assertThat(machineOf(cluster.place(request("T", 3, 1), "0"))).isEqualTo("M2");
    assertThat(cluster.snapshot().toString()).doesNotContain("M1");
  }

  @Test
  void aPortIsMoreThanItsNumber() {
    Cluster cluster = cluster(machine("m", 9, 9));
    for (String port : List.of("10.0.0.1:8080", "10.0.0.1:8080/udp", "10.0.0.2:8080")) {
      cluster.place(small("on " + port).port(HostPort.parse(port)).build(), "0").orThrow();
    }
    assertThat(
            ((Refusal) cluster.placeOn(small("all").port(HostPort.tcp(8080)).build(), "m"))
                .message())
        .isEqualTo("all on m: port 8080/tcp is held by on 10.0.0.1:8080");
  }

  @Test
  void hugeDemandIsRefusedAndNeverWrapsAround() {
    Cluster cluster = cluster(Machine.builder("m", Resources.of(1000, 9)).gpus(4, "").build());
    Request huge = Request.of("huge", Resources.of(Long.MAX_VALUE, 0));
    Request manyGpus =
        Request.builder("gpus", Resources.NONE).gpus(GpuRequest.whole(Integer.MAX_VALUE)).build();
    assertThat(cluster.preview(List.of(huge, manyGpus), "0"))
        .extracting(each -> ((Refusal) each).kind())
        .containsOnly(Refusal.Kind.NEVER);

    cluster.adopt(huge, "m").orThrow();
    Snapshot before = cluster.snapshot();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.adopt(huge.named("again"), "m"))
        .withMessageContaining("overflow");
    assertThat(cluster.snapshot()).isEqualTo(before);
  }

  @Test
  void roomFreedForOneIsNotStolenByAnother() {
    Cluster cluster = cluster(machine("m", 3, 9));
    cluster.place(request("victim", 3, 1), "0");
    cluster.holdAhead(request("A", 2, 1), "m", List.of()).orThrow();
    assertThat(cluster.machine("m").orElseThrow().overcommitted()).isFalse();
    assertThat(codes(cluster.confirm("A"))).containsExactly("insufficient-cpu");
    cluster.stop("victim");
    assertThat(cluster.place(request("B", 2, 1), "0").isAccepted()).isFalse();
    assertThat(cluster.confirm("A").orThrow().container().state())
        .isEqualTo(ContainerState.RUNNING);
  }

  @Test
  void aWhatIfSeesTheDevicesThatItFreedAndTook() {
    Cluster cluster = cluster(Machine.builder("m", Resources.ofUnits(9, 9)).gpus(2, "T4").build());
    cluster.place(small("low").gpus(GpuRequest.whole(2)).build(), "0");
    Request one = small("a").gpus(GpuRequest.whole(1)).build();
    Trial trial =
        cluster.trial(
            Plan.builder().stop("low").place(one, "0").place(one.named("b"), "0").build());
    assertThat(cluster.commit(trial.pinned()).orThrow().containers())
        .extracting(Container::devices)
        .endsWith(List.of(0), List.of(1));
  }
}
