package dev.stowage.scheduler.internal.waiting;

import dev.stowage.core.Cluster;
import dev.stowage.core.VetoScope;
import dev.stowage.scheduler.internal.model.Job;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the vetoes of the waiting jobs' policies are known to read. Jobs of one shape share their
 * refusals only as far as that allows.
 */
final class VetoScopes {
  private final Cluster cluster;

  /** As the backlog is filed, which the cluster may since have widened. */
  private final Map<String, VetoScope> byPolicy = new LinkedHashMap<>();

  private boolean anyBeyondShape;

  VetoScopes(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Begins to follow the policies of a shape. */
  void follow(Shape.Key key) {
    key.needs().forEach(need -> byPolicy.putIfAbsent(need.policy(), VetoScope.NONE));
  }

  /** What a veto can tell a job by, beyond its shape; usually nothing. */
  List<Object> identityOf(Job job) {
    return !anyBeyondShape
        ? List.of()
        : job.tasks().stream()
            .<Object>flatMap(
                task ->
                    switch (byPolicy.getOrDefault(task.policy, VetoScope.NONE)) {
                      case NONE, SHAPE -> Stream.empty();
                      case TERMS -> task.request().terms().stream();
                      case NAME -> Stream.of(task.name());
                    })
            .toList();
  }

  /** Catches up with the cluster, and says whether any job's identity may have changed. */
  boolean update() {
    boolean widened = false;
    for (Map.Entry<String, VetoScope> known : byPolicy.entrySet()) {
      VetoScope now = cluster.vetoScope(known.getKey());
      widened |= known.setValue(now) != now && now.compareTo(VetoScope.SHAPE) > 0;
    }
    anyBeyondShape |= widened;
    return widened;
  }

  boolean anyHasVetoed() {
    return byPolicy.values().stream().anyMatch(scope -> scope != VetoScope.NONE);
  }
}
