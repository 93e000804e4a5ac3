package dev.stowage.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComparisonTest {
  private static List<Machine> machines(int count, int cpus, int gb, int gpus, String model) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Machine.builder(model + i, Resources.ofUnits(cpus, gb * 1024L))
                    .gpus(gpus, gpus == 0 ? "" : model)
                    .build())
        .toList();
  }

  private static List<Request> copies(int count, Request shape) {
    return IntStream.range(0, count).mapToObj(i -> shape.named(shape.name() + i)).toList();
  }

  @Test
  void theFiguresAreThoseWorkedOutByHand() {
    // Three of 3 CPU fit each machine of 10. Demand reaches 129% with 43 arrivals, of which 30 fit.
    Comparison comparison =
        Comparison.of(
            machines(10, 10, 10, 0, "m"), copies(12, Request.of("c", Resources.ofUnits(3, 1024))));

    PackingResult result = comparison.run(List.of("binpack")).get(0);

    assertThat(comparison.resource()).isEqualTo("cpu");
    assertThat(result.allocated("cpu", 30).mean()).isEqualTo(30);
    assertThat(result.allocated("cpu", 31).mean()).isEqualTo(30);
    assertThat(result.allocated("cpu", 130).mean()).isEqualTo(90);
    assertThat(result.allocated("memory", 130).mean()).isEqualTo(30);
    assertThat(result.stranded("cpu").mean()).isEqualTo(10);
    assertThat(result.stranded("memory").mean()).isEqualTo(70);
    assertThat(result.refused().mean()).isCloseTo(100.0 * 13 / 43, within(1e-9));
    assertThat(result.fewestMachines().orElseThrow().mean()).isEqualTo(4);
    assertThat(result.freeAtEnd()).hasSize(10).containsEntry("m7", Resources.ofUnits(1, 7 * 1024));
  }

  @Test
  void aClusterThatIsTooSmallIsClonedAndWhatFitsNowhereIsLeftOut() {
    List<Request> workload = new ArrayList<>(copies(7, Request.of("c", Resources.ofUnits(4, 0))));
    workload.add(Request.of("absurd", Resources.ofUnits(7, 0)));

    PackingResult result =
        Comparison.of(machines(2, 4, 1, 0, "m"), workload).run(List.of("0")).get(0);

    assertThat(result.fewestMachines().orElseThrow().mean()).isEqualTo(7);
    assertThat(result.allocated("cpu", 130).mean()).isEqualTo(100);
  }

  @Test
  void idsArePermutedSoThatTiesFavourNoMachine() {
    List<Machine> two =
        List.of(Machine.of("a", Resources.ofUnits(1, 0)), Machine.of("b", Resources.ofUnits(1, 0)));
    List<Request> one = List.of(Request.of("c", Resources.ofUnits(1, 0)));

    Stream<Long> freeOnA =
        LongStream.range(0, 12)
            .mapToObj(
                seed ->
                    Comparison.of(two, one)
                        .fill(50)
                        .seeds(seed, 1)
                        .run(List.of("0"))
                        .get(0)
                        .freeAtEnd()
                        .get("a")
                        .milliCpu());

    assertThat(freeOnA).contains(0L, 1000L);
  }

  @Test
  void aWorkloadThatCouldNeverFillTheClusterIsRefused() {
    List<Machine> machines = machines(1, 1_000_000, 1, 0, "m");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Comparison.of(machines, List.of(Request.of("c", Resources.NONE))))
        .withMessageContaining("ask for no CPU");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Comparison.of(machines, List.of(Request.of("c", Resources.of(1, 0))))
                    .run(List.of("0")))
        .withMessageContaining("use fewer machines");
  }

  /** From kinds written as {@code count cpus gb milliGpu [models]}. */
  private static List<Request> mix(String kinds) {
    List<Request> requests = new ArrayList<>();
    for (String kind : kinds.split(";", -1)) {
      String[] cells = kind.strip().split(" ", -1);
      int milli = Integer.parseInt(cells[3]);
      GpuRequest gpus =
          milli % 1000 == 0 ? GpuRequest.whole(milli / 1000) : GpuRequest.share(milli);
      Request.Builder shape =
          Request.builder(
              kind + "/",
              Resources.ofUnits(Long.parseLong(cells[1]), 1024 * Long.parseLong(cells[2])));
      requests.addAll(
          copies(
              Integer.parseInt(cells[0]),
              shape.gpus(gpus.ofModels(List.of(cells).subList(4, cells.length))).build()));
    }
    return requests;
  }

  private static List<Machine> mixedFleet(int gpus) {
    return Stream.of(
            machines(120, 96, 768, 4 * gpus, "A100"),
            machines(100, 48, 192, 2 * gpus, "L4"),
            machines(80, 16, 64, gpus, "T4"))
        .flatMap(List::stream)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "30 2 8 250; 30 6 8 500; 20 6 16 750; 20 14 32 1000",
        "30 4 100 1000; 30 4 16 1000; 20 2 40 500; 20 2 8 300; 5 2 64 0",
        "40 6 32 1000; 20 14 32 1000; 20 20 64 2000; 10 40 150 4000; 5 80 500 8000; 10 8 8 0",
        "30 8 32 1000 A100; 30 4 16 500; 20 6 16 1000; 15 2 8 300 T4; 10 4 8 600 L4 T4; 3 30 100 4000 A100",
        "20 1 4 143; 20 3 8 286; 20 5 16 429; 20 6 16 571; 10 9 32 1000"
      })
  void tightBeatsFgdAndBinpackOnOtherMixes(String kinds) {
    List<PackingResult> results =
        Comparison.of(mixedFleet(2), mix(kinds))
            .resource("gpu")
            .seeds(0, 3)
            .compactionSeeds(0)
            .run(List.of("tight", "fgd", "binpack"));

    List<Double> allocated =
        results.stream().map(result -> result.allocated("gpu", 130).mean()).toList();
    assertThat(allocated.get(0)).as("%s", allocated).isEqualTo(Collections.max(allocated));
  }

  @Test
  void namingTheOnlyModelChangesNothingForTight() {
    List<Machine> machines = new ArrayList<>(machines(10, 96, 768, 8, "A100"));
    machines(40, 24, 192, 2, "A100")
        .forEach(small -> machines.add(small.named("small" + small.id())));

    Stream<Map<String, Resources>> free =
        Stream.of("", " A100")
            .map(
                model ->
                    Comparison.of(machines, mix("60 8 32 1000" + model + "; 8 64 256 8000"))
                        .seeds(0, 1)
                        .run(List.of("tight"))
                        .get(0)
                        .freeAtEnd());

    assertThat(free.distinct()).hasSize(1);
  }

  @Test
  void aConstraintOnIdsKeepsItsMeaning() {
    List<Machine> two =
        List.of(
            Machine.of("big", Resources.ofUnits(90, 0)),
            Machine.of("small", Resources.ofUnits(10, 0)));
    Request picky =
        Request.builder("c", Resources.ofUnits(1, 0))
            .require(Selector.is(MachineView.ID_KEY, "small").negate())
            .build();

    assertThat(
            Comparison.of(two, List.of(picky))
                .run(List.of("0"))
                .get(0)
                .allocated("cpu", 130)
                .values())
        .containsOnly(90.0);
  }

  @Test
  void withoutSharingAShareIsAWholeDeviceOfDemand() {
    Comparison comparison =
        Comparison.of(machines(50, 8, 8, 2, "T4"), mix("10 0 0 250"))
            .clusters(policy -> Cluster.builder().gpuSharing(false))
            .fill(50);

    assertThat(comparison.run(List.of("0")).get(0).allocated("gpu", 50).mean()).isEqualTo(50);
  }

  @Test
  void withoutGpusTightIsBinpack() {
    List<PackingResult> results =
        Comparison.of(mixedFleet(0), mix("200 1 9 0; 100 7 4 0; 40 13 50 0"))
            .seeds(0, 2)
            .run(List.of("tight", "binpack"));

    assertThat(results.get(0).freeAtEnd()).isEqualTo(results.get(1).freeAtEnd());
    assertThat(results.get(0).fewestMachines().orElseThrow().mean())
        .isEqualTo(results.get(1).fewestMachines().orElseThrow().mean());
  }
}
