package dev.stowage.scheduler.internal;

import java.util.ArrayList;
import java.util.List;

/**
 * Disrupted work that has started again. It counts against its application's budget until the round
 * ends.
 */
final class Restarts {
  private final List<App> applications = new ArrayList<>();

  void count(App app) {
    if (app.disruptionBudget() != Integer.MAX_VALUE && app.restarted++ == 0) {
      applications.add(app);
    }
  }

  /** Gives the budgets back, and says whether any was in use. */
  boolean forget() {
    boolean any = !applications.isEmpty();
    applications.forEach(app -> app.restarted = 0);
    applications.clear();
    return any;
  }
}
