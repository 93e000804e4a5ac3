package dev.stowage.simulator;

import dev.stowage.core.Machine;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.WorkStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** How a simulation came out. */
public interface SimulationResult {
  /** When the last thing happened, from time zero. */
  Duration endTime();

  /** How many pieces of timed work it was given. */
  int submitted();

  /** How much of the timed work ran to its end. */
  int finished();

  /** The work that was turned away, by name, in order. */
  Map<String, Rejection> rejected();

  /** The windows that were refused, by name, in order. */
  Map<String, Rejection> rejectedWindows();

  /** How promptly the timed work ran. */
  Timing timing();

  /** The work that still waited at the end, by name, in order. */
  Map<String, WorkStatus.Wait> leftWaiting();

  /**
   * The mean percentage that firm work was allocated of {@code cpu}, {@code memory} or {@code gpu},
   * from the first submission to the end. Empty if the cluster had none, or no time passed.
   */
  OptionalDouble allocated(String resource);

  /** The same over only the time in which some work was waiting. */
  OptionalDouble allocatedWhileWaiting(String resource);

  /** Every machine that was ever in the cluster, as it first came. */
  List<Machine> machines();

  /**
   * A machine's mean allocated amount of {@code cpu}, {@code memory} or {@code gpu}, over the same
   * time as {@link #allocated}.
   */
  double allocatedOn(String machineId, String resource);

  /**
   * What the machines cost. One that has a type is paid for from its order to its release or the
   * end. The others are paid for while they have a container, if they have prices. Empty if there
   * is nothing to count, or if only some have prices and one without was used.
   */
  OptionalDouble cost();

  /**
   * The mean over time of {@link PackingResult#imbalance}, from the first submission to the end.
   * Empty if no time passed.
   */
  OptionalDouble imbalance();

  /**
   * The mean over that time of each {@linkplain Simulation#figure figure that was added}, by name.
   */
  Map<String, Double> ownFigures();

  /** How many machines of each type were ordered. */
  Map<String, Integer> ordered();

  /** How each of the scenario's workloads did, in the order of their names. */
  List<WorkloadResult> workloads();

  /**
   * What was used and lent. Empty unless a {@linkplain Simulation#use use} was given or some work
   * is revocable.
   */
  Optional<Lending> lending();

  /** The scheduler's figures at the end. */
  Figures figures();

  /** Each cell of a {@linkplain Simulation#federate federation}, by its id; otherwise empty. */
  List<CellResult> cells();
}
