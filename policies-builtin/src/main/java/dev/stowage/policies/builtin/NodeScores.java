package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Preference;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Taint;
import java.util.List;

/** kube-scheduler's scores for a machine's soft taints, and for a request's preferred machines. */
final class NodeScores {
  private NodeScores() {}

  static ScorePart taints(long weight) {
    return ScorePart.of("TaintToleration", weight, NodeScores::untoleratedTaints)
        .dependsOn(RequestField.TOLERATIONS)
        .normalized((count, least, most) -> TOP - shareOfMost(count, most));
  }

  static ScorePart affinity(long weight) {
    return ScorePart.of("NodeAffinity", weight, NodeScores::preferenceWeight)
        .dependsOn(RequestField.PREFERENCES)
        .normalized((sum, least, most) -> shareOfMost(sum, most))
        .when((request, cluster) -> !request.preferences().isEmpty());
  }

  private static long untoleratedTaints(RequestView request, MachineView machine) {
    List<Taint> taints = machine.taints();
    return taints.isEmpty()
        ? 0
        : taints.stream().filter(taint -> !taint.forbids() && !request.tolerates(taint)).count();
  }

  private static long preferenceWeight(RequestView request, MachineView machine) {
    long sum = 0;
    for (Preference preference : request.preferences()) {
      sum += preference.machines().matches(machine) ? preference.weight() : 0;
    }
    return sum;
  }

  private static long shareOfMost(long score, long most) {
    return most == 0 ? 0 : TOP * score / most;
  }
}
