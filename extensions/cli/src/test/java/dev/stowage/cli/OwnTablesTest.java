package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on tables that were not written for Stowage. */
class OwnTablesTest {
  private static final Path INVENTORY = Run.SAMPLES.resolve("inventory.csv");
  private static final Path PODS = Run.SAMPLES.resolve("pods.txt");

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"place", "explain", "compare"})
  void theErrorShowsTheFlagThatMakesATableRead(String command) {
    List<Object> words =
        new ArrayList<>(List.of(command, "--machines", INVENTORY, "--containers", PODS));
    Run.of(words.toArray())
        .assertBadInput(
            "it has Asset tag, Threads, Installed, Rack", "--column machines.cpu=HEADER");
    words.addAll(
        List.of(
            "--column=machines.id=Asset tag",
            "--column=machines.cpu=Threads",
            "--column=machines.memory_gb=Installed"));
    Run mapped = Run.of(words.toArray());
    assertThat(mapped.status()).isZero();
    assertThat(mapped.err()).endsWith("unknown columns passed over: Rack\n");
  }

  @Test
  void eachTableOfASimulationHasItsOwnMapping() throws IOException {
    Run run =
        Run.of(
            "simulate",
            "--machines",
            Run.SAMPLES.resolve("nodes.txt"),
            "--workload",
            file("w", "job,cores,ram,at,wall\na,1,1Gi,0,2"),
            "--usage",
            file("u", "who,time_s,cpu,memory\na,0,250m,1Mi"),
            "--column=workload.submit_s=at",
            "--column=workload.duration_hours=wall",
            "--column=usage.container=who");
    assertThat(run.out()).as(run.err()).contains("1 of 1 container finished by 7200 s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu=Threads", "workload.cpu=Threads", "machine-types.cpu=Threads"})
  void aMappingForNoGivenTableIsRefused(String mapping) {
    Run.onSamples("place", "--column", mapping)
        .assertBadInput("must start with the name of a flag");
  }

  @Test
  void eachBadRowHasALineThatACellCannotForge() throws IOException {
    Path machines = file("m", "id,cpu,memory_mb\na,\"x\nstowage: y\",1\nb,1,z");
    assertThat(Run.of("place", "--machines", machines, "--containers", PODS).err().lines())
        .containsExactly(
            "stowage: " + machines + ", line 2: cpu 'x\\u000astowage: y' is not a number",
            "stowage: " + machines + ", line 4: memory_mb 'z' is not a number");
  }

  @Test
  void aMonthlyPriceIsShownForAnHour() throws IOException {
    Path types = file("t", "Plan,vCPUs,RAM,Price per month\nbig,16,64 GB,\"32,40 \u20AC\"");
    assertThat(Run.of("place", "--containers", PODS, "--machine-types", types).out())
        .contains("buy these for 0.044384 an hour");
  }

  @Test
  void eveningOutBuysNothing() {
    Run.of(
            "rebalance",
            "--machines",
            Run.SAMPLES.resolve("machines.csv"),
            "--containers",
            Run.SAMPLES.resolve("running.csv"),
            "--goal",
            "even",
            "--machine-types",
            Run.SAMPLES.resolve("price-list.csv"))
        .assertBadInput("--machine-types");
  }
}
