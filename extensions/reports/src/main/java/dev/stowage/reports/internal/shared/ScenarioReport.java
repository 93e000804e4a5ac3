package dev.stowage.reports.internal.shared;

import dev.stowage.simulator.WorkloadResult;
import dev.stowage.workloads.WorkloadStatus;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of a scenario's workloads, as it is printed. The target is met for a percentage of the time.
 */
public record ScenarioReport(
    String name,
    @Nullable BigDecimal targetMet,
    BigDecimal cpuHours,
    @Nullable BigDecimal cost,
    Map<String, BigDecimal> costs,
    int wanted,
    int ready,
    long succeeded,
    long failed,
    long cancelled,
    @Nullable String lastProblem) {

  public static ScenarioReport of(WorkloadResult result) {
    WorkloadStatus status = result.status();
    Map<String, BigDecimal> costs = new LinkedHashMap<>();
    result.costs().forEach((cost, amount) -> costs.put(Words.constant(cost), rounded(amount)));
    return new ScenarioReport(
        status.workload().name(),
        result.targetMet().isPresent() ? rounded(result.targetMet().getAsDouble()) : null,
        rounded(result.cpuHours()),
        costs.isEmpty()
            ? null
            : rounded(result.costs().values().stream().mapToDouble(each -> each).sum()),
        costs,
        status.wanted(),
        status.ready(),
        status.succeeded(),
        status.failed(),
        status.cancelled(),
        status.lastProblem().orElse(null));
  }

  private static BigDecimal rounded(double number) {
    return Words.plain(Words.rounded(number, 2));
  }

  public Stream<String> cells() {
    boolean job = targetMet == null;
    return Stream.of(
            name,
            targetMet,
            cpuHours,
            cost,
            job ? null : ready + "/" + wanted,
            job ? succeeded : null,
            job ? failed + cancelled : null)
        .map(cell -> cell == null ? "-" : cell.toString());
  }

  /** A page's table, with its header. */
  public static List<List<String>> rows(List<SimulationReport> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Policy",
            "Workload",
            "On target %",
            "CPU hours",
            "Cost",
            "Ready",
            "Succeeded",
            "Failed"));
    for (SimulationReport run : runs) {
      run.workloads()
          .forEach(
              workload ->
                  rows.add(Stream.concat(Stream.of(run.policy()), workload.cells()).toList()));
    }
    return rows;
  }
}
