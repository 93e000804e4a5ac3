package dev.stowage.workloads.internal;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.stowage.core.Cluster;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.Reason;
import dev.stowage.core.Refusal;
import dev.stowage.planner.Buyable;
import dev.stowage.workloads.Purchase;
import dev.stowage.workloads.internal.autoscale.Need;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Containers that no machine type would take, for one reason.
 *
 * @param type the nearest to taking them
 */
record UnsuitedWork(int containers, String example, String type, String code, String message)
    implements Purchase.Unsuited {
  private record Miss(String type, List<Reason> reasons) {
    /** A label is easier to mend than a size. */
    static final Comparator<Miss> NEAREST_FIRST =
        comparing(
                (Miss miss) -> miss.reasons.stream().anyMatch(each -> each.requested().isPresent()))
            .thenComparingInt(miss -> miss.reasons.size());

    UnsuitedWork of(String container, boolean anyLeft) {
      if (reasons.isEmpty() && anyLeft) {
        return new UnsuitedWork(
            1,
            container,
            type,
            "not-with-the-rest",
            "one would take it alone, but none was found that does so with the rest of the work");
      }
      return reasons.isEmpty()
          ? new UnsuitedWork(1, container, type, "max-reached", "no more may be bought")
          : new UnsuitedWork(
              1,
              container,
              type,
              reasons.get(0).code(),
              reasons.stream().map(Reason::message).collect(joining("; ")));
    }
  }

  /** Tries each container on an empty machine of each type, the cheapest first. */
  static List<UnsuitedWork> among(
      List<Need> refused,
      List<Buyable> cheapestFirst,
      Collection<Buyable> bought,
      Cluster cluster) {
    if (cheapestFirst.isEmpty() || refused.isEmpty()) {
      return List.of();
    }
    Map<String, Boolean> anyLeft =
        cheapestFirst.stream()
            .collect(
                toMap(
                    Buyable::name,
                    buyable -> Collections.frequency(bought, buyable) < buyable.max()));
    return cluster.whatIf(
        whatIf -> {
          cheapestFirst.forEach(buyable -> whatIf.commit(buyable.adding(probe(buyable)).build()));
          Map<List<String>, UnsuitedWork> found = new LinkedHashMap<>();
          for (Need waiting : refused) {
            Miss nearest =
                cheapestFirst.stream()
                    .map(
                        buyable ->
                            new Miss(buyable.name(), reasonsAgainst(waiting, buyable, cluster)))
                    .min(Miss.NEAREST_FIRST)
                    .orElseThrow();
            UnsuitedWork one =
                nearest.of(waiting.name(), anyLeft.getOrDefault(nearest.type, false));
            found.merge(List.of(one.type, one.message), one, (first, next) -> first.andOneMore());
          }
          return List.copyOf(found.values());
        });
  }

  private static List<Reason> reasonsAgainst(Need waiting, Buyable buyable, Cluster cluster) {
    Plan plan =
        Plan.builder()
            .place(waiting.request(), Placement.on(probe(buyable)).withPolicy(waiting.policy()))
            .build();
    return cluster.trial(plan).outcome() instanceof Refusal refusal ? refusal.reasons() : List.of();
  }

  private static String probe(Buyable buyable) {
    return "(new " + buyable.name() + ")";
  }

  private UnsuitedWork andOneMore() {
    return new UnsuitedWork(containers + 1, example, type, code, message);
  }
}
