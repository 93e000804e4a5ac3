package dev.stowage.workloads;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Work;
import dev.stowage.workloads.internal.job.Timetable;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job that runs at the times of a cron expression. After a stretch in which the host did not
 * reconcile, it runs once for all that were missed.
 */
public final class CronJob implements Workload {
  /** What happens when a run is due and the last has not ended. */
  public enum Overlap {
    /** The new run is left out. */
    SKIP,
    /** Both run. */
    ALLOW,
    /** The old run is stopped. */
    REPLACE
  }

  private final BatchJob job;
  private final String schedule;
  private final ZoneId zone;
  private final Overlap overlap;

  private CronJob(BatchJob job, String schedule, ZoneId zone, Overlap overlap) {
    this.job = job;
    this.schedule = schedule;
    this.zone = requireNonNull(zone, "zone");
    this.overlap = requireNonNull(overlap, "overlap");
  }

  /**
   * A cron job with the job's name.
   *
   * @param schedule minute, hour, day of month, month and day of week, as in a crontab
   * @throws IllegalArgumentException if that cannot be read, or names no time that ever comes
   */
  public static CronJob of(BatchJob job, String schedule, ZoneId zone, Overlap overlap) {
    checkArgument(
        new Timetable(schedule, zone).next(Instant.EPOCH).isPresent(),
        "the schedule '%s' names no time that ever comes",
        schedule);
    return new CronJob(job, schedule, zone, overlap);
  }

  @Override
  public String name() {
    return job.name();
  }

  /** What runs each time. */
  public BatchJob job() {
    return job;
  }

  /** Its cron expression. */
  public String schedule() {
    return schedule;
  }

  /** The zone of the schedule's times. */
  public ZoneId zone() {
    return zone;
  }

  /** Its rule for overlap. */
  public Overlap overlap() {
    return overlap;
  }

  private List<Object> fields() {
    return List.of(job, schedule, zone, overlap);
  }

  @Override
  public List<Work> templates() {
    return job.tasks();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CronJob that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return "cron job " + name();
  }
}
