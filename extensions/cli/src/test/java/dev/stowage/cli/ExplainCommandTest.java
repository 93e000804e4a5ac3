package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ExplainCommandTest {
  private static final Path CLUSTER = Run.SAMPLES.resolve("cluster.yaml");

  @Test
  void jsonHasEveryMachine() {
    JsonNode containers =
        Run.of("explain", "-f", CLUSTER, "--output", "json").json().get("containers");
    JsonNode last = containers.get(2);

    assertThat(containers).hasSize(3);
    assertThat(last.get("name").asString()).isEqualTo("shop/cart-2");
    assertThat(last.get("chosen").asString()).isEqualTo("node-2");
    assertThat(last.get("feasible")).hasToString("[\"node-1\",\"node-2\"]");
    assertThat(last.at("/scores/node-1/total").asInt()).isEqualTo(611);
    assertThat(last.at("/scores/node-1/parts/NodeResourcesFit").asInt()).isEqualTo(24);
    assertThat(last.at("/refused/node-3/0/code").asString()).isEqualTo("untolerated-taint");
    assertThat(last.get("copies").asInt()).isEqualTo(2);
  }

  @Test
  void aShortageHasItsNumbers() {
    JsonNode render =
        Run.onSamples("explain", "--only", "render", "-o", "json").json().at("/containers/0");
    assertThat(render.get("chosen").isNull()).isTrue();
    assertThat(render.get("canEverFit").asBoolean()).isFalse();
    assertThat(render.at("/refused/gpu-1/0"))
        .hasToString(
            "{\"code\":\"insufficient-cpu\",\"message\":\"needs 32 CPU, has 6\",\"lasting\":true,\"requested\":32000,\"free\":6000}");
  }

  @Test
  void csvHasARowForEachMachine() {
    assertThat(Run.onSamples("explain", "--only", "train", "-o", "csv").out().lines())
        .hasSize(5)
        .contains(
            "train,gpu-1,chosen,6000,,",
            "train,general-1,refused,,insufficient-gpu,\"needs 1 GPU, has 0\"");
  }

  @Test
  void fiveThousandMachinesFitOnAScreen(@TempDir Path folder) throws IOException {
    Path machines =
        Files.writeString(
            folder.resolve("m.csv"),
            IntStream.range(0, 5000)
                .mapToObj(i -> "m" + i + "," + (1 + i % 4) + ",99999\n")
                .collect(Collectors.joining()));
    Path containers = Files.writeString(folder.resolve("c.csv"), "name,cpu,memory_mb\napp,3,1");

    String out = Run.of("explain", "--machines", machines, "--containers", containers).out();

    assertThat(out)
        .contains(
            "Fits on 2500 of 5000 machines; 2500 copies fit",
            "2500 insufficient-cpu",
            "m1 (nearest miss)  needs 3 CPU, has 2");
    assertThat(out.lines()).hasSizeLessThan(24);
    assertThat(
            Run.of(
                    "explain",
                    "--machines",
                    machines,
                    "--containers",
                    containers,
                    "--max-copies",
                    "7")
                .out())
        .contains("at least 7 copies");
  }

  @Test
  void askingAboutWhatIsNotWaitingSaysWhy() {
    Run.of("explain", "-f", CLUSTER, "--only", "shop/postgres-0")
        .assertBadInput("already on node-1");
    Run.of("explain", "-f", CLUSTER, "--only", "cart-0")
        .assertBadInput("did you mean shop/cart-0?");
  }
}
