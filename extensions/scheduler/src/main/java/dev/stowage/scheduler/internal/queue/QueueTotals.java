package dev.stowage.scheduler.internal;

import dev.stowage.spi.Resources;

/** A queue's running counts, with all the queues under it. */
final class QueueTotals {
  private final double[] resourceMillis = new double[Dimension.COUNT];
  private long countedTo;

  /** In milliseconds. */
  final Distribution waits = new Distribution();

  int running;
  int waiting;
  long evictions;

  /** Adds the time since the last call, during which the queue had this use. */
  void accrue(Resources use, long now) {
    if (now != countedTo) {
      for (Dimension each : Dimension.ALL) {
        resourceMillis[each.index()] += (double) each.of(use) * (now - countedTo);
      }
      countedTo = now;
    }
  }

  double resourceSeconds(Dimension dimension) {
    return resourceMillis[dimension.index()] / 1000;
  }
}
