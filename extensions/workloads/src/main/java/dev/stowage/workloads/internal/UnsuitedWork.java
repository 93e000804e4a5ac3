package dev.stowage.workloads.internal;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.stowage.core.Cluster;
import dev.stowage.core.Plan;
import dev.stowage.core.Reason;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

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

    UnsuitedWork of(String container, boolean tooLarge) {
      if (reasons.isEmpty() && tooLarge) {
        return new UnsuitedWork(
            1, container, type, "overflow", "it asks for so much that sums could overflow");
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
      List<Work> refused, List<MachineType> types, Cluster cluster, Set<String> tooLarge) {
    if (types.isEmpty()) {
      return List.of();
    }
    List<MachineType> offers = types.stream().sorted(comparing(MachineType::pricePerHour)).toList();
    return cluster.whatIf(
        whatIf -> {
          offers.forEach(type -> whatIf.addMachine(type.machine(probe(type))));
          Map<List<String>, UnsuitedWork> found = new LinkedHashMap<>();
          for (Work waiting : refused) {
            UnsuitedWork one =
                offers.stream()
                    .map(type -> new Miss(type.name(), reasonsAgainst(waiting, type, cluster)))
                    .min(Miss.NEAREST_FIRST)
                    .orElseThrow()
                    .of(waiting.name(), tooLarge.contains(waiting.name()));
            found.merge(List.of(one.type, one.message), one, (first, next) -> first.andOneMore());
          }
          return List.copyOf(found.values());
        });
  }

  private static List<Reason> reasonsAgainst(Work waiting, MachineType type, Cluster cluster) {
    Request request = waiting.request();
    // Only the first gives the machine's own reasons, and only the second asks for a veto.
    Plan plan =
        Plan.builder()
            .placeOn(request, probe(type))
            .stop(request.name())
            .placeAmong(request, policyOf(waiting), List.of(probe(type)))
            .build();
    return cluster.trial(plan).outcome() instanceof Refusal refusal ? refusal.reasons() : List.of();
  }

  private static String probe(MachineType type) {
    return "(new " + type.name() + ")";
  }

  private UnsuitedWork andOneMore() {
    return new UnsuitedWork(containers + 1, example, type, code, message);
  }

  static String policyOf(Work work) {
    return work.policy().orElse("binpack");
  }
}
