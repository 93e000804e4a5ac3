package dev.stowage.cli.simulate;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.cli.input.ColumnOption;
import dev.stowage.cli.input.Prices;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.formats.InputException;
import dev.stowage.formats.MachineFile;
import dev.stowage.formats.PriceFile;
import dev.stowage.formats.QueueFile;
import dev.stowage.formats.ScenarioFile;
import dev.stowage.formats.UsageFile;
import dev.stowage.formats.WindowFile;
import dev.stowage.formats.WorkloadFile;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.Scenario;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that name the files of a simulation, which are checked against each other. */
final class SimulationFiles {
  record Contents(
      List<Machine> machines,
      List<TimedWork> work,
      @Nullable Scenario scenario,
      List<MachineType> types,
      List<PriceFile.Entry> prices,
      List<UsageFile.Entry> usage,
      List<Window> windows,
      List<QueueSpec> queues) {}

  private final Streams streams;

  @Option(
      names = "--machines",
      paramLabel = "CSV",
      description = "Machines, with the columns id, cpu and memory_mb.")
  private @Nullable Path machinesFile;

  @Option(
      names = "--machine-types",
      paramLabel = "CSV",
      description =
          "What an autoscaler may order, with the columns type, cpu, memory_mb and price_per_hour.")
  private @Nullable Path typesFile;

  @Option(
      names = "--prices",
      paramLabel = "CSV",
      description =
          "Changes to those types' prices, with the columns time_s, type and price_per_hour.")
  private @Nullable Path pricesFile;

  @Option(
      names = "--workload",
      paramLabel = "FILE",
      description =
          "Work, with the columns name, cpu, memory_mb, submit_s and duration_s; or a log in Standard Workload Format or from sacct -P.")
  private @Nullable Path workloadFile;

  @Option(
      names = "--usage",
      paramLabel = "CSV",
      description =
          "What that work uses over time, with the columns time_s, container, cpu and memory_mb.")
  private @Nullable Path usageFile;

  @Option(
      names = "--reservations",
      paramLabel = "CSV",
      description =
          "Reserved windows, with the columns name, queue, start_s, end_s, cpu, memory_mb and count.")
  private @Nullable Path windowsFile;

  @Option(
      names = "--scenario",
      paramLabel = "YAML",
      description =
          "Services, jobs and adaptive applications, their loads, and what befalls the machines.")
  private @Nullable Path scenarioFile;

  @Option(
      names = "--queues",
      paramLabel = "FILE",
      description =
          "Stowage's YAML, or YARN's capacity-scheduler.xml. Default: the queues that the workload names, as equals.")
  private @Nullable Path queuesFile;

  @Mixin private ColumnOption columns = new ColumnOption();

  SimulationFiles(Streams streams) {
    this.streams = streams;
  }

  void check() {
    checkArgument(
        machinesFile != null || typesFile != null, "give --machines, --machine-types or both");
    checkArgument(pricesFile == null || typesFile != null, "--prices needs --machine-types");
    checkArgument(usageFile == null || workloadFile != null, "--usage needs --workload");
    checkArgument(
        workloadFile != null || scenarioFile != null, "give --workload, --scenario or both");
  }

  List<Path> paths() {
    return Stream.of(
            machinesFile,
            typesFile,
            pricesFile,
            workloadFile,
            usageFile,
            windowsFile,
            scenarioFile,
            queuesFile)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Puts what a run refused down to the scenario, if there is one. */
  RuntimeException blameScenario(IllegalArgumentException refusal) {
    return scenarioFile == null
        ? refusal
        : new InputException(scenarioFile, String.valueOf(refusal.getMessage()));
  }

  Contents read(ClusterOptions options, Policies policies) {
    List<Machine> machines =
        machinesFile == null
            ? List.of()
            : MachineFile.read(machinesFile, columns.of("machines"), streams::warn);
    List<MachineType> types =
        typesFile == null
            ? List.of()
            : MachineFile.readTypes(typesFile, columns.of("machine-types"), streams::warn);
    if (machinesFile != null && machines.isEmpty() && types.isEmpty()) {
      streams.warn(machinesFile + ": there are no machines under the header");
    }
    if (machinesFile != null) {
      options.warnOfUnknownResources(machines, streams);
      Prices.warnIfSomeLackOne(machinesFile, machines, streams);
    }
    List<TimedWork> work =
        workloadFile == null
            ? List.of()
            : WorkloadFile.read(
                workloadFile, machines, types, columns.of("workload"), streams::warn);
    List<Window> windows =
        windowsFile == null
            ? List.of()
            : WindowFile.read(windowsFile, columns.of("reservations"), streams::warn);
    Scenario scenario =
        scenarioFile == null ? null : ScenarioFile.read(scenarioFile, streams::warn);
    Contents input =
        new Contents(
            machines,
            work,
            scenario,
            types,
            pricesFile == null
                ? List.of()
                : PriceFile.read(pricesFile, types, columns.of("prices"), streams::warn),
            usage(work),
            windows,
            queues(work, windows, scenario, policies));

    warnOfUnknownQuotas(
        input.queues,
        Stream.concat(machines.stream(), types.stream().map(MachineType::model))
            .flatMap(each -> each.capacity().others().keySet().stream())
            .collect(toSet()));
    return input;
  }

  /** A misspelt resource would limit nothing. */
  private void warnOfUnknownQuotas(List<QueueSpec> queues, Set<String> named) {
    for (QueueSpec queue : queues) {
      Stream.of(queue.guarantee(), queue.ceiling())
          .flatMap(quota -> quota.resources().stream())
          .distinct()
          .filter(
              name ->
                  !Set.of(Resources.CPU, Resources.MEMORY, Resources.GPU).contains(name)
                      && !named.contains(name))
          .forEach(
              name ->
                  streams.warn(
                      queuesFile
                          + ": queue "
                          + queue.name()
                          + " has a quota of "
                          + name
                          + ", which no machine has"));
      warnOfUnknownQuotas(queue.children(), named);
    }
  }

  private List<UsageFile.Entry> usage(List<TimedWork> work) {
    if (usageFile == null) {
      return List.of();
    }
    List<UsageFile.Entry> rows =
        UsageFile.read(
            usageFile,
            work.stream().map(each -> each.work().name()).collect(toSet()),
            columns.of("usage"),
            streams::warn);
    Duration first =
        rows.stream()
            .map(UsageFile.Entry::time)
            .min(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    if (!rows.isEmpty()
        && work.stream()
            .allMatch(each -> each.submitTime().plus(each.duration()).compareTo(first) < 0)) {
      streams.warn(
          usageFile
              + ": its first row is later than all of the work is due to end; time_s is on the clock of submit_s");
    }
    return rows;
  }

  private List<QueueSpec> queues(
      List<TimedWork> work, List<Window> windows, @Nullable Scenario scenario, Policies policies) {
    List<Work> timed = work.stream().map(TimedWork::work).toList();
    List<Work> templates =
        scenario == null
            ? List.of()
            : scenario.workloads().stream().flatMap(each -> each.templates().stream()).toList();
    checkNames(workloadFile, timed, policies);
    checkNames(scenarioFile, templates, policies);
    List<Work> booked =
        windows.stream()
            .map(window -> Work.builder(window.container()).queue(window.queue()).build())
            .toList();
    checkNames(windowsFile, booked, policies);
    return queuesFile == null
        ? ImpliedQueues.of(Stream.of(timed, templates, booked).flatMap(List::stream).toList())
        : QueueFile.read(queuesFile, streams::warn);
  }

  private void checkNames(@Nullable Path file, List<Work> work, Policies policies) {
    try {
      work.stream().flatMap(each -> each.policy().stream()).distinct().forEach(policies::get);
      if (queuesFile == null) {
        ImpliedQueues.of(work);
      }
    } catch (IllegalArgumentException e) {
      throw new InputException(requireNonNull(file), String.valueOf(e.getMessage()));
    }
  }
}
