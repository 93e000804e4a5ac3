package dev.stowage.reports;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Machine;
import dev.stowage.reports.internal.ComparisonCharts;
import dev.stowage.reports.internal.Page;
import dev.stowage.reports.internal.shared.ComparisonReport;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** The page of {@code stowage compare --report}. Immutable. */
public final class ComparisonPage {
  private final List<PackingResult> results;
  private final List<Machine> machines;
  private final ComparisonReport report;

  private ComparisonPage(
      List<PackingResult> results, List<Machine> machines, ComparisonReport report) {
    this.results = results;
    this.machines = machines;
    this.report = report;
  }

  /**
   * The page for what a comparison's {@link Comparison#run} gave.
   *
   * @throws IllegalArgumentException if there is no result
   */
  public static ComparisonPage of(Comparison comparison, List<PackingResult> results) {
    checkArgument(!results.isEmpty(), "a page needs at least one result");
    return new ComparisonPage(
        List.copyOf(results), comparison.machines(), ComparisonReport.of(comparison, results));
  }

  /**
   * Writes the page, and leaves the writer open.
   *
   * @param inputs the names of the files or other sources, which the page lists
   */
  public void write(Writer out, List<String> inputs) throws IOException {
    Page.write(out, report.answer(), ComparisonCharts.of(report, results, machines, inputs));
  }
}
