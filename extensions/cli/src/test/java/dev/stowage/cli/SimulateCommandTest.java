package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class SimulateCommandTest {
  private static final String HEADER = "name,cpu,memory_mb,submit_s,duration_s,queue,priority\n";

  @TempDir Path folder;

  @Test
  void workCanGoThroughOffersOrAFederationWithFiguresForEachCell() throws IOException {
    Path machines =
        Files.writeString(
            folder.resolve("m.csv"), "id,cpu,memory_mb,labels\na,2,1,zone=x\nb,1,1,zone=y\n");
    Path work =
        Files.writeString(
            folder.resolve("w.csv"),
            "name,cpu,memory_mb,submit_s,duration_s\nlarge,2,0,0,10\nsmall,1,0,0,5\n");

    assertThat(Run.of("simulate", "--machines", machines, "--workload", work, "--offers").out())
        .contains("2 of 2 containers finished by 10 s");
    assertThat(
            Run.of("simulate", "--machines", machines, "--workload", work, "--federate", "zone")
                .out()
                .replaceAll(" +", " "))
        .contains("2 of 2 containers finished by 10 s", "x 1 1 0 0 100 0 -", "y 1 1 0 0 50 0 -");
  }

  private Object[] arguments(String rows, Object... more) throws IOException {
    Path machines = Files.writeString(folder.resolve("m.csv"), "m,4,100");
    Path workload = Files.writeString(folder.resolve("w.csv"), HEADER + rows);
    return Stream.concat(
            Stream.of("simulate", "--machines", machines, "--workload", workload), Stream.of(more))
        .toArray();
  }

  @Test
  void theSamplesRunToTheEnd() {
    Run run =
        Run.of(
            "simulate",
            "--machines",
            Run.SAMPLES.resolve("machines.csv"),
            "--workload",
            Run.SAMPLES.resolve("workload.csv"),
            "--queues",
            Run.SAMPLES.resolve("queues.yaml"));

    assertThat(run.err()).isEmpty();
    assertThat(run.out())
        .startsWith("most-free-cpu: 26 of 26 containers finished by 7200 s")
        .contains("teams.research");
  }

  @Test
  void eventsAreWrittenInTheOrderTheyTookEffect() throws IOException {
    Path events = folder.resolve("events.csv");

    Run.of(
        arguments(
            "=low,4,1,0,100\nhigh,4,1,0.25,1,,1\nvast,9223372036854775807,1,1,1",
            "--events",
            events,
            "--grace",
            10));

    assertThat(events)
        .hasContent(
            """
            time_s,event,container,machine,detail
            0,submitted,'=low,,
            0,started,'=low,m,
            0.25,submitted,high,,
            0.25,warned,'=low,m,for high in queue default
            1,submitted,vast,,
            1,rejected,vast,,overflow; vast: it asks for so much that sums could overflow
            10.25,evicted,'=low,m,for high in queue default
            10.25,started,high,m,
            11.25,finished,high,m,
            11.25,started,'=low,m,
            111.25,finished,'=low,m,
            """);
  }

  @Test
  void eachPolicyGetsARunAndQueuesAreImpliedWithoutAFile() throws IOException {
    Path events = folder.resolve("events.csv");

    JsonNode runs =
        Run.of(
                arguments(
                    "a,2,1,0,10,x.y\nb,5,1,0,10",
                    "--policy",
                    "0,binpack",
                    "-o",
                    "json",
                    "--events",
                    events))
            .json()
            .get("runs");

    assertThat(runs.findValuesAsString("policy")).containsExactly("most-free-cpu", "binpack");
    assertThat(runs.get(0).findValuesAsString("queue"))
        .containsExactly("root", "default", "x", "x.y");
    assertThat(runs.at("/0/allocated/cpu").asDouble()).isEqualTo(50);
    assertThat(runs.at("/0/leftWaiting/0/code").asString()).isEqualTo("never-fits");
    assertThat(Files.readAllLines(events))
        .contains("10,finished,a,m,,most-free-cpu", "10,finished,a,m,,binpack");
  }

  @Test
  void csvHasARowForEachQueue() throws IOException {
    assertThat(Run.of(arguments("a,2,1,0,10", "-o", "csv")).out())
        .hasLineCount(3)
        .endsWith("most-free-cpu,default,1,0,0,0,0,0,20,10,0\n");
  }

  @Test
  void progressShowsOnlyOnATerminal() throws IOException {
    assertThat(Run.withInput("", true, arguments("a,2,1,0,10")).err()).contains("] 1/1");
    assertThat(Run.of(arguments("a,2,1,0,10")).err()).isEmpty();
  }

  @Test
  void aRunThatFailsLeavesFilesAsTheyWere() throws IOException {
    Path events = Files.writeString(folder.resolve("events.csv"), "earlier");

    Run.of(arguments("a,2,1,0,10", "--events", events, "--preemption-rate", 0))
        .assertBadInput("must be positive");
    Run.of(arguments("a,2,1,0,10", "--events", folder.resolve("w.csv")))
        .assertBadInput("one of the inputs");
    Run.of(arguments("a,2,1,0,10", "--events", folder.resolve("no/e.csv")))
        .assertBadInput("folder does not exist");

    assertThat(events).hasContent("earlier");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("m.csv", "w.csv", "events.csv");
  }

  @Test
  void aReportOpensWithWhatNeverRanAndCountsTimeFromTheFirstSubmission() throws IOException {
    Path page = folder.resolve("page.html");

    Run.of(arguments("a,1,1,1700000000,600\nb,9,1,1700000000,1", "--report", page));

    assertThat(Files.readString(page))
        .contains(
            "<h1>most-free-cpu finishes 1 of 2 containers; the rest never ran, most often because of never-fits.",
            "\"10 min\",");
  }

  @Test
  void aScenarioRunsOnMachinesThatAreOrderedAndIsReported() throws IOException {
    Path scenario =
        Files.writeString(
            folder.resolve("s.yaml"),
            "duration: 1h\nservices: [{name: web, cpu: 3, memory_mb: 1, replicas: 2}]");
    Path page = folder.resolve("page.html");

    Run run =
        Run.of(
            "simulate",
            "--machine-types",
            Run.SAMPLES.resolve("machine-types.csv"),
            "--scenario",
            scenario,
            "--report",
            page);

    assertThat(run.out())
        .contains("the scenario ran for 3600 s", "Machines cost 0.4 in all. Ordered: 2 small.")
        .containsPattern("web +98.75 +5.93 +- +2/2");
    assertThat(Files.readString(page))
        .contains(
            "meets its target at least 98.7% of the time. Machines cost 0.4.", "CPU there is");
  }

  @Test
  void aScenarioThatNamesAMissingMachineIsBadInput() throws IOException {
    Path scenario =
        Files.writeString(
            folder.resolve("s.yaml"), "duration: 1h\nevents: [{at: 1m, fail: nowhere}]");

    Run run = Run.of(arguments("a,1,1,0,1", "--scenario", scenario));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err())
        .contains("s.yaml: the scenario names machine nowhere, and by 60 s there has been none");
  }

  @Test
  void servicesThatComeOneByOneEndOnTheMachinesThatSuitThemAll() throws IOException {
    Path types =
        Files.writeString(
            folder.resolve("t.csv"),
            "type,cpu,memory_mb,price_per_hour,boot_s\nlean,8,32768,0.40,60\nroomy,8,65536,0.52,60\n");
    Path scenario =
        Files.writeString(
            folder.resolve("s.yaml"),
            IntStream.range(0, 6)
                .mapToObj(
                    i -> "  - {name: s%d, at: %dm, cpu: 3, memory_mb: 26000}\n".formatted(i, 5 * i))
                .collect(Collectors.joining("", "duration: 24h\nservices:\n", "")));

    JsonNode result =
        Run.of("simulate", "--machine-types", types, "--scenario", scenario, "-o", "json").json();

    // For the day, three roomy machines cost 37.44, and six lean ones 57.6.
    assertThat(result.findValue("cost").asDouble()).isBetween(36.0, 40.0);
    assertThat(result.findValues("ready")).map(JsonNode::asInt).containsExactly(1, 1, 1, 1, 1, 1);
  }
}
