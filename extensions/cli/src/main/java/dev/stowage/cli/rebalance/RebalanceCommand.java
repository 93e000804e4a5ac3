package dev.stowage.cli.rebalance;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import dev.stowage.cli.input.EffortOption;
import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.input.StateOption;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Planner;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.workloads.MachineType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rebalance",
    description =
        "Plans moves that consolidate a running cluster, even it out or make it cheapest. It changes nothing.",
    footer = {
      "",
      "Example:",
      "  stowage rebalance --machines examples/data/machines.csv --containers examples/data/running.csv \\",
      "      --goal consolidate"
    })
public final class RebalanceCommand implements Callable<Integer> {
  @Option(
      names = "--state",
      paramLabel = "DB",
      description = StateOption.DESCRIPTION + " In place of files.")
  private @Nullable String database;

  @Mixin private Inputs inputs = new Inputs();

  @Option(
      names = "--goal",
      required = true,
      paramLabel = "GOAL",
      description = "consolidate, even or cheapest.")
  private Aim aim = Aim.CONSOLIDATE;

  @Option(
      names = "--max-moves",
      paramLabel = "N",
      description = "Make at most this many moves. Default: any number.")
  private int maxMoves = Integer.MAX_VALUE;

  @Option(
      names = "--machine-types",
      paramLabel = "CSV",
      description =
          "What may be bought to take the place of present machines. Not with --goal even.")
  private @Nullable Path typesFile;

  @Mixin private EffortOption effort = new EffortOption();
  @Mixin private Output output = new Output();

  private final Streams streams;

  public RebalanceCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    checkArgument(maxMoves >= 0, "--max-moves cannot be negative");
    checkArgument(
        typesFile == null || aim != Aim.EVEN, "--machine-types does not go with --goal even");
    double multiple = effort.get();
    List<MachineType> types = typesFile == null ? List.of() : inputs.readTypes(typesFile, streams);
    Inputs.Loaded input =
        database == null
            ? inputs.load(Inputs.Purpose.MOVE, streams)
            : inputs.readStore(database, streams);
    warnOfWhatDoesNotRun(input);
    if (aim == Aim.CHEAPEST) {
      price(input.cluster(), types);
    }
    Map<String, String> policies =
        input.waiting().stream()
            .collect(toMap(each -> each.request().name(), Inputs.Waiting::policy));
    Planner planner =
        Planner.on(input.cluster())
            .move(each -> input.movable().test(each.name()))
            .daemons(each -> Manifests.isDaemon(each.request()))
            .policies(request -> Optional.of(policies.getOrDefault(request.name(), input.policy())))
            .goals(aim.goal())
            .maxMoves(maxMoves)
            .effort(multiple);
    input
        .asNew(types)
        .forEach(
            type ->
                planner.mayBuy(
                    Buyable.of(type.name(), type::machine)
                        .withMax(type.max())
                        .withDaemons(input.daemonsOn(type.model()))));
    MoveReport.of(planner.solve(), aim, input).print(output.format, streams);
    return ExitStatus.DONE;
  }

  private void warnOfWhatDoesNotRun(Inputs.Loaded input) {
    List<Inputs.Waiting> waiting = input.unplaced();
    checkArgument(
        waiting.isEmpty() || !input.cluster().snapshot().containers().isEmpty(),
        "no container is on a machine; a containers file says where each runs in a machine column");
    if (!waiting.isEmpty()) {
      streams.warn(
          "passed over, as on no machine: %s, such as %s"
              .formatted(
                  Words.count(waiting.size(), "container"), waiting.get(0).request().name()));
    }
  }

  /**
   * A machine with no price has that of the type which its label names. Any other would count as
   * free, and draw all the work.
   */
  private static void price(Cluster cluster, List<MachineType> types) {
    Map<String, MachineType> byName = Maps.uniqueIndex(types, MachineType::name);
    for (MachineStatus machine : cluster.snapshot().machines()) {
      if (machine.machine().pricePerHour().isEmpty()) {
        MachineType type =
            Stream.of(MachineType.LABEL, "node.kubernetes.io/instance-type")
                .map(machine::label)
                .filter(Objects::nonNull)
                .map(byName::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            "--goal cheapest needs every machine's price, and "
                                + machine.id()
                                + " has none; give it a price_per_hour, or a machine-type label that --machine-types lists"));
        cluster
            .updateMachine(machine.machine().toBuilder().pricePerHour(type.pricePerHour()).build())
            .orThrow();
      }
    }
  }
}
