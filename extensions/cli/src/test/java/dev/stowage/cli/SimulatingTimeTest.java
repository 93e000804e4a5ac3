package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class SimulatingTimeTest {
  private static final String HEADER =
      "name,cpu,memory_mb,submit_s,duration_s,time_limit_s,deadline_s,gang,after\n";
  private static final Path SHARED = Path.of(System.getProperty("stowage.root"), "..", "shared");

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private JsonNode simulate(Object... arguments) {
    Run run =
        Run.of(
            Stream.concat(
                    Stream.of("simulate", "-o", "json", "--events", folder.resolve("events.csv")),
                    Stream.of(arguments))
                .toArray());
    assertThat(run.status()).as(run.err()).isZero();
    return run.json().get("runs").get(0);
  }

  private JsonNode onFourCpus(String rows, Object... more) throws IOException {
    return simulate(
        Stream.concat(
                Stream.of(
                    "--machines",
                    file("m.csv", "m,4,100"),
                    "--workload",
                    file("w.csv", HEADER + rows)),
                Stream.of(more))
            .toArray());
  }

  private List<String> events() throws IOException {
    return Files.readAllLines(folder.resolve("events.csv"));
  }

  @Test
  void theSampleKeepsItsPromiseAndItsWindowAndThePageShowsThem() throws IOException {
    Path page = folder.resolve("page.html");
    JsonNode run =
        simulate(
            "--machines",
            Run.SAMPLES.resolve("machines.csv"),
            "--workload",
            Run.SAMPLES.resolve("deadlines.csv"),
            "--reservations",
            Run.SAMPLES.resolve("reservations.csv"),
            "--report",
            page);

    assertThat(List.of(run.get("promised").intValue(), run.get("promisesKept").intValue()))
        .containsExactly(1, 1);
    assertThat(events())
        .contains(
            "0,reserved,nightly,,",
            "400,rejected,rush,,deadline-infeasible; rush: the earliest finish that can be promised is 3000 s");
    assertThat(events()).filteredOn(line -> line.startsWith("3600,started,load-")).hasSize(3);
    assertThat(page).content().contains("\"window nightly\"", "\"promise report\"");
  }

  @Test
  void aGangIsOneJobInTheMeans() throws IOException {
    JsonNode run = onFourCpus("a,4,1,0,95\nb,2,1,0,5,,,g\nc,2,1,0,5,,,g");

    assertThat(
            List.of(
                run.get("meanWait").doubleValue(), run.get("meanBoundedSlowdown").doubleValue()))
        .containsExactly(47.5, 5.5);
  }

  @Test
  void allOfAGangIsRejectedForItsDeadlineEvenWhereAScenarioSetsTheDate() throws IOException {
    JsonNode run =
        onFourCpus(
            "a,4,1,0,90,100\nb,2,1,1,5,10,109,g\nc,2,1,1,5,10,109,g\nd,4,1,2,5,10,110\n",
            "--scenario",
            file("s.yaml", "duration: 1h\nstart: 2030-01-01T00:00:00Z\n"));

    assertThat(run.get("rejected").findValuesAsString("container"))
        .containsExactlyInAnyOrder("b", "c");
    assertThat(run.get("leftWaiting")).isEmpty();
    assertThat(List.of(run.get("promised").intValue(), run.get("promisesKept").intValue()))
        .containsExactly(1, 1);
  }

  @Test
  void enforcedLimitsStopWorkAndWhatDependsOnIt() throws IOException {
    JsonNode run =
        onFourCpus(
            "liar,1,1,0,500,100\nexact,1,1,0,100,100\nnext,1,1,0,1,,,,liar", "--enforce-limits");

    assertThat(List.of(run.get("finished").intValue(), run.get("timedOut").intValue()))
        .containsExactly(1, 1);
    assertThat(events())
        .contains(
            "100,timed-out,liar,m,it reached its time limit of 100 s",
            "100,rejected,next,,\"dependency-failed; next: it depends on liar, which timed out\"");
  }

  @Test
  void aWindowThatDoesNotFitIsListedAndBadRowsAreErrors() throws IOException {
    String header = "name,queue,start_s,end_s,cpu,memory_mb,count\n";
    JsonNode run =
        onFourCpus("a,1,1,0,1", "--reservations", file("r.csv", header + "w,lab,10,20,2,1,3"));

    assertThat(run.get("rejectedWindows").get(0).get("message").stringValue())
        .endsWith("room for 2 of its 3 containers");
    Object[] arguments = {
      "simulate",
      "--machines",
      folder.resolve("m.csv"),
      "--workload",
      folder.resolve("w.csv"),
      "--reservations",
      file("r.csv", header + "w,lab,20,20,2,1,1")
    };
    Run.of(arguments).assertBadInput("r.csv, line 2", "must end after it starts");
    file("w.csv", HEADER + "a,1,1,0,1,,50");
    Run.of(arguments).assertBadInput("w.csv, line 2", "needs a time_limit_s");
  }

  /** The log is Lars Malinowsky's, from Dror Feitelson's Parallel Workloads Archive. */
  private JsonNode kth(String order) throws IOException {
    Path log = SHARED.resolve("swf/KTH-SP2-filtered.swf.gz");
    assumeTrue(Files.exists(log), "the KTH log is not beside the checkout");
    JsonNode run =
        simulate(
            "--machines",
            file("m.csv", "m,100,1"),
            "--workload",
            log,
            "--no-preemption",
            "--queues",
            file("q.yaml", "queues: [{name: default, order: " + order + "}]"));
    assertThat(run.get("finished").intValue()).isEqualTo(28_481);
    return run;
  }

  @Test
  @Tag("slow")
  void onTheKthLogJobsWaitAsLongAsUnderEasy() throws IOException {
    assertThat(kth("fifo").get("meanWait").doubleValue()).isBetween(6835 * 0.97, 6835 * 1.03);
  }

  @Test
  @Tag("slow")
  void andTheShortestFirstHalvesTheSlowdownWithNoWaitOverFiveDays() throws IOException {
    JsonNode run = kth("shortest_first");

    assertThat(run.get("meanBoundedSlowdown").doubleValue()).isLessThanOrEqualTo(46);
    assertThat(run.get("queues").get(0).get("waitMax").doubleValue())
        .isLessThanOrEqualTo(120 * 3600);
  }
}
