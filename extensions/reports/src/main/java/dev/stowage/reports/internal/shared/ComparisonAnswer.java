package dev.stowage.reports.internal.shared;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;

import com.google.common.math.Stats;
import dev.stowage.simulator.PackingResult;
import dev.stowage.simulator.Statistic;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The sentence that a comparison opens with: which policy, and by how much. */
final class ComparisonAnswer {
  /** A lead of fewer points than this is no reason to choose. */
  private static final double SLIGHT = 0.05;

  private ComparisonAnswer() {}

  static String of(List<PackingResult> results, String resource, int fill) {
    Function<PackingResult, Statistic> allocated = result -> result.allocated(resource, fill);
    List<PackingResult> ranked =
        results.stream().sorted(comparingDouble(each -> -allocated.apply(each).mean())).toList();
    Statistic best = allocated.apply(ranked.get(0));
    String claim =
        ranked.get(0).policy()
            + " allocates "
            + Words.rounded(best.mean(), 1)
            + "% of the "
            + Words.resource(resource);
    if (ranked.size() == 1) {
      return claim + ".";
    }
    Statistic next = allocated.apply(ranked.get(1));
    double lead = best.mean() - next.mean();
    if (lead >= SLIGHT) {
      return claim
          + ", "
          + Words.rounded(lead, 2)
          + " points more than "
          + ranked.get(1).policy()
          + (isClear(best, next) ? "." : ", which may be chance.")
          + needsFewer(ranked);
    }
    return byMachines(
            ranked.stream()
                .filter(each -> best.mean() - allocated.apply(each).mean() < SLIGHT)
                .toList())
        .orElse(claim + ", as does " + ranked.get(1).policy() + ".");
  }

  /** A sentence and a space, to go first where machines have prices; otherwise empty. */
  static String ofCost(List<PackingResult> results) {
    if (results.get(0).cost().isEmpty()) {
      return "";
    }
    Function<PackingResult, Statistic> cost = result -> result.cost().orElseThrow();
    List<PackingResult> ranked =
        results.stream().sorted(comparingDouble(each -> cost.apply(each).mean())).toList();
    PackingResult cheapest = ranked.get(0);
    double least = cost.apply(cheapest).mean();
    StringBuilder claim =
        new StringBuilder(
            cheapest.policy() + " costs " + Words.plain(Words.rounded(least, 4)) + " an hour");
    if (ranked.size() > 1) {
      Statistic next = cost.apply(ranked.get(1));
      BigDecimal saved = Words.rounded(next.mean() == 0 ? 0 : 100 * (1 - least / next.mean()), 1);
      claim
          .append(saved.signum() == 0 ? ", as does " : ", " + saved + "% less than ")
          .append(ranked.get(1).policy());
      claim.append(
          saved.signum() == 0 || isClear(next, cost.apply(cheapest))
              ? ""
              : ", which may be chance");
    }
    double refused = cheapest.refusedOfWorkload().mean();
    return claim
        + (refused == 0
            ? ". "
            : ", but it leaves "
                + Words.plain(Words.rounded(refused, 2))
                + "% of the containers unplaced. ");
  }

  /** The other half of the answer, where it points to another policy. */
  private static String needsFewer(List<PackingResult> ranked) {
    ToDoubleFunction<PackingResult> machines =
        result -> result.fewestMachines().map(Statistic::mean).orElse(Double.NaN);
    PackingResult leanest = Collections.min(ranked, comparingDouble(machines));
    double saved = 1 - machines.applyAsDouble(leanest) / machines.applyAsDouble(ranked.get(0));
    return saved >= 0.1
        ? " But " + leanest.policy() + " needs " + Math.round(100 * saved) + "% fewer machines."
        : "";
  }

  private static Optional<String> byMachines(List<PackingResult> level) {
    ToLongFunction<PackingResult> machines =
        result -> Math.round(result.fewestMachines().orElseThrow().mean());
    List<PackingResult> ranked =
        level.stream()
            .filter(each -> each.fewestMachines().isPresent())
            .sorted(comparingLong(machines))
            .toList();
    if (ranked.size() < 2) {
      return Optional.empty();
    }
    long fewest = machines.applyAsLong(ranked.get(0));
    return ranked.stream()
        .filter(each -> machines.applyAsLong(each) > fewest)
        .findFirst()
        .map(
            next ->
                "%s holds the workload on %s, against %s for %s."
                    .formatted(
                        ranked.get(0).policy(),
                        Words.count(fewest, "machine"),
                        machines.applyAsLong(next),
                        next.policy()));
  }

  /** A paired t test at 95%, since both policies met the same arrivals on each seed. */
  private static boolean isClear(Statistic best, Statistic next) {
    int seeds = best.values().size();
    if (seeds < 2) {
      return false;
    }
    Stats leads =
        Stats.of(
            IntStream.range(0, seeds)
                .mapToDouble(i -> best.values().get(i) - next.values().get(i)));
    double freedom = seeds - 1;
    // Within 3% of Student's critical value.
    double critical =
        1.96 + 2.37 / freedom + 2.8 / Math.pow(freedom, 2) + 5.6 / Math.pow(freedom, 4);
    return leads.mean() > critical * leads.sampleStandardDeviation() / Math.sqrt(seeds);
  }
}
