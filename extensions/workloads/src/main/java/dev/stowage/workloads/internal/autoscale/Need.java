package dev.stowage.workloads.internal.autoscale;

import dev.stowage.core.Cluster;
import dev.stowage.core.Request;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One container that a machine is wanted for. */
public record Need(Request request, String policy) {
  private static final String GANG = "@gang";

  /** A gang that must lie in one domain is planned as containers that need each other there. */
  public static Need of(Work work, Request request, String defaultPolicy) {
    Request planned =
        work.gangWithin()
            .map(
                label -> {
                  String gang = work.gang().orElseThrow();
                  return request.toBuilder()
                      .label(GANG, gang)
                      .affinity(Affinity.with(Selector.is(GANG, gang), label))
                      .build()
                      .withTerms(request.terms().orElse(null));
                })
            .orElse(request);
    return new Need(planned, work.policy().orElse(defaultPolicy));
  }

  /** A planner that places the most of these jobs, each whole, and buys for the least. */
  public static Planner planner(Cluster cluster, List<List<Need>> jobs) {
    Map<String, String> policies = new HashMap<>();
    Planner planner =
        Planner.on(cluster)
            .goals(Goal.lowestPriceToBuy())
            .policies(request -> Optional.ofNullable(policies.get(request.name())));
    for (List<Need> job : jobs) {
      job.forEach(need -> policies.put(need.name(), need.policy));
      planner.placeWhole(job.stream().map(Need::request).toList());
    }
    return planner;
  }

  public String name() {
    return request.name();
  }
}
