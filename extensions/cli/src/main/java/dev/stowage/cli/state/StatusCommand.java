package dev.stowage.cli.state;

import dev.stowage.cli.input.StateOption;
import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.Summary;
import dev.stowage.cli.output.TextTable;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Snapshot;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = "Lists the containers of a store, also while another process writes to it.",
    footer = {"", "Example:", "  stowage status --state cluster.db"})
public final class StatusCommand implements Callable<Integer> {
  record Row(String container, String machine, ContainerState state, List<Integer> devices) {
    static Row of(Container container) {
      return new Row(
          container.name(), container.machineId(), container.state(), container.devices());
    }
  }

  private final Streams streams;
  @Mixin private StateOption state = new StateOption();
  @Mixin private Output output = new Output();

  public StatusCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    Snapshot snapshot = Store.read(state.database);
    print(snapshot.containers(), output.format, streams);
    if (output.format == Output.Format.TABLE) {
      Summary summary = Summary.of(List.of(), snapshot);
      streams.print("");
      summary.printUse(
          Words.count(
              snapshot.containers().stream().filter(each -> each.state().takesRoom()).count(),
              "live container"),
          streams);
    }
    return ExitStatus.DONE;
  }

  static void print(List<Container> containers, Output.Format format, Streams streams)
      throws IOException {
    List<Row> rows = containers.stream().map(Row::of).toList();
    switch (format) {
      case JSON -> Json.write(streams, Map.of("containers", rows));
      case CSV -> {
        Csv.row(streams, "container", "machine", "state");
        for (Row row : rows) {
          Csv.row(streams, row.container, row.machine, row.state);
        }
      }
      case TABLE -> {
        TextTable table = new TextTable().add("CONTAINER", "MACHINE", "STATE", "DEVICES");
        rows.forEach(
            row -> table.add(row.container, row.machine, row.state, Words.devices(row.devices)));
        table.print(streams, "");
      }
    }
  }
}
