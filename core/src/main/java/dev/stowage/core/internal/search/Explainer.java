package dev.stowage.core.internal.search;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stowage.core.Explanation;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Request;
import dev.stowage.core.Verdict;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.Obstacle;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.PlacementPolicy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** A scan that keeps every reason and every part of every score. */
public final class Explainer {
  private Explainer() {}

  /** Asks some machines, given in id order. */
  public static Explanation explain(
      PlacementPolicy policy,
      Scan scan,
      Topology topology,
      Admission admission,
      List<MachineState> machines) {
    Request request = admission.request();
    List<Verdict> verdicts = new ArrayList<>(machines.size());
    int[] feasible = new int[machines.size()];
    int count = 0;
    for (MachineState machine : machines) {
      List<Reason> reasons = admission.reasonsAgainst(machine);
      if (reasons.isEmpty()) {
        reasons =
            policy.veto(request, machine.roomFor(request)).map(Obstacle::veto).stream().toList();
      }
      if (reasons.isEmpty()) {
        feasible[count++] = machine.slot();
      }
      verdicts.add(unscored(machine.id(), reasons));
    }
    if (count == 0) {
      return new Report(Optional.empty(), List.copyOf(verdicts));
    }

    Map<String, long[]> parts = new LinkedHashMap<>();
    Sheet sheet =
        new Sheet(
            request,
            topology.seenBy(request).view(),
            topology.fleet().all(),
            feasible,
            count,
            new long[count],
            parts);
    scan.score(sheet);
    for (int i = 0, scored = 0; i < verdicts.size(); i++) {
      if (verdicts.get(i).feasible()) {
        int index = scored++;
        verdicts.set(
            i,
            new MachineVerdict(
                verdicts.get(i).machineId(),
                List.of(),
                OptionalLong.of(sheet.total(index)),
                Collections.unmodifiableMap(Maps.transformValues(parts, scores -> scores[index]))));
      }
    }
    return new Report(Optional.of(sheet.best().id()), List.copyOf(verdicts));
  }

  /** A verdict for which no policy gave a score. */
  public static Verdict unscored(String machineId, List<Reason> reasons) {
    return new MachineVerdict(machineId, reasons, OptionalLong.empty(), Map.of());
  }

  private record MachineVerdict(
      String machineId, List<Reason> reasons, OptionalLong score, Map<String, Long> parts)
      implements Verdict {}

  private record Report(Optional<String> chosen, List<Verdict> verdicts) implements Explanation {
    @Override
    public Map<String, Integer> machinesByReason() {
      Map<String, Integer> counts = new HashMap<>();
      for (Verdict verdict : verdicts) {
        Set<String> codes = new HashSet<>();
        for (Reason reason : verdict.reasons()) {
          if (codes.add(reason.code())) {
            counts.merge(reason.code(), 1, Integer::sum);
          }
        }
      }
      return ImmutableMap.copyOf(
          counts.entrySet().stream()
              .sorted(
                  Map.Entry.<String, Integer>comparingByValue()
                      .reversed()
                      .thenComparing(Map.Entry.comparingByKey()))
              .toList());
    }

    @Override
    public boolean canEverFit() {
      return verdicts.stream().anyMatch(Verdict::canEverFit);
    }

    @Override
    public Optional<Verdict> nearestMiss() {
      return verdicts.stream()
          .filter(verdict -> !verdict.feasible())
          .map(Miss::of)
          .min(Miss.NEAREST_FIRST)
          .map(Miss::verdict);
    }
  }

  /** How far a machine is from taking a request. A label is easier to change than hardware. */
  private record Miss(
      Verdict verdict, boolean lasting, boolean tooSmall, int others, double shortage) {
    static final Comparator<Miss> NEAREST_FIRST =
        Comparator.comparing(Miss::lasting)
            .thenComparing(Miss::tooSmall)
            .thenComparingInt(Miss::others)
            .thenComparingDouble(Miss::shortage)
            .thenComparing(Miss::isUnselected);

    /** Of two that are as near, one that the request selects says more. */
    boolean isUnselected() {
      return verdict.reasons().stream()
          .anyMatch(each -> each.code().equals(ReasonCodes.SELECTOR_MISMATCH));
    }

    static Miss of(Verdict verdict) {
      boolean tooSmall = false;
      int others = 0;
      double shortage = 0;
      for (Reason reason : verdict.reasons()) {
        tooSmall |= reason.lasting() && reason.requested().isPresent();
        others += reason.requested().isEmpty() ? 1 : 0;
        shortage += shareMissing(reason);
      }
      return new Miss(verdict, !verdict.canEverFit(), tooSmall, others, shortage);
    }

    private static double shareMissing(Reason reason) {
      return 1 - (double) reason.free().orElse(1) / reason.requested().orElse(1);
    }
  }
}
