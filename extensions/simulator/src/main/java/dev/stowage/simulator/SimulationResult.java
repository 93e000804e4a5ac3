package dev.stowage.simulator;

import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.WorkStatus;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalDouble;

/** How a simulation came out. */
public interface SimulationResult {
  /** When the last thing happened, from time zero. */
  Duration endTime();

  /** How many containers ran to their end. */
  int finished();

  /** The work that was turned away, by name, in order. */
  Map<String, Rejection> rejected();

  /** The work that still waited at the end, by name, in order. */
  Map<String, WorkStatus.Wait> leftWaiting();

  /**
   * The mean allocated share of {@code cpu}, {@code memory} or {@code gpu}, from the first
   * submission to the end. Empty if the cluster had none, or no time passed.
   */
  OptionalDouble allocated(String resource);

  /** The same over only the time in which some work was waiting. */
  OptionalDouble allocatedWhileWaiting(String resource);

  /** The scheduler's figures at the end. */
  Figures figures();
}
