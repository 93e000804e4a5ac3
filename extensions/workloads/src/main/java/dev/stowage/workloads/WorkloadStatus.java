package dev.stowage.workloads;

import java.util.List;
import java.util.Optional;

/** Where a workload stood at one moment. A cron job counts the tasks of all its runs. */
public interface WorkloadStatus {
  /** What was last applied. */
  Workload workload();

  /** How many containers it wants now. */
  int wanted();

  /** How many have been reported ready. */
  int ready();

  /** Its containers that have a machine. */
  List<Run> runs();

  /** How many tasks have succeeded. */
  long succeeded();

  /** How many tasks have failed for good. */
  long failed();

  /** How many tasks were cancelled. */
  long cancelled();

  /** Whether all is as wanted: a job has ended, and the rest are up to date and ready. */
  boolean settled();

  /** The last failure or rejection of one of its containers. */
  Optional<String> lastProblem();
}
