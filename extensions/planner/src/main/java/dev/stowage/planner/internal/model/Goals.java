package dev.stowage.planner.internal.model;

import dev.stowage.planner.Goal;
import dev.stowage.planner.MachineUse;
import dev.stowage.spi.Resources;
import java.util.List;

/** The built-in goals. */
public enum Goals implements Goal {
  FEWEST_MACHINES {
    @Override
    public double leastCostOfUse(MachineUse machine) {
      return 1;
    }
  },
  LOWEST_PRICE {
    @Override
    public double leastCostOfUse(MachineUse machine) {
      return machine.machine().pricePerHour().orElse(0);
    }
  },
  LOWEST_PRICE_TO_BUY {
    @Override
    public double leastCostOfUse(MachineUse machine) {
      return machine.isNew() ? machine.machine().pricePerHour().orElse(0) : 0;
    }
  },
  FEWEST_MOVES {
    @Override
    public double cost(MachineUse machine) {
      return machine.movedIn();
    }
  },
  /** Each share squared, times the machine's size. That is least when the shares are equal. */
  EVEN_LOAD {
    @Override
    public double cost(MachineUse machine) {
      return squares(machine.load(), machine.machine().capacity());
    }
  };

  /** So that a usual machine's memory weighs as much as its CPU. */
  private static final double BYTES_PER_MILLI_CPU = 4.0 * (1 << 30) / 1000;

  @Override
  public double cost(MachineUse machine) {
    return machine.containerCount() > 0 ? leastCostOfUse(machine) : 0;
  }

  private static double squares(Resources load, Resources capacity) {
    return square(load.milliCpu(), capacity.milliCpu())
        + square(load.memoryBytes(), capacity.memoryBytes()) / BYTES_PER_MILLI_CPU;
  }

  private static double square(long load, long capacity) {
    return capacity == 0 ? 0 : (double) load * load / capacity;
  }

  /**
   * Turns {@link #EVEN_LOAD}'s sum over some machines into their deviation, in percentage points.
   */
  public static double deviation(List<? extends MachineUse> machines) {
    Resources load = Resources.NONE;
    Resources capacity = Resources.NONE;
    double sum = 0;
    for (MachineUse machine : machines) {
      sum += EVEN_LOAD.cost(machine);
      load = load.saturatedPlus(machine.load());
      capacity = capacity.saturatedPlus(machine.machine().capacity());
    }
    double weight = squares(capacity, capacity);
    return weight == 0 ? 0 : 100 * Math.sqrt(Math.max(0, sum - squares(load, capacity)) / weight);
  }
}
