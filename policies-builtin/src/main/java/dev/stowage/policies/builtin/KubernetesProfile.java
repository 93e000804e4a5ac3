package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.Preference;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Taint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The scores of kube-scheduler 1.34's default profile, under its plug-ins' names and weights. Each
 * part is 0 to 100 before weighting, and one that has nothing to say is left out, as it is there.
 */
@AutoService(PlacementPolicy.class)
public final class KubernetesProfile extends BuiltinPolicy {
  static final int TOP = 100;

  public KubernetesProfile() {
    super(5, "kubernetes", "what kube-scheduler's default profile prefers", ScoreScope.ANYTHING);
  }

  /** Only the two resource parts, as the others are relative to the feasible machines. */
  @Override
  public long score(RequestView request, MachineView machine) {
    return ResourceScores.leastAllocated(request, machine)
        + ResourceScores.balanced(request, machine);
  }

  @Override
  public void scoreAll(ScoreSheet sheet) {
    long[] scratch = new long[sheet.machines().size()];
    ResourceScores.addTo(sheet, scratch);
    addTaints(sheet, scratch);
    addNodeAffinity(sheet);
    SpreadScores.addTo(sheet);
    addPodAffinity(sheet);
    ImageScores.addTo(sheet);
  }

  private static void addTaints(ScoreSheet sheet, long[] scores) {
    RequestView request = sheet.request();
    List<MachineView> machines = sheet.machines();
    for (int i = 0; i < scores.length; i++) {
      List<Taint> taints = machines.get(i).taints();
      scores[i] =
          taints.isEmpty()
              ? 0
              : taints.stream()
                  .filter(taint -> !taint.forbids() && !request.tolerates(taint))
                  .count();
    }
    scaleToTop(scores);
    for (int i = 0; i < scores.length; i++) {
      scores[i] = TOP - scores[i];
    }
    sheet.add("TaintToleration", 3, scores);
  }

  private static void addNodeAffinity(ScoreSheet sheet) {
    if (sheet.request().preferences().isEmpty()) {
      return;
    }
    long[] scores =
        sheet.scoreEach(
            (request, machine) -> {
              long sum = 0;
              for (Preference preference : request.preferences()) {
                sum += preference.machines().matches(machine) ? preference.weight() : 0;
              }
              return sum;
            });
    scaleToTop(scores);
    sheet.add("NodeAffinity", 2, scores);
  }

  private static void addPodAffinity(ScoreSheet sheet) {
    List<Map.Entry<Affinity, DomainCounts>> terms =
        new ArrayList<>(sheet.cluster().affinitiesTowards(sheet.request()).entrySet());
    terms.removeIf(term -> term.getKey().required() && term.getKey().apart());
    for (Affinity own : sheet.request().affinities()) {
      if (!own.required()) {
        terms.add(
            Map.entry(
                own, sheet.cluster().count(own.containers(), own.topologyKey(), machine -> true)));
      }
    }
    terms.removeIf(term -> term.getValue().total() == 0);
    if (terms.isEmpty()) {
      return;
    }
    List<MachineView> machines = sheet.machines();
    long[] scores = new long[machines.size()];
    for (Map.Entry<Affinity, DomainCounts> term : terms) {
      Affinity affinity = term.getKey();
      // Another pod's required affinity pulls with the weight 1.
      long weight =
          affinity.required() ? 1 : affinity.apart() ? -affinity.weight() : affinity.weight();
      for (int i = 0; i < scores.length; i++) {
        scores[i] += weight * term.getValue().countAround(machines.get(i));
      }
    }
    long least = Arrays.stream(scores).min().orElseThrow();
    long range = Arrays.stream(scores).max().orElseThrow() - least;
    Arrays.setAll(
        scores, i -> range == 0 ? 0 : (long) (TOP * ((double) (scores[i] - least) / range)));
    sheet.add("InterPodAffinity", 2, scores);
  }

  private static void scaleToTop(long[] scores) {
    long most = 0;
    for (long score : scores) {
      most = Math.max(most, score);
    }
    for (int i = 0; most > 0 && i < scores.length; i++) {
      scores[i] = TOP * scores[i] / most;
    }
  }
}
