package dev.stowage.simulator;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.Map;
import java.util.Optional;

/** How well one policy packed. Shares are percentages of the cluster's capacity. */
public interface PackingResult {
  /** The policy, as it was named. */
  String policy();

  /**
   * What was allocated of {@code cpu}, {@code memory} or {@code gpu} when demand had reached a
   * percentage, from 0 to the fill: the mean over the arrivals at which it rounded to that.
   */
  Statistic allocated(String resource, int arrivedPercent);

  /**
   * What was free at the end but out of the workload's reach: each machine's free amount, times the
   * share of the demand for that resource that the machine would refuse.
   */
  Statistic stranded(String resource);

  /** The percentage of arrivals that found no machine. */
  Statistic refused();

  /**
   * How few machines hold the workload once; empty if not asked for, or if no number was enough.
   */
  Optional<Statistic> fewestMachines();

  /**
   * What an hour costs of the machines that have a container, when the workload has arrived once,
   * or at the fill if that comes sooner. Empty unless every machine has a price.
   */
  Optional<Statistic> cost();

  /**
   * At that same moment, the standard deviation of the machines' {@linkplain MachineView#load
   * loads}, in percentage points. A machine's load is taken as the greater of its CPU's and its
   * memory's.
   */
  Statistic imbalance();

  /**
   * The percentage of the arrivals until that moment that found no machine, and so cost nothing.
   */
  Statistic refusedOfWorkload();

  /** Each {@linkplain Comparison#figure figure that was added}, at that moment, by name. */
  Map<String, Statistic> ownFigures();

  /** The median time of a decision; zero without a ticker. */
  Statistic decisionNanos();

  /** What each machine had free at the end of the first seed, by its own id, as listed. */
  Map<String, Resources> freeAtEnd();
}
