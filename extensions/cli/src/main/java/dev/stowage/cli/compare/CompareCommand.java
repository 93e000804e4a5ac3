package dev.stowage.cli.compare;

import static java.util.Objects.requireNonNull;

import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.cli.input.ColumnOption;
import dev.stowage.cli.input.Prices;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.ProgressBar;
import dev.stowage.cli.output.ResultFile;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.InputException;
import dev.stowage.formats.MachineFile;
import dev.stowage.reports.ComparisonPage;
import dev.stowage.reports.internal.shared.ComparisonReport;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import java.io.IOException;
import java.nio.file.Path;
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
    name = "compare",
    description =
        "Shows how tightly policies pack the same shuffled containers, over several seeds.",
    footer = {
      "",
      "Example:",
      "  stowage compare --machines examples/data/gpu-machines.csv \\",
      "      --containers examples/data/gpu-containers.csv --policy binpack,fgd,tight"
    })
public final class CompareCommand implements Callable<Integer> {
  private final Streams streams;

  @Option(
      names = "--machines",
      required = true,
      paramLabel = "CSV",
      description = "Machines, with the columns id, cpu and memory_mb.")
  private Path machinesFile = Path.of("");

  @Option(
      names = "--containers",
      required = true,
      paramLabel = "CSV",
      description = "Containers, with the columns name, cpu and memory_mb.")
  private Path containersFile = Path.of("");

  @Option(
      names = "--policy",
      split = ",",
      paramLabel = "ID|NAME",
      description = "The policies to compare. Default: 0.")
  private List<String> chosen = new ArrayList<>(List.of("0"));

  @Mixin private ColumnOption columns = new ColumnOption();

  @Mixin private ClusterOptions options = new ClusterOptions();

  @Option(
      names = "--fill",
      paramLabel = "PERCENT",
      description = "Containers arrive until they ask for this much of the cluster. Default: 130.")
  private int fill = 130;

  @Option(
      names = "--fill-of",
      paramLabel = "RESOURCE",
      description =
          "cpu, memory or gpu. Default: the most demanded, or gpu if at least half as much.")
  private @Nullable String resource;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "How many shuffles, counting up from --seed. Default: 10.")
  private int seeds = 10;

  @Option(
      names = "--compaction-seeds",
      paramLabel = "N",
      description = "On how many to find the fewest machines, at about ten runs each. Default: 3.")
  private int compactionSeeds = 3;

  @Option(
      names = "--report",
      paramLabel = "HTML",
      description = "Write a page with charts to this file.")
  private @Nullable Path reportFile;

  @Mixin private Output output = new Output();

  public CompareCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    Policies policies = options.policies(streams);
    Map<String, Supplier<Cluster.Builder>> clusters = options.builders(policies, chosen);
    List<Machine> machines = MachineFile.read(machinesFile, columns.of("machines"), streams::warn);
    List<ContainerFile.Entry> entries =
        ContainerFile.read(containersFile, columns.of("containers"), streams::warn);
    if (machines.isEmpty() || entries.isEmpty()) {
      throw new InputException(
          machines.isEmpty() ? machinesFile : containersFile, "there are no rows under the header");
    }
    options.warnOfUnknownResources(machines, streams);
    Prices.warnIfSomeLackOne(machinesFile, machines, streams);
    if (entries.stream().anyMatch(entry -> entry.policy().isPresent())) {
      streams.warn(
          containersFile
              + ": the policy column is passed over, since each policy places every container");
    }
    Comparison comparison =
        Comparison.of(machines, entries.stream().map(ContainerFile.Entry::request).toList())
            .clusters(policy -> requireNonNull(clusters.get(policy)).get())
            .fill(fill)
            .seeds(options.seed(), seeds)
            .compactionSeeds(compactionSeeds)
            .ticker(System::nanoTime);
    if (comparison.leftOut() > 0) {
      streams.warn(
          containersFile
              + ": left out, as larger than every machine: "
              + Words.count(comparison.leftOut(), "container"));
    }
    if (resource != null) {
      comparison.resource(resource);
    }
    ComparisonReport report;
    try (ResultFile page =
        reportFile == null
            ? null
            : ResultFile.create(reportFile, List.of(machinesFile, containersFile))) {
      List<PackingResult> results = run(comparison, List.copyOf(clusters.keySet()));
      report = ComparisonReport.of(comparison, results);
      if (page != null) {
        ComparisonPage.of(comparison, results)
            .write(page.writer(), ResultFile.fileNames(List.of(machinesFile, containersFile)));
        page.keep();
      }
    }
    ComparisonPrinter.print(report, output.format, streams);
    return ExitStatus.DONE;
  }

  private List<PackingResult> run(Comparison comparison, List<String> policies) {
    ProgressBar bar = new ProgressBar(streams, "", 100);
    try {
      bar.show(0);
      return comparison.onProgress(done -> bar.show((long) (100 * done))).run(policies);
    } finally {
      bar.clear();
    }
  }
}
