package dev.stowage.cli.place;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Stopwatch;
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
import dev.stowage.formats.MachineFile;
import dev.stowage.scheduler.Work;
import dev.stowage.store.Store;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "place",
    description = "Places containers one by one, in file order; pods go by priority first.",
    footer = {
      "",
      "Examples:",
      "  stowage place --machines examples/data/machines.csv --containers examples/data/containers.csv",
      "  stowage place -f examples/data/cluster.yaml --machine-types examples/data/machine-types.csv"
    })
public final class PlaceCommand implements Callable<Integer> {
  record Result(List<PlacementRow> containers, Summary summary, @Nullable PurchaseReport buy) {}

  private record Placed(
      List<PlacementRow> rows, Snapshot cluster, @Nullable PurchaseReport purchase) {}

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
          "Say which of these to buy for what does not fit. The columns are type, cpu, memory_mb and price_per_hour.")
  private @Nullable Path typesFile;

  @Mixin private Output output = new Output();

  public PlaceCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    checkArgument(
        database == null || typesFile == null, "--machine-types does not go with --state");
    Placed placed =
        database == null
            ? placeInMemory()
            : inputs.withStore(database, streams, this::placeDurably);
    switch (output.format) {
      case JSON ->
          Json.write(
              streams,
              new Result(placed.rows, Summary.of(placed.rows, placed.cluster), placed.purchase));
      case CSV -> printCsv(database == null ? placed.rows : List.of());
      case TABLE -> {
        TextTable table = new TextTable().add("CONTAINER", "MACHINE", "DEVICES", "REASON");
        placed.rows.forEach(row -> table.add(row.cells("-")));
        table.print(streams, "");
        Summary.of(placed.rows, placed.cluster).print(streams);
        if (placed.purchase != null) {
          placed.purchase.print(streams);
        }
      }
    }
    if (unprinted != null) {
      throw unprinted;
    }
    return ExitStatus.DONE;
  }

  private Placed placeInMemory() {
    List<MachineType> types =
        typesFile == null ? null : MachineFile.readTypes(typesFile, streams::warn);
    Inputs.Loaded input = inputs.load(streams);
    Placer placer = new Placer(input);
    List<PlacementRow> rows = input.waiting().stream().map(placer::place).toList();
    if (types == null) {
      return new Placed(rows, input.cluster().snapshot(), null);
    }
    List<Work> work =
        input.waiting().stream()
            .filter(each -> input.cluster().container(each.request().name()).isEmpty())
            .map(each -> Work.builder(each.request()).policy(each.policy()).build())
            .toList();
    List<MachineType> offers =
        types.stream()
            .map(
                type ->
                    MachineType.of(input.asNew().apply(type.model()), type.pricePerHour())
                        .withMax(type.max()))
            .toList();
    Purchase purchase = Purchase.make(input.cluster(), work, offers);
    purchase.warnings().forEach(streams::warn);
    return new Placed(
        rows.stream().map(placer::updated).toList(),
        input.cluster().snapshot(),
        PurchaseReport.of(purchase, work.size()));
  }

  private Placed placeDurably(Store store, Inputs.Loaded input) {
    Placer placer = new Placer(input);
    List<PlacementRow> rows = new ArrayList<>();
    for (Iterator<Inputs.Waiting> waiting = input.waiting().iterator(); waiting.hasNext(); ) {
      List<PlacementRow> group = store.inOneCommit(() -> placeGroup(placer, waiting));
      rows.addAll(group);
      if (output.format == Output.Format.CSV) {
        printCsv(group);
      }
    }
    return new Placed(rows, input.cluster().snapshot(), null);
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
