package dev.stowage.scheduler.internal;

import dev.stowage.core.Operations;
import dev.stowage.spi.Resources;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Room that is held ahead for a waiting job: a preemptor's claim, or the hold of the next in line.
 */
final class Reservation {
  final Job job;
  final boolean isClaim;

  /** What it holds on each machine. */
  final Map<Node, Resources> nodes = new LinkedHashMap<>();

  /** A claim's warned jobs, in the order in which they were judged fair to take. */
  final Set<Job> victims = new LinkedHashSet<>();

  /** The machines of a hold on which work that ends by {@link #expectedAt} would not delay it. */
  Set<Node> openToBackfill = Set.of();

  long expectedAt;

  /** The {@link Parts#progress} at which a claim was made. */
  long madeAt;

  /** Whether one of its machines has been described anew since it was last reviewed. */
  boolean inDoubt;

  Reservation(Job job, boolean isClaim) {
    this.job = job;
    this.isClaim = isClaim;
  }

  /** Releases its holds in a what-if, or in a plan that is to be tried. */
  void releaseIn(Operations<?> steps) {
    job.tasks.forEach(task -> steps.release(task.name()));
  }
}
