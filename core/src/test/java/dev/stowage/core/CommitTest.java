package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.codes;
import static dev.stowage.core.Fixtures.freeMilliCpu;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommitTest {
  private final Cluster.Builder builder = Cluster.builder().machines(List.of(machine("m", 4, 9)));

  @Test
  void aPinnedPlanIsRefusedWithTheConflictOnceItsRoomIsTaken() {
    Cluster cluster = cluster(machine("m1", 4, 9), machine("m2", 4, 9));
    Plan gang =
        cluster
            .trial(
                Plan.builder()
                    .place(request("a", 3, 1), "0")
                    .place(request("b", 3, 1), "0")
                    .build())
            .pinned();
    cluster.placeOn(request("rival", 2, 1), "m2");

    Refusal refusal = (Refusal) cluster.commit(gang);

    assertThat(refusal.step()).isEqualTo(1);
    assertThat(refusal.message()).isEqualTo("b on m2: needs 3 CPU, has 2");
    assertThat(refusal.reasons().get(0).requested()).hasValue(3000);
    assertThat(refusal.reasons().get(0).free()).hasValue(2000);
    assertThat(cluster.container("a")).isEmpty();
  }

  @Test
  void aPinnedPlanDoesNotStopALaterIncarnation() {
    Cluster cluster = builder.build();
    long first = cluster.place(request("a", 1, 1), "0").orThrow().container().incarnation();
    Plan evict = cluster.trial(Plan.builder().stop("a").build()).pinned();
    cluster.stop("a");
    cluster.start("a");

    assertThat(codes(cluster.commit(evict))).containsExactly("stale-incarnation");
    assertThat(codes(cluster.commit(Plan.builder().expect("a", first).stop("a").build())))
        .containsExactly("stale-incarnation");
  }

  @Test
  void aPinnedPlanDoesNotTakeADeviceThatWasTakenSince() {
    Cluster cluster = cluster(Machine.builder("m", Resources.ofUnits(9, 9)).gpus(2, "").build());
    Request request = Fixtures.small("a").gpus(GpuRequest.whole(1)).build();
    Plan plan = cluster.trial(Plan.builder().place(request, "0").build()).pinned();
    cluster.place(request.named("rival"), "0");
    assertThat(codes(cluster.commit(plan))).containsExactly("gpu-taken");
  }

  @Test
  void anOvercommittedMachineShowsItAndStillTakesOtherResources() {
    Cluster cluster = builder.build();
    cluster.adopt(request("big", 6, 1), "m");
    assertThat(freeMilliCpu(cluster, "m")).isEqualTo(-2000);
    assertThat(cluster.machine("m").orElseThrow().overcommitted()).isTrue();
    assertThat(cluster.place(request("cpu", 1, 0), "0").isAccepted()).isFalse();
    assertThat(cluster.place(request("memory", 0, 1), "0").isAccepted()).isTrue();
  }

  @Test
  void aPinnedPlanCountsStepsAsItsPlanDid() {
    Cluster cluster = builder.build();
    cluster.commitAll(List.of(placing("a", 1), placing("b", 1)));
    Plan plan =
        cluster
            .trial(Plan.builder().stop("a").stop("b").place(request("c", 4, 0), "0").build())
            .pinned();
    cluster.commit(placing("rival", 1));
    assertThat(((Refusal) cluster.commit(plan)).step()).isEqualTo(2);
  }

  @Test
  void aHoldIsConfirmedOnACordonedMachineButNotOnOneThatLostItsRoom() {
    Cluster cluster = builder.build();
    cluster
        .commit(
            Plan.builder()
                .hold(request("a", 1, 1), "0")
                .hold(request("b", 3, 1), "0")
                .cordon("m")
                .confirm("a")
                .build())
        .orThrow();
    cluster.updateMachine(machine("m", 3, 9));
    assertThat(codes(cluster.confirm("b"))).containsExactly("insufficient-cpu");
  }

  @Test
  void aHoldAheadIsJudgedByItsNeighboursOnlyWhenConfirmed() {
    Cluster cluster = builder.build();
    cluster.place(Fixtures.small("db").label("app", "db").build(), "0");
    cluster.place(Fixtures.small("victim").label("app", "batch").build(), "0");
    Request web =
        Fixtures.small("web")
            .affinity(Affinity.with(Selector.is("app", "db"), MachineView.ID_KEY))
            .affinity(Affinity.apartFrom(Selector.is("app", "batch"), MachineView.ID_KEY))
            .build();

    cluster.holdAhead(web, "m", List.of()).orThrow();
    assertThat(codes(cluster.confirm("web"))).containsExactly("anti-affinity");
    cluster.stop("victim");
    assertThat(cluster.confirm("web").isAccepted()).isTrue();
  }

  @Test
  void workAdoptedWhileTheGpusWereAwayGetsADeviceWhenTheyReturn() {
    Cluster cluster = builder.build();
    cluster.adopt(Fixtures.small("train").gpus(GpuRequest.whole(1)).build(), "m");
    cluster.updateMachine(machine("m", 4, 9).toBuilder().gpus(2, "").build());
    assertThat(cluster.container("train").orElseThrow().devices()).containsExactly(0);
    assertThat(
            cluster
                .place(Fixtures.small("share").gpus(GpuRequest.share(100)).build(), "0")
                .orThrow()
                .container()
                .devices())
        .containsExactly(1);
  }

  @Test
  void withoutSharingAShareTakesAWholeDevice() {
    Machine machine = Machine.builder("g", Resources.ofUnits(9, 9)).gpus(1, "").build();
    Request quarter = Fixtures.small("a").gpus(GpuRequest.share(250)).build();
    assertThat(cluster(machine).copiesThatFit(quarter, "0", 99)).isEqualTo(4);
    assertThat(
            Cluster.builder()
                .machines(List.of(machine))
                .gpuSharing(false)
                .build()
                .copiesThatFit(quarter, "0", 99))
        .isEqualTo(1);
  }

  @Test
  void aJournalThatFailsUndoesTheWholeGroupAndNobodyHears() {
    List<List<Change>> heard = new ArrayList<>();
    Cluster cluster =
        builder
            .journal(
                changes -> {
                  throw new IllegalStateException("disk full");
                })
            .build();
    cluster.addListener(heard::add);

    assertThatThrownBy(() -> cluster.commitAll(List.of(placing("a", 1), placing("b", 1))))
        .hasMessage("disk full");

    assertThat(cluster.snapshot().containers()).isEmpty();
    assertThat(heard).isEmpty();
  }

  @Test
  void aGroupIsOneWriteOfThePlansThatPassed() {
    List<List<Change>> writes = new ArrayList<>();
    Cluster cluster = builder.journal(writes::add).build();
    assertThat(cluster.commitAll(List.of(placing("a", 3), placing("b", 3), placing("c", 1))))
        .extracting(Outcome::isAccepted)
        .containsExactly(true, false, true);
    cluster.commit(placing("d", 3));
    cluster.trial(Plan.builder().stop("a").build());
    assertThat(writes)
        .singleElement()
        .extracting(CommitTest::describe)
        .isEqualTo("a RUNNING, c RUNNING");
  }

  @Test
  void listenersHearInCommitOrderEvenWhenOneCommitsOrThrows() {
    List<Throwable> failures = new ArrayList<>();
    List<String> heard = new ArrayList<>();
    Cluster cluster = builder.onListenerFailure(failures::add).build();
    Consumer<List<Change>> recorder = changes -> heard.add(describe(changes));
    cluster.addListener(changes -> cluster.pause("a").orThrow());
    cluster.addListener(recorder);

    cluster.commit(placing("a", 1)).orThrow();
    assertThat(failures)
        .extracting(Throwable::getMessage)
        .containsExactly("a: cannot pause a container that is paused");
    cluster.removeListener(recorder);
    cluster.stop("a");

    assertThat(heard).containsExactly("a RUNNING", "a PAUSED");
  }

  @Test
  void aSnapshotDoesNotFollowTheCluster() {
    Cluster cluster = builder.build();
    cluster.commit(placing("a", 1));
    Snapshot snapshot = cluster.snapshot();
    cluster.dropMachine("m");
    assertThat(snapshot.container("a").orElseThrow().state()).isEqualTo(ContainerState.RUNNING);
    assertThat(snapshot.machine("m").orElseThrow().free().milliCpu()).isEqualTo(3000);
  }

  @Test
  void theLedgerStillFindsWhatIsLeftAfterMostIsRemoved() {
    Cluster cluster = builder.build();
    IntStream.range(0, 3000).forEach(i -> cluster.commit(placing("c" + i, 0)).orThrow());
    IntStream.range(0, 2998)
        .forEach(
            i -> cluster.commit(Plan.builder().stop("c" + i).remove("c" + i).build()).orThrow());
    assertThat(cluster.snapshot().containers())
        .extracting(Container::name)
        .containsExactly("c2998", "c2999");
    assertThat(cluster.stop("c2999").isAccepted()).isTrue();
  }

  private static Plan placing(String name, int cpu) {
    return Plan.builder().place(request(name, cpu, 0), "0").build();
  }

  private static String describe(List<Change> changes) {
    return changes.stream()
        .map(change -> ((Change.OfContainer) change).after().orElseThrow())
        .map(container -> container.name() + " " + container.state())
        .collect(Collectors.joining(", "));
  }
}
