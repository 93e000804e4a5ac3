package dev.stowage.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.example.CheapAndCalm;
import com.example.GpuKeeper;
import com.example.WarmAndRoomy;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.MachineFile;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import dev.stowage.spi.Resources;
import dev.stowage.testkit.PolicyVerifier;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExamplesTest {
  @Test
  void policiesAreChosenById() {
    assertThat(printedBy(ChooseById::main)).containsExactly("mA mC mB");
  }

  @Test
  void theTypedTourPrintsWhatItsCommentsSay() {
    assertThat(printedBy(TypedCluster::main))
        .containsExactly("b1", "NOT_NOW", "needs 4 CPU, has 3.5", "a1", "m1");
  }

  @Test
  void theFollowerPrintsWhatItsCommentsSay() {
    assertThat(printedBy(FollowCluster::main))
        .containsExactly("2 containers", "1 changed", "HELD on m2", "true", "large");
  }

  @Test
  void theSharedClusterPrintsWhatItsCommentsSay() {
    assertThat(printedBy(SharedCluster::main))
        .containsExactly(
            "STARTED crawl-0",
            "STARTED crawl-1",
            "WARNED crawl-1",
            "EVICTED crawl-1",
            "STARTED bid",
            "FINISHED bid",
            "STARTED crawl-1");
  }

  @Test
  void theFrameworksAndTheCellsPrintWhatTheirCommentsSay() {
    assertThat(printedBy(TwoFrameworks::main))
        .containsExactly(
            "2 frameworks",
            "STARTED db on m1",
            "STARTED task-0 on m2",
            "STARTED task-1 on m3",
            "STARTED task-2 on m2");
    assertThat(printedBy(TwoCells::main)).containsExactly("west", "east");
  }

  @Test
  void theCalendarPrintsWhatItsCommentsSay() {
    assertThat(printedBy(InTime::main))
        .containsExactly(
            "2030-01-01T01:00:00Z",
            "deadline-infeasible",
            "2030-01-01T01:30:00Z",
            "promised",
            "window-not-open");
  }

  @Test
  void theControllerPrintsWhatItsCommentsSay() {
    assertThat(printedBy(OwnController::main))
        .containsExactly(
            "STARTED cache on m2",
            "EVICTED cache on m2: moved to m1",
            "STARTED cache on m1",
            "no-room",
            "STARTED urgent-0 on m2",
            "WARNED cache on m1: for urgent-1 in queue default",
            "EVICTION_DUE cache on m1: for urgent-1 in queue default",
            "EVICTED cache on m1: for urgent-1 in queue default",
            "STARTED urgent-1 on m1",
            "1 waits for more machines");
  }

  @Test
  void theBuyerPrintsWhatItsCommentSaysAndWritesItsPage(@TempDir Path folder) {
    String[] args = {folder.resolve("page").toString()};

    assertThat(
            printedBy(
                unused -> assertThatCode(() -> BuyAndReport.main(args)).doesNotThrowAnyException()))
        .containsExactly("[large, small]");
    assertThat(folder.resolve("page.html")).content().contains("bought finishes 5 of 5 containers");
  }

  @Test
  void thePlansAreWhatTheirCommentsSay() {
    assertThat(printedBy(PlanTogether::main)).hasSize(4).startsWith("2.0").endsWith("2");
  }

  @Test
  void theManagedServicePrintsWhatItsCommentsSay() {
    assertThat(printedBy(ManagedService::main))
        .containsExactly(
            "start web/1 on m1",
            "start web/2 on m1",
            "start web/3 on m2",
            "stop web/1",
            "start web/4 on m2",
            "stop web/2");
  }

  @Test
  void theDurableClusterPrintsWhatItsCommentSays(@TempDir Path folder) {
    assertThat(
            printedBy(
                unused -> DurableCluster.main(new String[] {folder.resolve("s.db").toString()})))
        .containsExactly("1 runs, 1 waits", "crawl-0 is still running");
  }

  @ParameterizedTest
  @CsvSource({"2, small", "0, large"})
  @Tag("slow")
  void theWeightedPolicyFollowsItsSettingAndKeepsTheContract(String warmth, String chosen) {
    Cluster cluster =
        Cluster.builder()
            .machines(
                List.of(
                    Machine.of("small", Resources.ofUnits(4, 9)),
                    Machine.of("large", Resources.ofUnits(8, 9))))
            .configure("warm-and-roomy", Map.of("warmth", warmth))
            .build();
    Request web = Request.builder("web", Resources.ofUnits(1, 1)).image("nginx").build();
    cluster.placeOn(web, "small");
    assertThat(cluster.explain(web, "101").chosen()).contains(chosen);
    PolicyVerifier.of(WarmAndRoomy::new).set("warmth", warmth).check(100, 1);
  }

  @Test
  void idleRoomPrintsWhatItsCommentsSay() {
    assertThat(printedBy(IdleRoom::main))
        .containsExactly(
            "7.7 CPU, 7700 MB",
            "STOPPED",
            "2.3 CPU, 5750 MB",
            "7.7 CPU, 4250 MB",
            "5.7 CPU, 5700 MB");
  }

  @Test
  void theMeasuredClusterPrintsWhatItsCommentsSay() {
    assertThat(printedBy(MeasuredCluster::main)).containsExactly("m2", "m1", "1.0 ± 0.0");
  }

  @Test
  void theTutorialsPolicyKeepsTheContractAndCostsLessThanBinpack() {
    Path data = Path.of(System.getProperty("stowage.root"), "examples/data");
    List<Machine> machines = MachineFile.read(data.resolve("priced-machines.csv"), warning -> {});
    List<Request> requests =
        ContainerFile.read(data.resolve("services.csv"), warning -> {}).stream()
            .map(ContainerFile.Entry::request)
            .toList();

    List<PackingResult> results =
        Comparison.of(machines, requests)
            .compactionSeeds(0)
            .run(List.of("cheap-and-calm", "binpack"));

    assertThat(results.get(0).refusedOfWorkload().mean()).isZero();
    assertThat(results.get(0).cost().orElseThrow().mean())
        .isLessThan(0.8 * results.get(1).cost().orElseThrow().mean());
    assertThat(
            PolicyVerifier.of(CheapAndCalm::new)
                .cluster(machines, requests)
                .verify(100, 1)
                .warnings())
        .isEmpty();
  }

  @Test
  void theGpuKeeperKeepsCpuForIdleGpus() {
    Cluster cluster =
        Cluster.of(List.of(Machine.builder("m", Resources.ofUnits(10, 10)).gpus(2, "T4").build()));

    assertThat(cluster.place(Request.of("a", Resources.ofUnits(2, 1)), "gpu-keeper").isAccepted())
        .isTrue();
    assertThat(cluster.place(Request.of("b", Resources.ofUnits(1, 1)), "gpu-keeper"))
        .asString()
        .endsWith("keeps its CPU for its GPUs");
    PolicyVerifier.of(GpuKeeper::new).check(100, 1);
  }

  private static List<String> printedBy(Consumer<String[]> main) {
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      main.accept(new String[0]);
    } finally {
      System.setOut(original);
    }
    return printed.toString(UTF_8).lines().toList();
  }
}
