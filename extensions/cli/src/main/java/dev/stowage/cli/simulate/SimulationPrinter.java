package dev.stowage.cli.simulate;

import static java.util.stream.Collectors.joining;

import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.reports.internal.shared.LendingReport;
import dev.stowage.reports.internal.shared.ScenarioReport;
import dev.stowage.reports.internal.shared.SimulationReport;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Prints simulated runs in each format. */
final class SimulationPrinter {
  private static final int EXAMPLES = 5;

  private SimulationPrinter() {}

  static void print(List<SimulationReport> reports, Output.Format format, Streams streams)
      throws IOException {
    switch (format) {
      case JSON -> Json.write(streams, Map.of("runs", reports));
      case CSV -> {
        Csv.row(
            streams,
            "policy",
            "queue",
            "starts",
            "evictions",
            "left_waiting",
            "wait_p50_s",
            "wait_p95_s",
            "wait_max_s",
            "cpu_seconds",
            "memory_mb_seconds",
            "gpu_seconds");
        for (SimulationReport report : reports) {
          for (SimulationReport.Queue queue : report.queues()) {
            Csv.row(streams, cells(queue, report.policy()));
          }
        }
      }
      case TABLE -> {
        for (int i = 0; i < reports.size(); i++) {
          if (i > 0) {
            streams.print("");
          }
          printTable(reports.get(i), streams);
        }
      }
    }
  }

  private static void printTable(SimulationReport run, Streams streams) throws IOException {
    String outcome =
        run.submitted() == 0 && !run.workloads().isEmpty()
            ? "the scenario ran for"
            : run.finished() + " of " + Words.count(run.submitted(), "container") + " finished by";
    streams.print(
        "%s: %s %s s, with %s."
            .formatted(
                run.policy(), outcome, run.endTime(), Words.count(run.evictions(), "eviction")));
    BigDecimal cost = run.cost();
    if (cost != null) {
      String ordered =
          run.machinesOrdered().entrySet().stream()
              .map(each -> each.getValue() + " " + each.getKey())
              .collect(joining(", "));
      streams.print(
          "Machines cost %s in all. Ordered: %s."
              .formatted(cost.toPlainString(), ordered.isEmpty() ? "none" : ordered));
    }
    printShares(streams, "Allocated", run.allocated());
    printShares(streams, "Allocated while work waited", run.allocatedWhileWaiting());
    if (run.meanWait() != null) {
      streams.print(
          "Mean wait: "
              + run.meanWait().toPlainString()
              + " s. Mean bounded slowdown: "
              + run.meanBoundedSlowdown()
              + ".");
    }
    if (run.promised() > 0) {
      streams.print("Deadlines: " + run.promised() + " promised, " + run.promisesKept() + " kept.");
    }
    if (run.timedOut() > 0) {
      streams.print("Stopped at a time limit: " + Words.count(run.timedOut(), "container") + ".");
    }
    if (run.imbalance() != null) {
      streams.print("Imbalance: the machines' loads deviate by " + run.imbalance() + " points.");
    }
    streams.print("");
    TextTable table =
        new TextTable()
            .add(
                "QUEUE",
                "STARTS",
                "EVICTED",
                "LEFT",
                "WAIT P50",
                "P95",
                "MAX",
                "CPU-S",
                "MB-S",
                "GPU-S");
    run.queues().forEach(queue -> table.add(cells(queue)));
    table.print(streams, "");
    printCells(run.cells(), streams);
    LendingReport lending = run.lending();
    if (lending != null) {
      LendingPrinter.print(lending, streams);
    }
    printWorkloads(run.workloads(), streams);
    if (!run.workloads().isEmpty() && !run.waitingByReason().isEmpty()) {
      streams.print(
          run.waitingByReason().entrySet().stream()
              .map(each -> each.getValue() + " " + each.getKey())
              .collect(joining(", ", "Waiting at the end: ", ".")));
    }
    printUnrun(streams, "Windows refused", run.rejectedWindows());
    printUnrun(streams, "Rejected", run.rejected());
    printUnrun(streams, "Left waiting", run.leftWaiting());
  }

  private static void printCells(List<SimulationReport.Cell> cells, Streams streams)
      throws IOException {
    if (cells.isEmpty()) {
      return;
    }
    streams.print("");
    TextTable table =
        new TextTable()
            .add("CELL", "MACHINES", "STARTS", "EVICTED", "MOVED IN", "CPU %", "MEMORY %", "GPU %");
    for (SimulationReport.Cell cell : cells) {
      Stream<Object> shares =
          Stream.of(Resources.CPU, Resources.MEMORY, Resources.GPU)
              .map(name -> Objects.toString(cell.allocated().get(name), "-"));
      table.add(
          Stream.concat(
                  Stream.of(
                      cell.cell(),
                      cell.machines(),
                      cell.starts(),
                      cell.evictions(),
                      cell.movedIn()),
                  shares)
              .toArray());
    }
    table.print(streams, "");
  }

  static void printShares(Streams streams, String title, Map<String, BigDecimal> shares)
      throws IOException {
    if (!shares.isEmpty()) {
      streams.print(
          shares.entrySet().stream()
              .map(each -> each.getKey() + " " + each.getValue() + "%")
              .collect(joining(", ", title + ": ", ".")));
    }
  }

  private static void printUnrun(Streams streams, String title, List<SimulationReport.Unrun> work)
      throws IOException {
    if (work.isEmpty()) {
      return;
    }
    streams.print("");
    streams.print(
        title
            + ": "
            + work.size()
            + (work.size() > EXAMPLES ? "; --output json lists them all" : ""));
    for (SimulationReport.Unrun each : work.subList(0, Math.min(EXAMPLES, work.size()))) {
      streams.print("  " + each.message() + " (" + each.code() + ")");
    }
  }

  private static Object[] cells(SimulationReport.Queue queue, Object... first) {
    Stream<Object> cells =
        Stream.of(
            queue.queue(),
            queue.starts(),
            queue.evictions(),
            queue.leftWaiting(),
            queue.waitP50(),
            queue.waitP95(),
            queue.waitMax(),
            queue.cpuSeconds(),
            queue.memoryMbSeconds(),
            queue.gpuSeconds());
    return Stream.concat(Stream.of(first), cells).toArray();
  }

  private static void printWorkloads(List<ScenarioReport> workloads, Streams streams)
      throws IOException {
    if (workloads.isEmpty()) {
      return;
    }
    streams.print("");
    TextTable table =
        new TextTable()
            .add("WORKLOAD", "ON TARGET %", "CPU-H", "COST", "READY", "SUCCEEDED", "FAILED");
    workloads.forEach(workload -> table.add(workload.cells().toArray()));
    table.print(streams, "");
    for (ScenarioReport workload : workloads) {
      if (workload.lastProblem() != null) {
        streams.print("Last problem of " + workload.lastProblem());
      }
    }
  }
}
