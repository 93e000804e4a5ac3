package dev.stowage.cli;

import static java.util.stream.Collectors.joining;

import dev.stowage.scheduler.QueueFigures;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.simulator.SimulationResult;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One policy's run, as it is printed. Times are in seconds, and shares in percent. */
record SimulationReport(
    String policy,
    BigDecimal endTime,
    int submitted,
    int finished,
    long evictions,
    Map<String, BigDecimal> allocated,
    Map<String, BigDecimal> allocatedWhileWaiting,
    List<Queue> queues,
    List<Unrun> rejected,
    List<Unrun> leftWaiting,
    @Nullable BigDecimal cost,
    Map<String, Integer> machinesOrdered,
    List<ScenarioReport> workloads,
    Map<String, Integer> waitingByReason) {
  private static final int EXAMPLES = 5;

  record Unrun(String container, String code, String message) {}

  record Queue(
      String queue,
      long starts,
      long evictions,
      int leftWaiting,
      BigDecimal waitP50,
      BigDecimal waitP95,
      BigDecimal waitMax,
      BigDecimal cpuSeconds,
      BigDecimal memoryMbSeconds,
      BigDecimal gpuSeconds) {
    static Queue of(QueueFigures figures) {
      return new Queue(
          figures.path(),
          figures.starts(),
          figures.evictions(),
          figures.waiting(),
          Words.seconds(figures.waitTime(50)),
          Words.seconds(figures.waitTime(95)),
          Words.seconds(figures.waitTime(100)),
          rounded(figures.resourceSeconds(Resources.CPU) / 1000),
          rounded(figures.resourceSeconds(Resources.MEMORY) / Resources.MB),
          rounded(figures.resourceSeconds(Resources.GPU) / 1000));
    }

    Object[] cells(Object... first) {
      Stream<Object> cells =
          Stream.of(
              queue,
              starts,
              evictions,
              leftWaiting,
              waitP50,
              waitP95,
              waitMax,
              cpuSeconds,
              memoryMbSeconds,
              gpuSeconds);
      return Stream.concat(Stream.of(first), cells).toArray();
    }
  }

  static SimulationReport of(String policy, int submitted, SimulationResult result) {
    List<QueueFigures> queues = result.figures().queues();
    return new SimulationReport(
        policy,
        Words.seconds(result.endTime()),
        submitted,
        result.finished(),
        queues.get(0).evictions(),
        shares(result::allocated),
        shares(result::allocatedWhileWaiting),
        queues.stream().map(Queue::of).toList(),
        result.rejected().entrySet().stream()
            .map(
                each -> new Unrun(each.getKey(), each.getValue().code(), each.getValue().message()))
            .toList(),
        result.leftWaiting().entrySet().stream()
            .map(
                each ->
                    new Unrun(
                        each.getKey(),
                        each.getValue().code(),
                        each.getKey() + ": " + each.getValue().message()))
            .toList(),
        result.cost().isPresent()
            ? Words.plain(Words.rounded(result.cost().getAsDouble(), 4))
            : null,
        result.ordered(),
        result.workloads().stream().map(ScenarioReport::of).toList(),
        result.figures().waitingByReason());
  }

  private static Map<String, BigDecimal> shares(Function<String, OptionalDouble> shareOf) {
    Map<String, BigDecimal> shares = new LinkedHashMap<>();
    Dimensions.NAMES.forEach(
        resource ->
            shareOf.apply(resource).ifPresent(share -> shares.put(resource, rounded(share))));
    return shares;
  }

  private static BigDecimal rounded(double number) {
    return Words.plain(Words.rounded(number, 1));
  }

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
          for (Queue queue : report.queues) {
            Csv.row(streams, queue.cells(report.policy));
          }
        }
      }
      case TABLE -> {
        for (int i = 0; i < reports.size(); i++) {
          if (i > 0) {
            streams.print("");
          }
          reports.get(i).printTable(streams);
        }
      }
    }
  }

  private void printTable(Streams streams) throws IOException {
    String outcome =
        submitted == 0 && !workloads.isEmpty()
            ? "the scenario ran for"
            : finished + " of " + Words.count(submitted, "container") + " finished by";
    streams.print(
        "%s: %s %s s, with %s."
            .formatted(policy, outcome, endTime, Words.count(evictions, "eviction")));
    if (cost != null) {
      String ordered =
          machinesOrdered.entrySet().stream()
              .map(each -> each.getValue() + " " + each.getKey())
              .collect(joining(", "));
      streams.print(
          "Machines cost %s. Ordered: %s."
              .formatted(cost.toPlainString(), ordered.isEmpty() ? "none" : ordered));
    }
    printShares(streams, "Allocated", allocated);
    printShares(streams, "Allocated while work waited", allocatedWhileWaiting);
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
    queues.forEach(queue -> table.add(queue.cells()));
    table.print(streams, "");
    ScenarioReport.print(workloads, streams);
    if (!workloads.isEmpty() && !waitingByReason.isEmpty()) {
      streams.print(
          waitingByReason.entrySet().stream()
              .map(each -> each.getValue() + " " + each.getKey())
              .collect(joining(", ", "Waiting at the end: ", ".")));
    }
    printUnrun(streams, "Rejected", rejected);
    printUnrun(streams, "Left waiting", leftWaiting);
  }

  private static void printShares(Streams streams, String title, Map<String, BigDecimal> shares)
      throws IOException {
    if (!shares.isEmpty()) {
      streams.print(
          shares.entrySet().stream()
              .map(each -> each.getKey() + " " + each.getValue() + "%")
              .collect(joining(", ", title + ": ", ".")));
    }
  }

  private static void printUnrun(Streams streams, String title, List<Unrun> work)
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
    for (Unrun each : work.subList(0, Math.min(EXAMPLES, work.size()))) {
      streams.print("  " + each.message + " (" + each.code + ")");
    }
  }
}
