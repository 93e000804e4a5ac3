package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What a policy reads of the ledger follows the ledger. */
class PolicyViewTest {
  private static final Selector WEB = Selector.is("app", "web");

  private Consumer<ScoreSheet> reader = sheet -> {};
  private final Cluster cluster =
      cluster(
          () ->
              new Fixtures.Custom(ScoreScope.ANYTHING, (request, machine) -> 0) {
                @Override
                public void scoreAll(ScoreSheet sheet) {
                  reader.accept(sheet);
                }
              },
          inZone("a", "east"),
          inZone("b", "east"),
          inZone("c", "west"),
          machine("d", 99, 99));

  @Test
  void countsFollowContainersAndMachines() {
    run("1", "a", Map.of("app", "web"));
    run("2", "c", Map.of("app", "web", "tier", "front"));
    run("3", "d", Map.of("app", "web"));
    run("4", "b", Map.of());
    assertThat(around(WEB)).containsExactly(1, 1, 1, 0);
    assertThat(around(Selector.ALL)).containsExactly(2, 2, 1, 0);

    run("5", "b", Map.of("app", "web"));
    run("6", "b", Map.of("app", "db"));
    run("7", "c", Map.of());
    cluster.stop("2").orThrow();
    assertThat(around(WEB)).containsExactly(2, 2, 0, 0);
    assertThat(around(Selector.ALL)).containsExactly(4, 4, 1, 0);
    // First asked for now, so counted from the index of labels.
    assertThat(around(Selector.in("app", List.of("web", "db")))).containsExactly(3, 3, 0, 0);
    assertThat(around(Selector.is("tier", "front"))).containsExactly(0, 0, 0, 0);

    cluster.updateMachine(inZone("b", "west")).orThrow();
    assertThat(around(WEB)).containsExactly(1, 1, 1, 0);
    cluster.dropMachine("a").orThrow();
    assertThat(around(WEB)).containsExactly(1, 1, 0);
    cluster.addMachine(inZone("e", "west")).orThrow();
    assertThat(around(WEB)).containsExactly(1, 1, 0, 1);
  }

  @Test
  void aSelectorOfTwoKeysCountsEachContainerOnce() {
    Selector front = WEB.and(Selector.is("tier", "front"));
    run("1", "a", Map.of("app", "web", "tier", "front"));
    run("2", "a", Map.of("app", "web"));
    assertThat(around(WEB)).containsExactly(2, 2, 0, 0);
    assertThat(around(front)).containsExactly(1, 1, 0, 0);

    run("3", "c", Map.of("app", "web", "tier", "front"));
    run("4", "c", Map.of("tier", "front"));
    assertThat(around(front)).containsExactly(1, 1, 1, 0);
    assertThat(around(Selector.is("tier", "front"))).containsExactly(1, 1, 2, 0);
  }

  @Test
  void aPartMustScoreEveryMachine() {
    reader = sheet -> sheet.add("short", 1, new long[3]);

    assertThatThrownBy(() -> cluster.place(request("a", 1, 1), "custom"))
        .hasMessageContaining("part short has 3 scores for 4 machines");
  }

  @Test
  void aCountCanLeaveMachinesOut() {
    List.of("a", "b", "c", "d").forEach(id -> run(id, id, Map.of("app", "web")));

    long total =
        read(sheet -> sheet.cluster().count(WEB, "zone", each -> !each.id().equals("b")).total());

    assertThat(total).isEqualTo(2);
  }

  @Test
  void othersAffinitiesComeInOneOrderAndGoWithThem() {
    Affinity near = Affinity.with(WEB, "zone").preferred(1);
    Affinity apart = Affinity.apartFrom(WEB, "zone").preferred(2);
    Affinity elsewhere = Affinity.with(Selector.is("app", "db"), "zone").preferred(3);
    cluster.placeOn(small("1").affinity(near).affinity(elsewhere).build(), "a").orThrow();
    cluster.placeOn(small("2").affinity(apart).affinity(near).build(), "c").orThrow();
    Function<ScoreSheet, List<Map.Entry<Affinity, Long>>> totals =
        sheet ->
            sheet.cluster().affinitiesTowards(sheet.request()).entrySet().stream()
                .map(each -> Map.entry(each.getKey(), each.getValue().total()))
                .toList();

    assertThat(read(totals)).containsExactly(Map.entry(apart, 1L), Map.entry(near, 2L));
    cluster.stop("2").orThrow();
    assertThat(read(totals)).containsExactly(Map.entry(near, 1L));
  }

  @Test
  void estimatesAreSummedBesideRequests() {
    Resources licence = Resources.ofUnits(3, 5).with("licence", 2);
    cluster.placeOn(small("1").estimatedUse(licence).build(), "a").orThrow();
    cluster.placeOn(request("2", 2, 2), "a").orThrow();
    Function<ScoreSheet, Resources> estimate = sheet -> sheet.machines().get(0).estimatedUse();

    assertThat(read(estimate)).isEqualTo(Resources.ofUnits(5, 7).with("licence", 2));
    cluster.stop("1").orThrow();
    assertThat(read(estimate)).isEqualTo(Resources.ofUnits(2, 2));
  }

  @Test
  void aViewAndAStatusDescribeTheSameMachine() {
    Taint soft = new Taint("old", "", Taint.Effect.PREFER_NO_SCHEDULE);
    cluster
        .updateMachine(
            inZone("a", "east").toBuilder().taint(soft).image("nginx", 7).gpus(2, "T4").build())
        .orThrow();
    cluster.cordon("b").orThrow();
    cluster.placeOn(small("1").gpus(GpuRequest.share(300)).build(), "a").orThrow();
    Function<MachineView, List<Object>> facts =
        view ->
            List.of(
                view.id(),
                view.taints(),
                view.images(),
                view.gpuModel(),
                view.cordoned(),
                view.containerCount(),
                view.freeMilliGpu(0),
                view.freeMilliGpu(1));
    List<Object> expected =
        List.of("a", List.of(soft), Map.of("nginx", 7L), "T4", false, 1, 700L, 1000L);

    assertThat(facts.apply(cluster.machine("a").orElseThrow())).isEqualTo(expected);
    List<Object> seen = read(sheet -> facts.apply(sheet.machines().get(0)));
    assertThat(seen).isEqualTo(expected);
    assertThat(cluster.machine("b").orElseThrow().cordoned()).isTrue();
    String printed = read(sheet -> sheet.machines().get(1).toString());
    assertThat(printed).isEqualTo("c (free: " + Resources.ofUnits(99, 99) + ")");
  }

  @Test
  void aCopyGoesOnCountingIncarnationsWhereTheOriginalWas() {
    run("kept", "a", Map.of());
    run("gone", "a", Map.of());
    cluster.commit(Plan.builder().stop("gone").remove("gone").build()).orThrow();

    Cluster copy = Cluster.builder().from(cluster.snapshot()).build();

    assertThat(copy.snapshot()).isEqualTo(cluster.snapshot());
    assertThat(copy.snapshot().machine("a").orElseThrow().containers())
        .containsExactly(copy.snapshot().container("kept").orElseThrow());
    assertThat(copy.place(request("new", 1, 1), "0").orThrow().container().incarnation())
        .isEqualTo(3);
  }

  private static Machine inZone(String id, String zone) {
    return machine(id, 99, 99).toBuilder().label("zone", zone).build();
  }

  private void run(String name, String machineId, Map<String, String> labels) {
    cluster.placeOn(small(name).labels(labels).build(), machineId).orThrow();
  }

  private List<Integer> around(Selector selector) {
    return read(
        sheet -> {
          DomainCounts counts = sheet.cluster().count(selector, "zone", machine -> true);
          return sheet.cluster().machines().stream().map(counts::countAround).toList();
        });
  }

  private <T> T read(Function<ScoreSheet, T> question) {
    List<T> answers = new ArrayList<>();
    reader = sheet -> answers.add(question.apply(sheet));
    cluster.explain(small("probe").label("app", "web").build(), "custom");
    return answers.get(0);
  }
}
