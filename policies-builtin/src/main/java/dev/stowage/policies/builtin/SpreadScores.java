package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** kube-scheduler's score for preferred topology spreads. */
final class SpreadScores {
  private SpreadScores() {}

  /** kube-scheduler takes each node to be its own domain of this key, whatever the values are. */
  private static final String HOSTNAME = "kubernetes.io/hostname";

  static ScorePart part(long weight) {
    return ScorePart.ofAll("PodTopologySpread", weight, SpreadScores::scores)
        .when((request, cluster) -> !preferredBy(request).isEmpty());
  }

  private static List<Spread> preferredBy(RequestView request) {
    List<Spread> spreads = request.spreads();
    return spreads.isEmpty() ? spreads : spreads.stream().filter(each -> !each.required()).toList();
  }

  private static long[] scores(ScoreSheet sheet) {
    List<Spread> spreads = preferredBy(sheet.request());
    DomainCounts[] neededKeys =
        spreads.stream()
            .filter(each -> !each.keyOptional())
            .map(each -> domainsOf(each, sheet))
            .toArray(DomainCounts[]::new);
    List<MachineView> machines = sheet.machines();
    int[] scored = new int[machines.size()];
    int count = 0;
    for (int i = 0; i < scored.length; i++) {
      if (hasAll(neededKeys, machines.get(i))) {
        scored[count++] = i;
      }
    }
    scored = count == scored.length ? scored : Arrays.copyOf(scored, count);

    double[] crowding = new double[machines.size()];
    for (Spread spread : spreads) {
      addCrowding(spread, sheet, neededKeys, scored, crowding);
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
      scores[i] = scores[i] == least ? TOP : TOP * (most + least - scores[i]) / most;
    }
    return scores;
  }

  private static boolean hasAll(DomainCounts[] keys, MachineView machine) {
    for (DomainCounts key : keys) {
      if (key.domainOf(machine) < 0) {
        return false;
      }
    }
    return true;
  }

  /** A container weighs more the more domains there are, and a larger skew waters it down. */
  private static void addCrowding(
      Spread spread, ScoreSheet sheet, DomainCounts[] neededKeys, int[] scored, double[] crowding) {
    List<MachineView> machines = sheet.machines();
    DomainCounts labelled = domainsOf(spread, sheet);
    DomainCounts counts = countsOf(spread, sheet, neededKeys);
    double weight = StrictMath.log(domainCount(spread, labelled, machines, scored) + 2);
    int skew = spread.maxSkew() - 1;
    for (int i : scored) {
      MachineView machine = machines.get(i);
      if (labelled.domainOf(machine) >= 0) {
        crowding[i] += counts.countAround(machine) * weight + skew;
      }
    }
  }

  private static int domainCount(
      Spread spread, DomainCounts domains, List<MachineView> machines, int[] scored) {
    if (spread.topologyKey().equals(HOSTNAME)) {
      return scored.length;
    }
    // Machines without the key make one more domain.
    BitSet seen = new BitSet();
    for (int i : scored) {
      seen.set(domains.domainOf(machines.get(i)) + 1);
    }
    return seen.cardinality();
  }

  private static DomainCounts countsOf(Spread spread, ScoreSheet sheet, DomainCounts[] neededKeys) {
    RequestView request = sheet.request();
    String key = spread.topologyKey().equals(HOSTNAME) ? MachineView.ID_KEY : spread.topologyKey();
    // Counts over every machine are kept ready; any others must be summed.
    boolean allCount =
        neededKeys.length == 0
            && !spread.honorsTaints()
            && request.machineSelector().equals(Selector.ALL);
    return allCount
        ? sheet.cluster().count(spread.containers(), key)
        : sheet
            .cluster()
            .count(
                spread.containers(),
                key,
                machine -> hasAll(neededKeys, machine) && spread.counts(request, machine));
  }

  private static DomainCounts domainsOf(Spread spread, ScoreSheet sheet) {
    return sheet.cluster().count(Selector.NONE, spread.topologyKey());
  }
}
