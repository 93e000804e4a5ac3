package dev.stowage.simulator;

import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.Run;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A scenario's container, as the simulated runtime has it. */
final class Actor {
  Run run;
  boolean ready;

  /** What it does next. */
  Timeline.@Nullable Due next;

  Actor(Run run) {
    this.run = run;
  }

  String machineId() {
    return run.container().machineId();
  }

  long milliCpu() {
    return run.container().request().resources().milliCpu();
  }

  boolean executes() {
    return run.task().equals(AdaptiveApplication.EXECUTION);
  }

  /** The seconds that an execution container takes for its share. */
  double secondsForShare(AdaptiveApplication application, double speed) {
    double cpus =
        (double) Math.max(1, milliCpu() - application.execution().resources().milliCpu()) / 1000;
    Duration task = application.cpuPerTask();
    return (double) run.share() * (task.getSeconds() + task.getNano() / 1e9) / cpus / speed;
  }
}
