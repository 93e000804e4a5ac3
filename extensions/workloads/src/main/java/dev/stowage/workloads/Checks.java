package dev.stowage.workloads;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Durations;
import java.time.Duration;

/** What every kind of workload asks of its arguments. */
final class Checks {

  private Checks() {}

  static String name(String name) {
    checkArgument(!name.isBlank() && !name.contains("/"), "'%s' is blank or has a slash", name);
    return name;
  }

  static Work template(Work work) {
    checkArgument(
        work.gang().isEmpty() && work.application().isEmpty(),
        "%s: a workload's containers can have no gang or application of their own",
        work.name());
    return work;
  }

  static int atLeast(int least, int value, String name, String what) {
    checkArgument(value >= least, "%s: %s must be at least %s, not %s", name, what, least, value);
    return value;
  }

  static double amount(double value, String name, String what) {
    checkArgument(
        value >= 0 && value <= 1e12, "%s: %s must be from 0 to 1e12, not %s", name, what, value);
    return value;
  }

  static Duration time(Duration time, String name, String what) {
    Durations.millis(name + ": " + what, time);
    return time;
  }
}
