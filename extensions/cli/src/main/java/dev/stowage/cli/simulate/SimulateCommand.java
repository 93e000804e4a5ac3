package dev.stowage.cli.simulate;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.cli.input.Prices;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.ProgressBar;
import dev.stowage.cli.output.ResultFile;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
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
import dev.stowage.reports.SimulationPage;
import dev.stowage.reports.internal.shared.SimulationReport;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.Scenario;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "simulate",
    description = "Replays timed work or a scenario through the scheduler, in virtual time.",
    footer = {
      "",
      "Example:",
      "  stowage simulate --machines examples/data/machines.csv --workload examples/data/workload.csv \\",
      "      --queues examples/data/queues.yaml"
    })
public final class SimulateCommand implements Callable<Integer> {
  private record Input(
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

  @Option(
      names = "--policy",
      split = ",",
      paramLabel = "ID|NAME",
      description = "The policy for work that names none; several give a run each. Default: 0.")
  private List<String> chosen = new ArrayList<>(List.of("0"));

  @Mixin private ClusterOptions options = new ClusterOptions();

  @Option(
      names = "--events",
      paramLabel = "CSV",
      description = "Write the submissions, starts, ends, warnings and evictions to this file.")
  private @Nullable Path eventsFile;

  @Option(
      names = "--report",
      paramLabel = "HTML",
      description = "Write a page with charts to this file.")
  private @Nullable Path reportFile;

  @Option(names = "--no-preemption", description = "Never evict running work.")
  private boolean noPreemption;

  @Option(names = "--enforce-limits", description = "Stop work at its time limit.")
  private boolean enforceLimits;

  @Option(
      names = "--grace",
      paramLabel = "SECONDS",
      description = "The time from a warning to its eviction. Default: 30.")
  private @Nullable Double grace;

  @Option(
      names = "--preemption-rate",
      paramLabel = "PERCENT",
      description = "How much of the cluster may be warned in a minute. Default: 2.")
  private @Nullable Double preemptionRate;

  @Option(
      names = "--scale-down-below",
      paramLabel = "PERCENT",
      description = "How empty a machine must be for the autoscaler to remove it. Default: 50.")
  private double scaleDownBelow = 50;

  @Option(
      names = "--cool-down",
      paramLabel = "SECONDS",
      description = "How long it must have been so. Default: 600.")
  private double coolDown = 600;

  @Option(
      names = "--offers",
      description = "Make each leaf queue a framework that takes what fits from offers.")
  private boolean offers;

  @Option(
      names = "--federate",
      paramLabel = "LABEL",
      description = "Give each value of this machine label its own scheduler, behind one router.")
  private @Nullable String federate;

  @Mixin private LendingOptions lending = new LendingOptions();
  @Mixin private Output output = new Output();

  public SimulateCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    checkArgument(
        machinesFile != null || typesFile != null, "give --machines, --machine-types or both");
    checkArgument(pricesFile == null || typesFile != null, "--prices needs --machine-types");
    checkArgument(usageFile == null || workloadFile != null, "--usage needs --workload");
    checkArgument(
        workloadFile != null || scenarioFile != null, "give --workload, --scenario or both");
    checkArgument(
        scaleDownBelow >= 0 && scaleDownBelow <= 100, "--scale-down-below must be from 0 to 100");
    checkArgument(
        coolDown >= 0.001 && coolDown <= 1e9, "--cool-down must be from 0.001 to 1e9 seconds");
    checkArgument(
        grace == null || (grace >= 0 && grace <= 1e9), "--grace must be from 0 to 1e9 seconds");
    checkArgument(
        eventsFile == null
            || reportFile == null
            || !eventsFile
                .toAbsolutePath()
                .normalize()
                .equals(reportFile.toAbsolutePath().normalize()),
        "--events and --report name the same file");
    Policies policies = options.policies(streams);
    Map<String, Supplier<Cluster.Builder>> clusters = options.builders(policies, chosen);
    // To report a wrong estimator before a large file is read.
    lending.applyTo(Cluster.builder().policies(policies), streams).build();
    List<Machine> machines =
        machinesFile == null ? List.of() : MachineFile.read(machinesFile, streams::warn);
    List<MachineType> types =
        typesFile == null ? List.of() : MachineFile.readTypes(typesFile, streams::warn);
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
            : WorkloadFile.read(workloadFile, machines, types, streams::warn);
    List<Window> windows =
        windowsFile == null ? List.of() : WindowFile.read(windowsFile, streams::warn);
    Scenario scenario =
        scenarioFile == null ? null : ScenarioFile.read(scenarioFile, streams::warn);
    Input input =
        new Input(
            work,
            scenario,
            types,
            pricesFile == null ? List.of() : PriceFile.read(pricesFile, types, streams::warn),
            usage(work),
            windows,
            queues(work, windows, scenario, policies));

    warnOfUnknownQuotas(
        input.queues,
        Stream.concat(machines.stream(), types.stream().map(MachineType::model))
            .flatMap(each -> each.capacity().others().keySet().stream())
            .collect(toSet()));
    List<SimulationReport> runs = new ArrayList<>();
    SimulationPage charts = new SimulationPage();
    List<Path> inputs =
        Stream.of(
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
    try (ResultFile events = eventsFile == null ? null : ResultFile.create(eventsFile, inputs);
        ResultFile page = reportFile == null ? null : ResultFile.create(reportFile, inputs)) {
      EventsCsv csv = events == null ? null : new EventsCsv(events.writer(), clusters.size() > 1);
      clusters.forEach(
          (policy, builder) ->
              runs.add(
                  run(
                      policy,
                      lending.applyTo(builder.get(), streams).machines(machines).build(),
                      builder,
                      input,
                      csv,
                      charts)));
      if (page != null) {
        charts.write(page.writer(), ResultFile.fileNames(inputs));
        page.keep();
      }
      if (events != null) {
        events.keep();
      }
    }
    SimulationPrinter.print(runs, output.format, streams);
    return ExitStatus.DONE;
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

  private void configure(Scheduler.Builder scheduler) {
    scheduler.preemption(!noPreemption).enforceLimits(enforceLimits);
    if (grace != null) {
      scheduler.gracePeriod(Duration.ofMillis(Math.round(grace * 1000)));
    }
    if (preemptionRate != null) {
      scheduler.preemptionRate(preemptionRate);
    }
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

  private SimulationReport run(
      String policy,
      Cluster cluster,
      Supplier<Cluster.Builder> cells,
      Input input,
      @Nullable EventsCsv csv,
      SimulationPage page) {
    Simulation simulation =
        Simulation.of(cluster, input.work)
            .scheduler(scheduler -> configure(scheduler.policy(policy).queues(input.queues)))
            .machineTypes(input.types)
            .controllers(
                controllers ->
                    controllers.scaleDown(
                        scaleDownBelow, Duration.ofMillis(Math.round(coolDown * 1000))));
    input.prices.forEach(
        price -> simulation.price(price.time(), price.type(), price.pricePerHour()));
    input.usage.forEach(row -> simulation.use(row.time(), row.container(), row.use()));
    input.windows.forEach(simulation::reserve);
    if (offers) {
      simulation.offers();
    }
    if (federate != null) {
      simulation.federate(federate, cells);
    }
    if (input.scenario != null) {
      simulation.scenario(input.scenario);
    }
    if (csv != null) {
      simulation.log(entry -> csv.write(entry, policy));
    }
    ProgressBar bar = new ProgressBar(streams, policy + " ", input.work.size());
    try {
      simulation.onProgress(bar::show);
      return SimulationReport.of(
          policy, reportFile == null ? simulation.run() : page.run(policy, simulation));
    } catch (IllegalArgumentException e) {
      throw scenarioFile == null
          ? e
          : new InputException(scenarioFile, String.valueOf(e.getMessage()));
    } finally {
      bar.clear();
    }
  }
}
