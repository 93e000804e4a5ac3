package dev.stowage.kubernetes.internal.control;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import org.jspecify.annotations.Nullable;

/**
 * A pod as the ledger and the scheduler know it.
 *
 * @param node empty while it waits
 * @param terms null for another scheduler's pod
 */
record Booking(Request request, String node, @Nullable Terms terms) {
  /**
   * @param queue null for the scheduler's default
   */
  record Terms(
      @Nullable String queue,
      int priority,
      boolean preemptible,
      boolean mayPreempt,
      @Nullable Gang gang) {}

  record Gang(String name, int size) {}

  Work toWork() {
    Terms given = requireNonNull(terms);
    Work.Builder work =
        Work.builder(request)
            .priority(given.priority)
            .preemptible(given.preemptible)
            .mayPreempt(given.mayPreempt);
    if (given.queue != null) {
      work.queue(given.queue);
    }
    if (given.gang != null) {
      work.gang(given.gang.name, given.gang.size);
    }
    return work.build();
  }

  boolean waits() {
    return node.isEmpty();
  }
}
