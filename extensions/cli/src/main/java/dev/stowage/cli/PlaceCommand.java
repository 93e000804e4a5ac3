package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import dev.stowage.core.Explanation;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Snapshot;
import dev.stowage.formats.MachineFile;
import dev.stowage.store.Store;
import dev.stowage.workloads.MachineType;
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
final class PlaceCommand implements Callable<Integer> {
  /** Why no machine took a container, told by the one that came closest. */
  record Why(String code, boolean canEverFit, String message) {
    static Why of(Explanation explanation) {
      return explanation
          .nearestMiss()
          .map(
              miss ->
                  new Why(
                      miss.reasons().get(0).code(),
                      miss.canEverFit(),
                      "nearest is " + miss.machineId() + ": " + Words.reasons(miss)))
          .orElse(new Why(ReasonCodes.NO_MACHINE, false, "there are no machines"));
    }

    String label() {
      return code + (canEverFit ? "" : " (never fits)");
    }
  }

  record Row(
      String container, @Nullable String machine, List<Integer> devices, @Nullable Why reason) {
    Object[] cells(String noMachine) {
      return new Object[] {
        container,
        requireNonNullElse(machine, noMachine),
        Words.devices(devices),
        reason == null ? "" : reason.label() + "; " + reason.message
      };
    }
  }

  record Result(List<Row> containers, Summary summary, @Nullable Purchase buy) {}

  private record Placed(List<Row> rows, Snapshot cluster, @Nullable Purchase purchase) {}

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

  PlaceCommand(Streams streams) {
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
    return Main.DONE;
  }

  private Placed placeInMemory() {
    List<MachineType> types =
        typesFile == null ? null : MachineFile.readTypes(typesFile, streams::warn);
    Inputs.Loaded input = inputs.load(streams);
    Placer placer = new Placer(input);
    List<Row> rows = input.waiting().stream().map(placer::place).toList();
    if (types == null) {
      return new Placed(rows, input.cluster().snapshot(), null);
    }
    Purchase purchase = Buyer.buyFor(input, types, streams::warn);
    return new Placed(
        rows.stream().map(placer::updated).toList(), input.cluster().snapshot(), purchase);
  }

  private Placed placeDurably(Store store, Inputs.Loaded input) {
    Placer placer = new Placer(input);
    List<Row> rows = new ArrayList<>();
    for (Iterator<Inputs.Waiting> waiting = input.waiting().iterator(); waiting.hasNext(); ) {
      List<Row> group = store.inOneCommit(() -> placeGroup(placer, waiting));
      rows.addAll(group);
      if (output.format == Output.Format.CSV) {
        printCsv(group);
      }
    }
    return new Placed(rows, input.cluster().snapshot(), null);
  }

  private static List<Row> placeGroup(Placer placer, Iterator<Inputs.Waiting> waiting) {
    List<Row> group = new ArrayList<>();
    Stopwatch open = Stopwatch.createStarted();
    do {
      group.add(placer.place(waiting.next()));
    } while (waiting.hasNext()
        && group.size() < LARGEST_GROUP
        && open.elapsed(TimeUnit.MILLISECONDS) < GROUP_MILLIS);
    return group;
  }

  /** A reader that goes away does not stop the placing halfway. */
  private void printCsv(List<Row> rows) {
    try {
      if (!headerPrinted) {
        headerPrinted = true;
        Csv.row(streams, "container", "machine", "devices", "reason");
      }
      for (Row row : unprinted == null ? rows : List.<Row>of()) {
        Csv.row(streams, row.cells(""));
      }
      streams.out().flush();
    } catch (IOException e) {
      unprinted = e;
    }
  }
}
