package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** kube-scheduler's score for preferred topology spreads. */
final class SpreadScores {
  /** kube-scheduler takes each node to be its own domain of this key, whatever the values are. */
  private static final String HOSTNAME = "kubernetes.io/hostname";

  static final ScorePart PART =
      ScorePart.ofAll("PodTopologySpread", 2, SpreadScores::scores)
          .when((request, cluster) -> !preferredBy(request).isEmpty());

  private SpreadScores() {}

  private static List<Spread> preferredBy(RequestView request) {
    List<Spread> spreads = request.spreads();
    return spreads.isEmpty() ? spreads : spreads.stream().filter(each -> !each.required()).toList();
  }

  private static long[] scores(ScoreSheet sheet) {
    List<Spread> spreads = preferredBy(sheet.request());
    Predicate<MachineView> hasKeys = machine -> true;
    for (Spread spread : spreads) {
      if (!spread.keyOptional()) {
        DomainCounts domains = domainsOf(spread, sheet);
        hasKeys = hasKeys.and(machine -> domains.domainOf(machine) >= 0);
      }
    }
    List<MachineView> machines = sheet.machines();
    Predicate<MachineView> scorable = hasKeys;
    int[] scored =
        IntStream.range(0, machines.size()).filter(i -> scorable.test(machines.get(i))).toArray();

    double[] crowding = new double[machines.size()];
    for (Spread spread : spreads) {
      addCrowding(spread, sheet, scorable, scored, crowding);
    }
    long least = Long.MAX_VALUE;
    long most = 0;
    long[] scores = new long[machines.size()];
    for (int i : scored) {
      scores[i] = Math.round(crowding[i]);
      least = Math.min(least, scores[i]);
      most = Math.max(most, scores[i]);
    }
    for (int i : scored) {
      scores[i] = most == 0 ? TOP : TOP * (most + least - scores[i]) / most;
    }
    return scores;
  }

  /** A container weighs more the more domains there are, and a larger skew waters it down. */
  private static void addCrowding(
      Spread spread,
      ScoreSheet sheet,
      Predicate<MachineView> hasKeys,
      int[] scored,
      double[] crowding) {
    List<MachineView> machines = sheet.machines();
    RequestView request = sheet.request();
    DomainCounts labelled = domainsOf(spread, sheet);
    DomainCounts counts =
        sheet
            .cluster()
            .count(
                spread.containers(),
                spread.topologyKey().equals(HOSTNAME) ? MachineView.ID_KEY : spread.topologyKey(),
                hasKeys.and(machine -> spread.counts(request, machine)));
    // Machines without the key make one more domain.
    BitSet domains = new BitSet();
    for (int i : scored) {
      domains.set(counts.domainOf(machines.get(i)) + 1);
    }
    double weight = StrictMath.log(domains.cardinality() + 2);
    for (int i : scored) {
      if (labelled.domainOf(machines.get(i)) >= 0) {
        crowding[i] += counts.countAround(machines.get(i)) * weight + (spread.maxSkew() - 1);
      }
    }
  }

  private static DomainCounts domainsOf(Spread spread, ScoreSheet sheet) {
    return sheet.cluster().count(Selector.NONE, spread.topologyKey());
  }
}
