package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreSheet;
import java.util.ArrayList;
import java.util.List;

/** kube-scheduler's score for a request's preferred affinities, and for others' towards it. */
final class PodAffinityScores {
  private PodAffinityScores() {}

  static ScorePart part(long weight) {
    return ScorePart.ofAll("InterPodAffinity", weight, PodAffinityScores::attraction)
        .normalized(
            (score, least, most) ->
                least == most ? 0 : (long) (TOP * ((double) (score - least) / (most - least))))
        .when((request, cluster) -> !terms(request, cluster).isEmpty());
  }

  /** What each counted container adds to the machines of its domain. */
  private record Term(long weight, DomainCounts counts) {}

  private static long[] attraction(ScoreSheet sheet) {
    List<MachineView> machines = sheet.machines();
    long[] scores = new long[machines.size()];
    for (Term term : terms(sheet.request(), sheet.cluster())) {
      for (int i = 0; i < scores.length; i++) {
        scores[i] += term.weight * term.counts.countAround(machines.get(i));
      }
    }
    return scores;
  }

  private static List<Term> terms(RequestView request, ClusterView cluster) {
    List<Term> terms = new ArrayList<>();
    cluster
        .affinitiesTowards(request)
        .forEach(
            (others, holders) -> {
              if (!(others.required() && others.apart())) {
                terms.add(new Term(weightOf(others), holders));
              }
            });
    for (Affinity own : request.affinities()) {
      if (!own.required()) {
        terms.add(new Term(weightOf(own), cluster.count(own.containers(), own.topologyKey())));
      }
    }
    terms.removeIf(term -> term.counts.total() == 0);
    return terms;
  }

  /** Another pod's required affinity pulls with the weight 1. */
  private static long weightOf(Affinity affinity) {
    return affinity.required() ? 1 : affinity.apart() ? -affinity.weight() : affinity.weight();
  }
}
