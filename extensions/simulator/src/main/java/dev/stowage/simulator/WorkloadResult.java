package dev.stowage.simulator;

import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.WorkloadStatus;
import java.util.Map;
import java.util.OptionalDouble;

/** How one of a scenario's workloads did. */
public interface WorkloadResult {
  /** Where it stood at the end, or when it was deleted. */
  WorkloadStatus status();

  /**
   * The percentage of its time in which it met its target: an adaptive application did all of its
   * tasks in time, a service that scales had a load of at most 10% over its target, and another had
   * a replica, and all that its budget asks for. Empty for a job.
   */
  OptionalDouble targetMet();

  /** The CPU that its containers reserved, in CPU hours. */
  double cpuHours();

  /**
   * What an adaptive application's execution containers cost over the run, in the currency of its
   * prices. Empty for another kind.
   */
  Map<AdaptiveApplication.Cost, Double> costs();
}
