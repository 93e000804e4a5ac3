package dev.stowage.cli.compare;

import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.reports.internal.shared.ComparisonReport;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Prints a comparison in each format. */
final class ComparisonPrinter {
  private ComparisonPrinter() {}

  static void print(ComparisonReport report, Output.Format format, Streams streams)
      throws IOException {
    switch (format) {
      case JSON -> Json.write(streams, report);
      case CSV -> printCsv(report, streams);
      case TABLE -> {
        streams.print(report.answer());
        streams.print("");
        TextTable table = new TextTable();
        report.table().forEach(row -> table.add(row.toArray()));
        table.print(streams, "");
        streams.print("");
        streams.print(report.method());
      }
    }
  }

  private static void printCsv(ComparisonReport report, Streams streams) throws IOException {
    Csv.row(streams, "policy", "figure", "resource", "mean", "deviation");
    for (ComparisonReport.Entry entry : report.policies()) {
      Map<String, Map<String, ComparisonReport.Figure>> figures = new LinkedHashMap<>();
      figures.put("allocated", entry.allocated());
      figures.put("allocated_at_100", entry.allocatedAt100());
      figures.put("stranded", entry.stranded());
      figures.put("refused", Map.of("", entry.refused()));
      figures.put(
          "fewest_machines",
          entry.fewestMachines() == null ? Map.of() : Map.of("", entry.fewestMachines()));
      figures.put("decision_micros", Map.of("", entry.decisionMicros()));
      figures.put("cost", entry.cost() == null ? Map.of() : Map.of("", entry.cost()));
      figures.put("imbalance", Map.of("", entry.imbalance()));
      figures.put("refused_of_workload", Map.of("", entry.refusedOfWorkload()));
      for (var figure : figures.entrySet()) {
        for (var each : figure.getValue().entrySet()) {
          Csv.row(
              streams,
              entry.policy(),
              figure.getKey(),
              each.getKey(),
              each.getValue().mean(),
              each.getValue().deviation());
        }
      }
    }
  }
}
