package dev.stowage.kubernetes.internal.control;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;

/**
 * How a controller schedules.
 *
 * @param queues empty for one queue that takes every pod
 * @param volumeTimeout how long room is kept for a pod whose claims are not bound
 */
public record Rules(
    String schedulerName,
    String policy,
    List<QueueSpec> queues,
    boolean preemption,
    Duration volumeTimeout) {
  public Rules withQueues(List<QueueSpec> others) {
    return new Rules(schedulerName, policy, others, preemption, volumeTimeout);
  }

  /** Throws {@link IllegalArgumentException} for a wrong policy or queue. */
  public Scheduler scheduler(Cluster cluster, InstantSource clock, Consumer<Event> listener) {
    Scheduler.Builder builder =
        Scheduler.builder(cluster, clock)
            .policy(policy)
            .listener(listener)
            .preemption(preemption)
            // A pod has a grace period of its own, and its room is free only once it has gone.
            .gracePeriod(Duration.ZERO)
            .confirmEvictions(true)
            // Disruption budgets are the brake.
            .preemptionRate(Double.POSITIVE_INFINITY)
            // Pods do not say when they end, so a hold could idle a node for good.
            .holds(false)
            // The API server has the history.
            .keepEnded(0, Duration.ZERO);
    return (queues.isEmpty() ? builder : builder.queues(queues)).build();
  }
}
