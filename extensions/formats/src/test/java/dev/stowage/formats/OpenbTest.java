package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Alibaba's trace, where the shared folder is present. */
class OpenbTest {
  private static final Path OPENB =
      Path.of(System.getProperty("stowage.root"), "..", "shared", "openb");

  @BeforeEach
  void needsTheTrace() {
    assumeTrue(Files.isDirectory(OPENB), "the openb trace is not in ../shared");
  }

  private static List<Request> pods(String list) {
    return ContainerFile.read(OPENB.resolve("openb_pod_list_" + list + ".csv"), warning -> {})
        .stream()
        .map(ContainerFile.Entry::request)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "default, 8152, 85436012, 6086800, 0",
    "cpu250, 9420, 107460312, 6086800, 0",
    "gpushare100, 8152, 61762240, 3952670, 0",
    "gpuspec33, 8152, 85436012, 6086800, 2388",
    "multigpu50, 9061, 137776412, 11358800, 0"
  })
  void eachListHasItsPublishedTotals(
      String list, int count, long milliCpu, long milliGpu, int withModels) {
    List<Request> pods = pods(list);
    Resources total = pods.stream().map(Request::resources).reduce(Resources.NONE, Resources::plus);
    assertThat(pods)
        .hasSize(count)
        .filteredOn(pod -> !pod.gpus().models().isEmpty())
        .hasSize(withModels);
    assertThat(List.of(total.milliCpu(), total.milliGpu())).containsExactly(milliCpu, milliGpu);
  }

  @ParameterizedTest
  @CsvSource({"0, default", "1, default", "2, default", "0, gpuspec33"})
  void theFastPathPlacesTheTraceAsTheScanDoes(String policy, String list) {
    List<Machine> machines =
        MachineFile.read(OPENB.resolve("openb_node_list_all_node.csv"), warning -> {});
    PlacementPolicy fast = Policies.discover().get(policy).newInstance(Map.of(), 0);
    Cluster cluster =
        Cluster.builder()
            .machines(machines)
            .policies(Policies.discover().with(() -> new Scanning(fast)))
            .build();

    List<String> answers =
        cluster.preview(pods(list), policy).stream().map(Outcome::toString).toList();

    assertThat(fast.scope()).isNotEqualTo(ScoreScope.ANYTHING);
    assertThat(machines.stream().mapToInt(Machine::gpuCount).sum()).isEqualTo(6212);
    assertThat(answers)
        .isEqualTo(
            cluster.preview(pods(list), "scanning").stream().map(Outcome::toString).toList());
  }

  /** The same scores with no claim about them, so that every machine is scored. */
  private record Scanning(Scorer scorer) implements PlacementPolicy {
    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "scanning";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return scorer.score(request, machine);
    }
  }
}
