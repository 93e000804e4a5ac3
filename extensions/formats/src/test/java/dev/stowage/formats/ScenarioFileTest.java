package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.simulator.Scenario;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.SimulationResult;
import dev.stowage.simulator.WorkloadResult;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioFileTest {
  private static final Path SAMPLES =
      Path.of(System.getProperty("stowage.root"), "examples", "data");

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text.replace(';', '\n'));
  }

  private static void noWarning(String warning) {
    throw new AssertionError(warning);
  }

  /**
   * The adaptive application's result on the sample day, with one line of the scenario replaced.
   */
  private WorkloadResult day(String policy, String aim, int maxCpu) throws IOException {
    // The other workloads keep one policy, so that only the application's placing differs.
    String text =
        Files.readString(SAMPLES.resolve("day.yaml"))
            .replace("aim: cost", "aim: " + aim + "\n    policy: " + policy)
            .replace("max_cpu: 8", "max_cpu: " + maxCpu);
    Scenario scenario =
        ScenarioFile.read(
            Files.writeString(folder.resolve("day.yaml"), text), ScenarioFileTest::noWarning);
    Cluster cluster =
        Cluster.of(
            MachineFile.read(SAMPLES.resolve("day-machines.csv"), ScenarioFileTest::noWarning));
    WorkloadResult result =
        Simulation.of(cluster, List.of()).scenario(scenario).run().workloads().get(0);
    System.out.printf(
        Locale.ROOT,
        "%s by %s, %s CPU: %.2f%% on target, cost %.1f %s, %.0f CPU hours%n",
        aim,
        policy,
        maxCpu,
        result.targetMet().orElseThrow(),
        cost(result),
        result.costs().values().stream().map(each -> "%.1f".formatted(each)).toList(),
        result.cpuHours());
    return result;
  }

  private static double cost(WorkloadResult result) {
    return result.costs().values().stream().mapToDouble(each -> each).sum();
  }

  @Test
  void onTheSampleDayThePalletMeetsItsTargetForLessThanFixedSizes() throws IOException {
    WorkloadResult pallet = day("binpack", "cost", 8);

    assertThat(pallet.targetMet().orElseThrow()).isGreaterThan(99.8);
    for (String policy : List.of("spread", "binpack", "random")) {
      for (int size : List.of(2, 4, 8)) {
        assertThat(cost(pallet)).isLessThan(cost(day(policy, "fixed", size)));
      }
    }
  }

  @Test
  void distanceIsChargedByTheSchedulersOwnLabels() throws IOException {
    for (String file : List.of("day.yaml", "day-machines.csv")) {
      Files.writeString(
          folder.resolve("rows-" + file),
          Files.readString(SAMPLES.resolve(file)).replace("rack", "row"));
    }
    Cluster cluster =
        Cluster.of(
            MachineFile.read(folder.resolve("rows-day-machines.csv"), ScenarioFileTest::noWarning));

    SimulationResult inRows =
        Simulation.of(cluster, List.of())
            .scheduler(scheduler -> scheduler.topology("row", "zone"))
            .scenario(
                ScenarioFile.read(folder.resolve("rows-day.yaml"), ScenarioFileTest::noWarning))
            .run();

    assertThat(inRows.workloads().get(0).costs().get(AdaptiveApplication.Cost.DISTANCE))
        .isPositive()
        .isEqualTo(day("binpack", "cost", 8).costs().get(AdaptiveApplication.Cost.DISTANCE));
  }

  @Test
  void everyKindOfWorkloadIsRead() throws IOException {
    List<Workload> workloads =
        ScenarioFile.read(SAMPLES.resolve("day.yaml"), ScenarioFileTest::noWarning).workloads();

    assertThat(workloads)
        .map(Workload::toString)
        .containsExactly(
            "service web", "service web", "cron job report", "adaptive application render");
    Request updated = ((Service) workloads.get(1)).template().request();
    assertThat(updated.images()).containsExactly("web:2", "proxy");
    assertThat(updated.resources()).isEqualTo(Resources.ofUnits(2, 2304));
    assertThat(((AdaptiveApplication) workloads.get(3)).cpuPerTask())
        .isEqualTo(Duration.ofMillis(500));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "services: [] | line 1: duration is missing",
        "duration: 1h30 | line 1: duration '1h30' is not a time, such as 90s",
        "duration: 400d | line 1: a scenario lasts from 0 to 366 days",
        "duration: 1h;start: today | line 2: start must be a time with its offset",
        "duration: 1h;services:;- {name: a, cpu: 1} | line 3: memory_mb is missing",
        "duration: 1h;services:;- {name: a/b, cpu: 1, memory_mb: 1} | line 3: 'a/b' is blank or has a slash",
        "duration: 1h;services:;- name: a;  cpu: 1;  memory_mb: 1;  replicas: -1 | line 6: a: replicas must be at least 0",
        "duration: 1h;services:;- {name: a, cpu: 1, memory_mb: 1, load: {0: 1}} | line 3: a is not an adaptive application, or a service that scales",
        "duration: 1h;jobs:;- {name: a, cpu: 1, memory_mb: 1};- {name: a, cpu: 1, memory_mb: 1} | line 4: there is already a workload a",
        "duration: 1h;jobs:;- {name: a, cpu: 1, memory_mb: 1, schedule: '* * * * *', zone: Mars} | line 3: there is no time zone Mars",
        "duration: 1h;jobs:;- {name: a, cpu: 1, memory_mb: 1, at: 2h} | line 3: this is not before the scenario's end",
        "duration: 1h;events:;- {at: 1m, slow: m} | line 3: an event has at, and one of",
        "duration: 1h;events:;- {at: 1m, delete: x} | line 3: there is no workload x"
      })
  void aWrongScenarioIsNamedWithItsLine(String text, String problem) throws IOException {
    Path file = file("s.yaml", text);

    assertThatThrownBy(() -> ScenarioFile.read(file, ScenarioFileTest::noWarning))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(file + ", " + problem);
  }

  @ParameterizedTest
  @CsvSource({"c, line 3: b is after c", "a, line 2: there is a cycle: a after b after a"})
  void aWrongGraphIsNamedWithItsLine(String after, String problem) throws IOException {
    Path file =
        file(
            "w.csv", "name,cpu,memory_mb,submit_s,duration_s,after;a,1,1,0,1,b;b,1,1,0,1," + after);

    assertThatThrownBy(() -> WorkloadFile.read(file, ScenarioFileTest::noWarning))
        .hasMessageStartingWith(file + ", " + problem);
  }

  @Test
  void machineTypesAreRead() {
    List<MachineType> types =
        MachineFile.readTypes(SAMPLES.resolve("machine-types.csv"), ScenarioFileTest::noWarning);

    MachineType gpu = types.get(3);
    assertThat(
            List.of(
                gpu.name(),
                gpu.pricePerHour(),
                gpu.bootTime(),
                gpu.max(),
                gpu.machine("m").gpuCount()))
        .isEqualTo(List.of("gpu", 2.1, Duration.ofMinutes(2), 4, 2));
    assertThat(types.get(0).max()).isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void aScenarioRelievesABusyMachineAndAServiceThatNeverRunsIsOffTarget() throws IOException {
    Path file =
        file(
            "s.yaml",
            "duration: 1h;rebalance: {every: 10m};services:;- {name: hot, cpu: 1, memory_mb: 1, replicas: 2, uses: 200%};- {name: vast, cpu: 9, memory_mb: 1}");
    Machine machine = Machine.of("m", Resources.ofUnits(4, 10));
    List<String> notices = new ArrayList<>();

    SimulationResult result =
        Simulation.of(Cluster.of(List.of(machine, machine.named("n"))), List.of())
            .scenario(ScenarioFile.read(file, ScenarioFileTest::noWarning))
            .log(entry -> notices.add(entry.detail()))
            .run();

    assertThat(notices).containsOnlyOnce("moved; from m to n, as hot/3");
    assertThat(result.workloads())
        .map(each -> each.targetMet().orElseThrow())
        .containsExactly(100.0, 0.0);
  }
}
