package dev.stowage.reports.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.reports.internal.shared.ComparisonReport;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.simulator.PackingResult;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The charts of a comparison. */
public final class ComparisonCharts {
  private ComparisonCharts() {}

  public static Page.Content of(
      ComparisonReport report,
      List<PackingResult> results,
      List<Machine> machines,
      List<String> inputs) {
    String resource = report.resource();
    List<Page.Chart> others =
        report.policies().get(0).curves().keySet().stream()
            .filter(each -> !each.equals(resource))
            .map(each -> curves(report, each, Words.resource(each), 0))
            .toList();
    return new Page.Content(
        "Policy comparison",
        report.method()
            + " Stranded is what is left free where the workload cannot use it. Fewest machines is how few hold the file once. Read it beside the allocation: past capacity, a policy can gain by having no room for large requests.",
        inputs,
        report.table(),
        List.of(
            new Page.Section(
                Words.resource(resource) + " allocated as demand grows",
                "Containers arrive in a random order and never leave. A curve bends where its policy starts to refuse them.",
                List.of(
                    curves(report, resource, "Where the policies part", parting(report)),
                    curves(report, resource, "The whole run", 0))),
            new Page.Section(
                "Machines at the end",
                "One square for each machine that has any, as listed, on the first seed. A stronger colour is more idle "
                    + Words.resource(resource)
                    + ".",
                results.stream().map(result -> heat(result, machines, resource)).toList()),
            new Page.Section("The other resources", "", others)));
  }

  /** Some way before even the best policy falls clearly behind the demand. */
  private static int parting(ComparisonReport report) {
    int first =
        IntStream.rangeClosed(0, report.fill())
            .filter(
                arrived ->
                    report.policies().stream()
                        .allMatch(
                            entry ->
                                requireNonNull(entry.curves().get(report.resource()))
                                        .get(arrived)
                                        .mean()
                                        .doubleValue()
                                    < arrived - 3))
            .findFirst()
            .orElse(0);
    return Math.max(0, (first - 15) / 10 * 10);
  }

  private static Page.Chart curves(
      ComparisonReport report, String resource, String title, int from) {
    List<Integer> arrived = IntStream.rangeClosed(from, report.fill()).boxed().toList();
    List<Page.Series> series = new ArrayList<>();
    for (ComparisonReport.Entry entry : report.policies()) {
      List<BigDecimal> means =
          requireNonNull(entry.curves().get(resource)).stream()
              .skip(from)
              .map(ComparisonReport.Figure::mean)
              .toList();
      series.add(new Page.Series(entry.policy(), series.size(), arrived, means));
    }
    return new Page.Chart(
        "lines",
        title,
        Words.resource(report.resource()) + " demand, % of the cluster",
        "% allocated",
        List.of(),
        series);
  }

  private static Page.Chart heat(PackingResult result, List<Machine> machines, String resource) {
    return Page.heat(
        result.policy(),
        "% idle",
        1,
        machines,
        resource,
        machine -> (double) requireNonNull(result.freeAtEnd().get(machine.id())).get(resource));
  }
}
