package dev.stowage.testkit.internal.check;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What came of one step.
 *
 * @param placement where it put its container; empty for a step that the policy has no part in
 * @param scores by machine, if every machine was scored
 */
record Answer(String placement, Map<String, Long> scores) {
  static final Answer NONE = new Answer("", Map.of());

  /** How this differs from another, as words for each; empty if it does not. */
  List<String> against(Answer that, boolean byScores) {
    if (!placement.equals(that.placement)) {
      return List.of(placement, that.placement);
    }
    return !byScores || scores.equals(that.scores)
        ? List.of()
        : Sets.union(scores.keySet(), that.scores.keySet()).stream()
            .filter(id -> !Objects.equals(scores.get(id), that.scores.get(id)))
            .limit(1)
            .flatMap(id -> Stream.of(verdictOn(id), that.verdictOn(id)))
            .toList();
  }

  private String verdictOn(String id) {
    return scores.containsKey(id) ? id + " scores " + scores.get(id) : id + " is vetoed";
  }
}
