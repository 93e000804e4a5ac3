package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Request;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The experiment of Weng et al. (USENIX ATC 2023) on Alibaba's trace, against their results. */
@Tag("slow")
class PublishedResultsTest {
  private static final Path OPENB =
      Path.of(System.getProperty("stowage.root"), "..", "shared", "openb");

  /** They ran ten. */
  private static final int SEEDS = Integer.getInteger("stowage.seeds", 3);

  @ParameterizedTest
  @CsvSource({
    "default, 87.47, 95.23, 95.39, 0.4",
    "cpu250, 80.42, 93.20, 93.41, 0.4",
    "gpushare100, 79.44, 86.64, 86.90, 0.4",
    "gpuspec33, 86.46, 87.84, 94.55, 0.4",
    "multigpu50, 90.27, 97.09, 97.18, 0"
  })
  void fgdAndRandomAgreeAndTightIsAhead(
      String list, double random, double fgdAt100, double fgd, double lead) {
    assumeTrue(Files.isDirectory(OPENB), "the openb trace is not beside the checkout");
    List<Request> pods =
        ContainerFile.read(OPENB.resolve("openb_pod_list_" + list + ".csv"), warning -> {}).stream()
            .map(ContainerFile.Entry::request)
            .toList();
    Comparison comparison =
        Comparison.of(
                MachineFile.read(OPENB.resolve("openb_node_list_gpu_node.csv"), warning -> {}),
                pods)
            .seeds(0, SEEDS)
            .compactionSeeds(0);

    List<PackingResult> given = comparison.run(List.of("random", "fgd", "tight"));
    PackingResult learning =
        comparison
            .clusters(policy -> Cluster.builder().configure(policy, Map.of("learn", "true")))
            .run(List.of("tight"))
            .get(0);

    assertThat(given.get(0).allocated("gpu", 130).mean()).isCloseTo(random, within(0.6));
    assertThat(given.get(1).allocated("gpu", 130).mean()).isCloseTo(fgd, within(0.3));
    double tight = given.get(2).allocated("gpu", 130).mean();
    assertThat(tight).isGreaterThanOrEqualTo(fgd + lead);
    assertThat(given.get(2).allocated("gpu", 100).mean()).isGreaterThanOrEqualTo(fgdAt100 - 0.3);
    assertThat(learning.allocated("gpu", 130).mean()).isCloseTo(tight, within(0.3));
  }
}
