package dev.stowage.simulator;

import dev.stowage.scheduler.internal.shared.Durations;
import java.time.Duration;

/**
 * How a scenario's containers act once they are placed. Immutable: each {@code with} gives a copy.
 */
public final class Behaviour {
  /** Ready at once, and never failing. A job's task takes a minute. */
  public static final Behaviour PLAIN = new Behaviour(Duration.ZERO, Duration.ofMinutes(1), 0, 0);

  final Duration startTime;
  final Duration runTime;
  final double failurePercent;
  final double usePercent;

  private Behaviour(
      Duration startTime, Duration runTime, double failurePercent, double usePercent) {
    this.startTime = Duration.ofMillis(Durations.millis("a start time", startTime));
    this.runTime = Duration.ofMillis(Durations.millis("a run time", runTime));
    if (!(failurePercent >= 0 && failurePercent <= 100)) {
      throw new IllegalArgumentException("the chance of failure must be from 0 to 100%");
    }
    this.failurePercent = failurePercent;
    if (!(usePercent >= 0 && usePercent <= 1e6)) {
      throw new IllegalArgumentException("use must be from 0 to a million percent");
    }
    this.usePercent = usePercent;
  }

  /**
   * Sets the time until a container is ready. Layers that its machine lacks add to that, at 100 MB
   * a second.
   */
  public Behaviour withStartTime(Duration time) {
    return new Behaviour(time, runTime, failurePercent, usePercent);
  }

  /** Sets the time that a job's task takes once it is ready. */
  public Behaviour withRunTime(Duration time) {
    return new Behaviour(startTime, time, failurePercent, usePercent);
  }

  /** Sets the chance that a task fails at its end, or another container before it is ready. */
  public Behaviour withFailures(double percent) {
    return new Behaviour(startTime, runTime, percent, usePercent);
  }

  /**
   * Sets the percentage of its reserved CPU that a container is measured to use. Unless set, it is
   * not measured.
   */
  public Behaviour withUse(double percent) {
    return new Behaviour(startTime, runTime, failurePercent, percent);
  }
}
