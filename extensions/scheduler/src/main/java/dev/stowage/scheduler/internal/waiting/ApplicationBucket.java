package dev.stowage.scheduler.internal.waiting;

import dev.stowage.scheduler.internal.model.ApplicationState;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The jobs of a {@link ShapeBucket} that keep their order: one application's in a fair queue, and
 * else all.
 */
final class ApplicationBucket {
  final ShapeBucket bucket;
  final ApplicationState app;
  final NavigableSet<WaitingJob> jobs = new TreeSet<>(WaitingJob.ORDER);

  /** Its application's, as it is filed. */
  double share;

  ApplicationBucket(ShapeBucket bucket, ApplicationState app) {
    this.bucket = bucket;
    this.app = app;
  }

  Turn turn() {
    return jobs.first().turn.withShare(share);
  }
}
