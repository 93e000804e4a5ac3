package dev.stowage.cli;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Explanation;
import dev.stowage.core.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "place",
    description = "Places containers one by one, in file order; pods go by priority first.",
    footer = {
      "",
      "Example:",
      "  stowage place --machines examples/data/machines.csv --containers examples/data/containers.csv"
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
          .orElse(new Why("no-machine", false, "there are no machines"));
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

  record Result(List<Row> containers, Summary summary) {}

  private final Streams streams;

  @Mixin private Inputs inputs = new Inputs();

  @Mixin private Output output = new Output();

  PlaceCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    Inputs.Loaded input = inputs.load(streams);
    List<Row> rows = placeAll(input);
    switch (output.format) {
      case JSON ->
          Json.write(streams, new Result(rows, Summary.of(rows, input.cluster().snapshot())));
      case CSV -> {
        Csv.row(streams, "container", "machine", "devices", "reason");
        for (Row row : rows) {
          Csv.row(streams, row.cells(""));
        }
      }
      case TABLE -> {
        TextTable table = new TextTable().add("CONTAINER", "MACHINE", "DEVICES", "REASON");
        rows.forEach(row -> table.add(row.cells("-")));
        table.print(streams, "");
        Summary.of(rows, input.cluster().snapshot()).print(streams);
      }
    }
    return Main.DONE;
  }

  private static List<Row> placeAll(Inputs.Loaded input) {
    Cluster cluster = input.cluster();
    List<Row> rows = new ArrayList<>();
    // Explaining asks every machine, and a full cluster refuses the same shapes again and again.
    Map<Inputs.Waiting, Why> sinceLastChange = new HashMap<>();
    for (Inputs.Waiting each : input.waiting()) {
      Request request = each.request();
      if (cluster.place(request, each.policy()) instanceof Accepted accepted) {
        rows.add(
            new Row(
                request.name(),
                accepted.container().machineId(),
                accepted.container().devices(),
                null));
        Request bound = input.onceBound().apply(request);
        if (!bound.equals(request)) {
          cluster.adopt(bound, accepted.container().machineId()).orThrow();
        }
        sinceLastChange.clear();
        continue;
      }
      Inputs.Waiting shape = new Inputs.Waiting(request.named("(shape)"), each.policy());
      Why why =
          sinceLastChange.computeIfAbsent(
              shape, unused -> Why.of(cluster.explain(request, each.policy())));
      rows.add(new Row(request.name(), null, List.of(), why));
      if (why.code.equals("policy-veto")) {
        // A veto may depend on the name.
        sinceLastChange.remove(shape);
      }
    }
    return rows;
  }
}
