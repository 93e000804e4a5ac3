package dev.stowage.workloads.internal.records;

import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Workload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of the controllers. Those of a workload are named {@code workload} or {@code
 * workload/...}.
 */
public final class WorkloadRecords {
  private WorkloadRecords() {}

  /** What was last applied. */
  public record Applied(Workload workload) implements StateRecord {
    @Override
    public String name() {
      return workload.name();
    }
  }

  /**
   * A controller's numbers.
   *
   * @param numbered how many members it has named
   * @param position a service's size, a cron job's next time, or an adaptive application's load
   */
  public record Counters(
      String name, long numbered, long succeeded, long failed, long cancelled, long position)
      implements StateRecord {}

  /**
   * One container that a controller wants.
   *
   * @param down whether it was not submitted
   * @param replaces the member whose place it is to take, if it is part of a move
   * @param outdated whether it is an execution container of an earlier application
   */
  public record MemberRecord(
      Work work,
      String task,
      long number,
      boolean down,
      int failures,
      @Nullable String replaces,
      boolean outdated)
      implements StateRecord {
    @Override
    public String name() {
      return work.name();
    }
  }

  /** A run of a cron job, with the job as it was when that began. */
  public record CronRun(String name, BatchJob job) implements StateRecord {}

  /** How a job's task ended, numbered in the order in which they did. */
  public record TaskOutcome(String name, String task, long number, boolean success)
      implements StateRecord {}

  /** A machine that was ordered and has not come. */
  public record Booting(String name, String type) implements StateRecord {}

  /** A machine that has yet to be given back. */
  public record Releasing(String name, String why) implements StateRecord {}

  /** A machine that the autoscaler is emptying. */
  public record Retiring(String name, long since) implements StateRecord {}

  /**
   * All that is stored of one controller but its workload, each list in the order in which it came
   * about.
   */
  public record OfController(
      Counters counters,
      List<MemberRecord> members,
      List<CronRun> runs,
      List<TaskOutcome> outcomes) {}
}
