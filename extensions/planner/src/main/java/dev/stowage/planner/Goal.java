package dev.stowage.planner;

import dev.stowage.planner.internal.model.Goals;

/**
 * Something that a plan should keep low: a sum, over the machines, of what each costs with the
 * containers that the plan leaves on it. This goal wants few machines to have a database:
 *
 * <pre>{@code
 * Goal goal = machine -> machine.containers().stream().anyMatch(each -> each.labels().containsKey("db")) ? 1 : 0;
 * }</pre>
 */
@FunctionalInterface
public interface Goal {
  /**
   * What one machine adds. It must be finite, must follow from the argument alone but not from the
   * machine's id, and must not fall when a container is added. The planner relies on the last two
   * when it says that an answer is the best.
   */
  double cost(MachineUse machine);

  /**
   * The least that any container adds to the cost of this machine, which is empty; 0 unless
   * overridden. It tells the planner that emptying whole machines pays, and gives it a lower bound.
   */
  default double leastCostOfUse(MachineUse machine) {
    return 0;
  }

  /** The number of machines that have a container. */
  static Goal fewestMachines() {
    return Goals.FEWEST_MACHINES;
  }

  /** The hourly price of the machines that have a container. One with no price counts as free. */
  static Goal lowestPrice() {
    return Goals.LOWEST_PRICE;
  }

  /**
   * The hourly price of the machines that are bought. Those that the cluster has count as paid for.
   */
  static Goal lowestPriceToBuy() {
    return Goals.LOWEST_PRICE_TO_BUY;
  }

  /**
   * How unevenly CPU and memory are {@linkplain MachineUse#load loaded}. Its figure is the standard
   * deviation of the machines' shares in use, in percentage points, weighted by their sizes.
   */
  static Goal evenLoad() {
    return Goals.EVEN_LOAD;
  }

  /**
   * The number of containers that end on another machine. It breaks ties even if it is not given.
   */
  static Goal fewestMoves() {
    return Goals.FEWEST_MOVES;
  }
}
