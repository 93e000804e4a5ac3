package dev.stowage.cli.simulate;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.ProgressBar;
import dev.stowage.cli.output.ResultFile;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Policies;
import dev.stowage.reports.SimulationPage;
import dev.stowage.reports.internal.shared.SimulationReport;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.simulator.Simulation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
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
  private final Streams streams;

  @Mixin private SimulationFiles files;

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
    this.files = new SimulationFiles(streams);
  }

  @Override
  public Integer call() throws IOException {
    files.check();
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
    SimulationFiles.Contents input = files.read(options, policies);
    List<Path> inputs = files.paths();
    List<SimulationReport> runs = new ArrayList<>();
    SimulationPage charts = new SimulationPage();
    try (ResultFile events = eventsFile == null ? null : ResultFile.create(eventsFile, inputs);
        ResultFile page = reportFile == null ? null : ResultFile.create(reportFile, inputs)) {
      EventsCsv csv = events == null ? null : new EventsCsv(events.writer(), clusters.size() > 1);
      clusters.forEach(
          (policy, builder) ->
              runs.add(
                  run(
                      policy,
                      lending.applyTo(builder.get(), streams).machines(input.machines()).build(),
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

  private void configure(Scheduler.Builder scheduler) {
    scheduler.preemption(!noPreemption).enforceLimits(enforceLimits);
    if (grace != null) {
      scheduler.gracePeriod(Duration.ofMillis(Math.round(grace * 1000)));
    }
    if (preemptionRate != null) {
      scheduler.preemptionRate(preemptionRate);
    }
  }

  private SimulationReport run(
      String policy,
      Cluster cluster,
      Supplier<Cluster.Builder> cells,
      SimulationFiles.Contents input,
      @Nullable EventsCsv csv,
      SimulationPage page) {
    Simulation simulation =
        Simulation.of(cluster, input.work())
            .scheduler(scheduler -> configure(scheduler.policy(policy).queues(input.queues())))
            .machineTypes(input.types())
            .controllers(
                controllers ->
                    controllers.scaleDown(
                        scaleDownBelow, Duration.ofMillis(Math.round(coolDown * 1000))));
    input
        .prices()
        .forEach(price -> simulation.price(price.time(), price.type(), price.pricePerHour()));
    input.usage().forEach(row -> simulation.use(row.time(), row.container(), row.use()));
    input.windows().forEach(simulation::reserve);
    if (offers) {
      simulation.offers();
    }
    if (federate != null) {
      simulation.federate(federate, cells);
    }
    if (input.scenario() != null) {
      simulation.scenario(input.scenario());
    }
    if (csv != null) {
      simulation.log(entry -> csv.write(entry, policy));
    }
    ProgressBar bar = new ProgressBar(streams, policy + " ", input.work().size());
    try {
      simulation.onProgress(bar::show);
      return SimulationReport.of(
          policy, reportFile == null ? simulation.run() : page.run(policy, simulation));
    } catch (IllegalArgumentException e) {
      throw files.blameScenario(e);
    } finally {
      bar.clear();
    }
  }
}
