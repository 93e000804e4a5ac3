package dev.stowage.scheduler.internal.waiting;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.model.ApplicationState;
import dev.stowage.scheduler.internal.model.SortedJobs;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of a {@link ShapeBucket} that keep their order: one application's in a fair queue, and
 * else all.
 */
final class ApplicationBucket {
  final ShapeBucket bucket;
  final ApplicationState app;
  final SortedJobs<WaitingJob> jobs = new SortedJobs<>(WaitingJob.ORDER);

  /** Its application's, as it is filed. */
  double share;

  /** The first of its jobs, as it is filed; null if it has none. */
  @Nullable WaitingJob head;

  ApplicationBucket(ShapeBucket bucket, ApplicationState app) {
    this.bucket = bucket;
    this.app = app;
  }

  Turn turn() {
    return requireNonNull(head).turn.withShare(share);
  }
}
