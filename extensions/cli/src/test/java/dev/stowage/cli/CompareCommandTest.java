package dev.stowage.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CompareCommandTest {
  @TempDir Path folder;

  private Run compare(Object... more) throws IOException {
    Path machines = Files.writeString(folder.resolve("m.csv"), "a,10,10\nb,10,10");
    Path containers = Files.writeString(folder.resolve("c.csv"), "name,cpu,memory_mb\nc,3,1");
    return Run.of(
        Stream.concat(
                Stream.of("compare", "--machines", machines, "--containers", containers),
                Stream.of(more))
            .toArray());
  }

  @Test
  void onTheSamplesItOpensWithTheWinner() {
    Run run =
        Run.of(
            "compare",
            "--machines",
            Run.SAMPLES.resolve("gpu-machines.csv"),
            "--containers",
            Run.SAMPLES.resolve("gpu-containers.csv"),
            "--policy",
            "binpack,fgd,tight",
            "--seeds",
            3);

    assertThat(run.err()).isEmpty();
    assertThat(run.out().lines().findFirst().orElseThrow())
        .matches("tight allocates 9\\d\\.\\d% of the GPU, \\d\\.\\d\\d points more than \\w+\\..*");
  }

  @Test
  void jsonAndCsvHaveEachFigure() throws IOException {
    JsonNode json = compare("--policy", "0,binpack", "--fill", 105, "-o", "json").json();

    assertThat(json.get("answer").asString())
        .isEqualTo("most-free-cpu allocates 90.0% of the CPU, as does binpack.");
    assertThat(json.at("/policies/1/stranded/cpu/mean").asDouble()).isEqualTo(10);
    assertThat(json.at("/policies/1/curves/cpu")).hasSize(106);
    assertThat(compare("-o", "csv").out())
        .contains(
            "most-free-cpu,allocated,cpu,90.00,0.00\n", "most-free-cpu,fewest_machines,,1.0,0.0\n");
  }

  @Test
  void aSettingGoesToThePoliciesThatReadIt() throws IOException {
    assertThat(compare("--policy", "binpack,tight", "--set", "learn=true").status()).isZero();
    compare("--policy", "binpack,tight", "--set", "lern=true").assertBadInput("no setting 'lern'");
    compare("--policy", "tight", "--set", "learn=true", "--set", "learn=false")
        .assertBadInput("gives learn twice");
  }

  @Test
  void badOptionsAreNamed() throws IOException {
    compare("--seeds", 0).assertBadInput("seeds must be from 1");
    compare("--fill", -5).assertBadInput("fill must be from 1");
    compare("--fill-of", "gpu").assertBadInput("ask for no gpu");
    compare("--report", folder.resolve("c.csv")).assertBadInput("one of the inputs");
  }

  @Test
  void whereAllocationIsLevelTheFewestMachinesDecide() throws IOException {
    Path machines =
        Files.writeString(
            folder.resolve("m.csv"),
            IntStream.range(0, 20).mapToObj(i -> "m" + i + ",8,8\n").collect(joining()));
    Path containers =
        Files.writeString(
            folder.resolve("c.csv"),
            IntStream.range(0, 24)
                .mapToObj(i -> "c" + i + "," + (i % 6 == 0 ? 8 : 1) + ",0\n")
                .collect(joining("", "name,cpu,memory_mb\n", "")));

    Run run =
        Run.of(
            "compare",
            "--machines",
            machines,
            "--containers",
            containers,
            "--policy",
            "0,2",
            "--fill",
            10);

    assertThat(run.out()).startsWith("binpack holds the workload on 7 machines, against ");
  }

  @Test
  void withPricesItOpensWithTheCheapestPolicy() {
    Run run =
        Run.of(
            "compare",
            "--machines",
            Run.SAMPLES.resolve("priced-machines.csv"),
            "--containers",
            Run.SAMPLES.resolve("services.csv"),
            "--policy",
            "binpack,cheapest",
            "--compaction-seeds",
            "0");

    assertThat(run.out())
        .containsPattern("^cheapest costs [\\d.]+ an hour, [\\d.]+% less than binpack\\. ")
        .contains("Cost/h", "Imbalance");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void aResourceThatNoMachineHasIsWarnedOf() {
    assertThat(Run.onSamples("place", "--policy", "binpack", "--set", "resource=dsik").err())
        .contains("no machine has 'dsik'; they have cpu");
  }
}
