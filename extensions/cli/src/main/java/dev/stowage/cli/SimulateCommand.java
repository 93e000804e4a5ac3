package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.formats.InputException;
import dev.stowage.formats.MachineFile;
import dev.stowage.formats.QueueFile;
import dev.stowage.formats.WorkloadFile;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.simulator.Simulation;
import dev.stowage.simulator.SimulationResult;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "simulate",
    description = "Replays timed work through the scheduler, in virtual time.",
    footer = {
      "",
      "Example:",
      "  stowage simulate --machines examples/data/machines.csv --workload examples/data/workload.csv \\",
      "      --queues examples/data/queues.yaml"
    })
final class SimulateCommand implements Callable<Integer> {
  private final Streams streams;

  @Option(
      names = "--machines",
      required = true,
      paramLabel = "CSV",
      description = "Machines, with the columns id, cpu and memory_mb.")
  private Path machinesFile = Path.of("");

  @Option(
      names = "--workload",
      required = true,
      paramLabel = "CSV",
      description = "Work, with the columns name, cpu, memory_mb, submit_s and duration_s.")
  private Path workloadFile = Path.of("");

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

  @Mixin private Output output = new Output();

  SimulateCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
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
    List<Machine> machines = MachineFile.read(machinesFile, streams::warn);
    if (machines.isEmpty()) {
      streams.warn(machinesFile + ": there are no machines under the header");
    }
    List<TimedWork> work = WorkloadFile.read(workloadFile, streams::warn);
    List<QueueSpec> queues = queues(work, policies);

    List<SimulationPage.Run> runs = new ArrayList<>();
    List<Path> inputs =
        Stream.of(machinesFile, workloadFile, queuesFile).filter(Objects::nonNull).toList();
    try (ResultFile events = eventsFile == null ? null : ResultFile.create(eventsFile, inputs);
        ResultFile page = reportFile == null ? null : ResultFile.create(reportFile, inputs)) {
      EventsCsv csv = events == null ? null : new EventsCsv(events.writer(), clusters.size() > 1);
      clusters.forEach(
          (policy, builder) ->
              runs.add(run(policy, builder.get().machines(machines).build(), work, queues, csv)));
      if (page != null) {
        Page.write(
            page.writer(),
            SimulationAnswer.of(runs),
            new SimulationPage(runs, machines).content(inputs));
        page.keep();
      }
      if (events != null) {
        events.keep();
      }
    }
    SimulationReport.print(
        runs.stream().map(SimulationPage.Run::report).toList(), output.format, streams);
    return Main.DONE;
  }

  private List<QueueSpec> queues(List<TimedWork> work, Policies policies) {
    try {
      work.stream()
          .flatMap(each -> each.work().policy().stream())
          .distinct()
          .forEach(policies::get);
      return queuesFile == null
          ? ImpliedQueues.of(work)
          : QueueFile.read(queuesFile, streams::warn);
    } catch (IllegalArgumentException e) {
      throw new InputException(workloadFile, String.valueOf(e.getMessage()));
    }
  }

  private void configure(Scheduler.Builder scheduler) {
    scheduler.preemption(!noPreemption);
    if (grace != null) {
      scheduler.gracePeriod(Duration.ofMillis(Math.round(grace * 1000)));
    }
    if (preemptionRate != null) {
      scheduler.preemptionRate(preemptionRate);
    }
  }

  private SimulationPage.Run run(
      String policy,
      Cluster cluster,
      List<TimedWork> work,
      List<QueueSpec> queues,
      @Nullable EventsCsv csv) {
    Simulation simulation =
        Simulation.of(cluster, work)
            .scheduler(scheduler -> configure(scheduler.policy(policy).queues(queues)));
    if (csv != null) {
      simulation.log(entry -> csv.write(entry, policy));
    }
    Map<String, Resources> amounts = new HashMap<>();
    Recording recording = new Recording(name -> requireNonNull(amounts.get(name)));
    if (reportFile != null) {
      work.forEach(
          each ->
              amounts.put(each.work().name(), cluster.asBooked(each.work().request()).resources()));
      simulation.log(recording::log).sample(recording::sample);
    }
    ProgressBar bar = new ProgressBar(streams, policy + " ", work.size());
    try {
      SimulationResult result = simulation.onProgress(bar::show).run();
      return new SimulationPage.Run(
          SimulationReport.of(policy, work.size(), result), result, recording);
    } finally {
      bar.clear();
    }
  }
}
