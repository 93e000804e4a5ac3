package dev.stowage.cli.place;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Stopwatch;
import dev.stowage.cli.input.EffortOption;
import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.input.StateOption;
import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.PlacementRow;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.Summary;
import dev.stowage.cli.output.TextTable;
import dev.stowage.core.Snapshot;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.scheduler.Work;
import dev.stowage.store.Store;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "place",
    description =
        "Places containers one by one in file order, pods by priority first; or all together.",
    footer = {
      "",
      "Examples:",
      "  stowage place --machines examples/data/machines.csv --containers examples/data/containers.csv",
      "  stowage place -f examples/data/cluster.yaml --machine-types examples/data/machine-types.csv"
    })
public final class PlaceCommand implements Callable<Integer> {
  record Result(
      List<PlacementRow> containers,
      Summary summary,
      @Nullable PurchaseReport buy,
      @Nullable PlanReport together) {}

  private record Placed(
      List<PlacementRow> rows,
      Snapshot cluster,
      @Nullable PurchaseReport purchase,
      @Nullable PlanReport together) {}

  private static final int LARGEST_GROUP = 1000;
  private static final long GROUP_MILLIS = 50;

  private final Streams streams;
  private boolean headerPrinted;
  private @Nullable IOException unprinted;

  @Option(
      names = "--state",
      paramLabel = "DB",
      description =
          StateOption.DESCRIPTION
              + " It keeps the cluster between runs; what already runs there is not placed again. Give --machines to make it or add to it. Not with -f.")
  private @Nullable String database;

  @Mixin private Inputs inputs = new Inputs();

  @Option(
      names = "--machine-types",
      paramLabel = "CSV",
      description =
          "Place together, and say which of these to buy for the least. The columns are type, cpu, memory_mb and price_per_hour.")
  private @Nullable Path typesFile;

  @Option(
      names = "--together",
      description = "Place all as one problem: the most containers, then on the fewest machines.")
  private boolean together;

  @Mixin private EffortOption effort = new EffortOption();

  @Mixin private Output output = new Output();

  public PlaceCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    checkArgument(
        database == null || typesFile == null, "--machine-types does not go with --state");
    checkArgument(
        together || typesFile != null || !effort.isGiven(),
        "--effort needs --together or --machine-types");
    effort.get();
    Placed placed =
        database == null
            ? placeInMemory()
            : inputs.withStore(database, streams, this::placeDurably);
    switch (output.format) {
      case JSON ->
          Json.write(
              streams,
              new Result(
                  placed.rows,
                  Summary.of(placed.rows, placed.cluster),
                  placed.purchase,
                  placed.together));
      case CSV -> printCsv(database == null || together ? placed.rows : List.of());
      case TABLE -> {
        TextTable table = new TextTable().add("CONTAINER", "MACHINE", "DEVICES", "REASON");
        for (PlacementRow row : placed.rows) {
          table.add(row.cells("-"));
          row.caveats().forEach(each -> table.add("", "", "", "caveat: " + each.message()));
        }
        table.print(streams, "");
        Summary.of(placed.rows, placed.cluster).print(streams);
        if (placed.purchase != null) {
          placed.purchase.print(
              streams, placed.rows.stream().allMatch(row -> row.caveats().isEmpty()));
        }
        if (placed.together != null) {
          placed.together.print(streams);
        }
      }
    }
    if (unprinted != null) {
      throw unprinted;
    }
    return ExitStatus.DONE;
  }

  private Placed placeInMemory() {
    List<MachineType> types = typesFile == null ? null : inputs.readTypes(typesFile, streams);
    Inputs.Loaded input =
        inputs.load(types == null ? Inputs.Purpose.PLACE : Inputs.Purpose.BUY, streams);
    if (types != null) {
      return buy(input, types);
    }
    if (together) {
      return placeTogether(input);
    }
    List<PlacementRow> rows = input.waiting().stream().map(new Placer(input)::place).toList();
    return new Placed(rows, input.cluster().snapshot(), null, null);
  }

  private Placed placeTogether(Inputs.Loaded input) {
    Placer placer = new Placer(input);
    List<Inputs.Waiting> waiting = placer.beforeAPlan(false);
    Map<String, String> policies =
        waiting.stream().collect(toMap(each -> each.request().name(), Inputs.Waiting::policy));
    Planner planner =
        Planner.on(input.cluster())
            .place(
                waiting.stream()
                    .filter(each -> input.gangOf(each).isEmpty())
                    .map(Inputs.Waiting::request)
                    .toList());
    for (Inputs.Waiting each : waiting) {
      List<String> gang = input.gangOf(each);
      if (!gang.isEmpty() && gang.get(0).equals(each.request().name())) {
        planner.placeWhole(input.named(gang).stream().map(Inputs.Waiting::request).toList());
      }
    }
    Solution solution =
        planner
            .policies(request -> Optional.ofNullable(policies.get(request.name())))
            .daemons(each -> Manifests.isDaemon(each.request()))
            .goals(Goal.fewestMachines())
            .effort(effort.get())
            .solve();
    input.cluster().commit(solution.plan()).orThrow();
    List<PlacementRow> rows = placer.rowsAfter(solution);
    return new Placed(
        rows,
        input.cluster().snapshot(),
        null,
        placer.leftThePlan ? null : PlanReport.of(solution, Goal.fewestMachines()));
  }

  private Placed buy(Inputs.Loaded input, List<MachineType> types) {
    Placer placer = new Placer(input);
    List<Work> work =
        placer.beforeAPlan(true).stream()
            .map(
                each -> {
                  Work.Builder one = Work.builder(each.request()).policy(each.policy());
                  List<String> gang = input.gangOf(each);
                  return (gang.isEmpty() ? one : one.gang(gang.get(0), gang.size())).build();
                })
            .toList();
    Purchase purchase =
        Purchase.make(input.cluster(), work, input.asNew(types), input::daemonsOn, effort.get());
    purchase.warnings().forEach(streams::warn);
    List<PlacementRow> rows = placer.rowsAfter(purchase.solution());
    return new Placed(
        rows,
        input.cluster().snapshot(),
        PurchaseReport.of(purchase, rows),
        placer.leftThePlan ? null : PlanReport.of(purchase.solution(), Goal.lowestPriceToBuy()));
  }

  private Placed placeDurably(Store store, Inputs.Loaded input) {
    if (together) {
      return placeTogether(input);
    }
    Placer placer = new Placer(input);
    List<PlacementRow> rows = new ArrayList<>();
    for (Iterator<Inputs.Waiting> waiting = input.waiting().iterator(); waiting.hasNext(); ) {
      List<PlacementRow> group = store.inOneCommit(() -> placeGroup(placer, waiting));
      rows.addAll(group);
      if (output.format == Output.Format.CSV) {
        printCsv(group);
      }
    }
    return new Placed(rows, input.cluster().snapshot(), null, null);
  }

  private static List<PlacementRow> placeGroup(Placer placer, Iterator<Inputs.Waiting> waiting) {
    List<PlacementRow> group = new ArrayList<>();
    Stopwatch open = Stopwatch.createStarted();
    do {
      group.add(placer.place(waiting.next()));
    } while (waiting.hasNext()
        && group.size() < LARGEST_GROUP
        && open.elapsed(TimeUnit.MILLISECONDS) < GROUP_MILLIS);
    return group;
  }

  /** A reader that goes away does not stop the placing halfway. */
  private void printCsv(List<PlacementRow> rows) {
    try {
      if (!headerPrinted) {
        headerPrinted = true;
        Csv.row(streams, "container", "machine", "devices", "reason");
      }
      for (PlacementRow row : unprinted == null ? rows : List.<PlacementRow>of()) {
        Csv.row(streams, row.cells(""));
      }
      streams.out().flush();
    } catch (IOException e) {
      unprinted = e;
    }
  }
}
