package dev.stowage.reports.internal.shared;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.simulator.Comparison;
import dev.stowage.simulator.PackingResult;
import dev.stowage.simulator.Statistic;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A comparison as it is printed. Shares are percentages of the cluster. */
public record ComparisonReport(
    String answer, String resource, int fill, int seeds, List<Entry> policies) {
  public record Figure(BigDecimal mean, BigDecimal deviation) {
    static Figure of(Statistic statistic, double unit, int decimals) {
      return new Figure(
          Words.rounded(statistic.mean() / unit, decimals),
          Words.rounded(statistic.deviation() / unit, decimals));
    }

    /** For a figure of no known size. */
    static Figure plain(Statistic statistic) {
      Figure fixed = of(statistic, 1, 4);
      return new Figure(Words.plain(fixed.mean), Words.plain(fixed.deviation));
    }

    static Figure percent(Statistic statistic) {
      return of(statistic, 1, 2);
    }

    @Override
    public String toString() {
      return deviation.signum() == 0 ? mean.toString() : mean + " ± " + deviation;
    }
  }

  /**
   * One policy's figures.
   *
   * @param curves for each resource, what was allocated at each whole percentage arrived
   */
  public record Entry(
      String policy,
      Map<String, Figure> allocated,
      Map<String, Figure> allocatedAt100,
      Map<String, Figure> stranded,
      Figure refused,
      @Nullable Figure fewestMachines,
      Figure decisionMicros,
      Map<String, List<Figure>> curves,
      @Nullable Figure cost,
      Figure imbalance,
      Figure refusedOfWorkload,
      Map<String, Figure> ownFigures) {}

  public static ComparisonReport of(Comparison comparison, List<PackingResult> results) {
    List<Machine> machines = comparison.machines();
    String resource = comparison.resource();
    int fill = comparison.fill();
    int seeds = results.get(0).refused().values().size();
    List<String> resources =
        Dimensions.NAMES.stream()
            .filter(each -> machines.stream().anyMatch(machine -> machine.capacity().get(each) > 0))
            .toList();
    List<Entry> entries = results.stream().map(result -> entry(result, resources, fill)).toList();
    return new ComparisonReport(
        ComparisonAnswer.ofCost(results) + ComparisonAnswer.of(results, resource, fill),
        resource,
        fill,
        seeds,
        entries);
  }

  private static Entry entry(PackingResult result, List<String> resources, int fill) {
    return new Entry(
        result.policy(),
        Maps.toMap(resources, each -> Figure.percent(result.allocated(each, fill))),
        Maps.toMap(
            fill < 100 ? List.<String>of() : resources,
            each -> Figure.percent(result.allocated(each, 100))),
        Maps.toMap(resources, each -> Figure.percent(result.stranded(each))),
        Figure.percent(result.refused()),
        result.fewestMachines().map(machines -> Figure.of(machines, 1, 1)).orElse(null),
        Figure.of(result.decisionNanos(), 1000, 1),
        Maps.toMap(
            resources,
            each ->
                IntStream.rangeClosed(0, fill)
                    .mapToObj(arrived -> Figure.percent(result.allocated(each, arrived)))
                    .toList()),
        result.cost().map(cost -> Figure.of(cost, 1, cost.mean() < 1 ? 4 : 2)).orElse(null),
        Figure.of(result.imbalance(), 1, 1),
        Figure.percent(result.refusedOfWorkload()),
        ImmutableMap.copyOf(Maps.transformValues(result.ownFigures(), Figure::plain)));
  }

  /** The header, then a row for each policy. */
  public List<List<String>> table() {
    List<String> resources = List.copyOf(policies.get(0).allocated.keySet());
    List<String> header = new ArrayList<>(List.of("Policy"));
    resources.forEach(each -> header.add(Words.resource(each) + " %"));
    header.addAll(
        List.of(
            "Stranded " + Words.resource(resource) + " %",
            "Refused %",
            "Fewest machines",
            "µs each",
            "Imbalance"));
    if (policies.get(0).cost != null) {
      header.add("Cost/h");
    }
    header.addAll(policies.get(0).ownFigures.keySet());
    List<List<String>> rows = new ArrayList<>(List.of(header));
    for (Entry entry : policies) {
      rows.add(
          Stream.of(
                  Stream.of(entry.policy),
                  entry.allocated.values().stream(),
                  Stream.of(
                      entry.stranded.get(resource),
                      entry.refused,
                      entry.fewestMachines,
                      entry.decisionMicros,
                      entry.imbalance),
                  Stream.ofNullable(entry.cost),
                  entry.ownFigures.values().stream())
              .<Object>flatMap(cells -> cells)
              .map(cell -> Objects.toString(cell, "-"))
              .toList());
    }
    return rows;
  }

  public String method() {
    return "Allocated when demand is "
        + fill
        + "% of the "
        + Words.resource(resource)
        + "; mean ± deviation over "
        + Words.count(seeds, "seed")
        + ". Imbalance is the deviation of the machines' loads, in points, "
        + (policies.get(0).cost == null ? "" : "and cost is that of the machines in use, ")
        + "when the file has arrived once, or as much of it as the fill allows.";
  }
}
