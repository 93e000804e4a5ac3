package dev.stowage.workloads;

import dev.stowage.scheduler.Work;
import java.util.List;

/**
 * What is wanted to run. Immutable. Its containers are named {@code name/...}, so its own name has
 * no slash.
 */
public sealed interface Workload permits Service, BatchJob, CronJob, AdaptiveApplication {
  /** Unique among the workloads, and among the scheduler's applications. */
  String name();

  /** The work that its containers take their queue, priority and policy from. */
  List<Work> templates();
}
