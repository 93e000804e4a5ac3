package dev.stowage.scheduler.internal;

import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Event;
import dev.stowage.spi.Resources;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A registered application, or all of one queue's work that has none. */
final class App {
  @Nullable Application spec;
  final QueueNode queue;
  final Set<Lane> lanes = new LinkedHashSet<>();

  /** Kept only for a registered one, which can be unregistered. */
  final Set<Task> tasks = new LinkedHashSet<>();

  @Nullable Consumer<Event> listener;
  Resources use = Resources.NONE;

  /** Its dominant share as its lanes are filed, in a fair queue; else zero. */
  double share;

  boolean hasMaster;
  int waiting;
  int disrupted;

  /**
   * Those that were disrupted and have started in this round, so that their application cannot yet
   * have heard.
   */
  int restarted;

  App(@Nullable Application spec, QueueNode queue) {
    this.spec = spec;
    this.queue = queue;
  }

  int disruptionBudget() {
    return spec == null ? Integer.MAX_VALUE : spec.disruptionBudget();
  }

  int disruptionsAllowed() {
    return disruptionBudget() == Integer.MAX_VALUE
        ? Integer.MAX_VALUE
        : Math.max(0, disruptionBudget() - disrupted);
  }

  int maxWaiting() {
    return spec == null ? Integer.MAX_VALUE : spec.maxWaiting();
  }
}
