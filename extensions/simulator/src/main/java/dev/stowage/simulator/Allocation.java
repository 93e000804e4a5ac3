package dev.stowage.simulator;

import static dev.stowage.simulator.Comparison.RESOURCES;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.OptionalDouble;

/** Adds up, over time, how much of the cluster is allocated. */
final class Allocation {

  private final double[] capacity = new double[RESOURCES.size()];
  private final double[] use = new double[RESOURCES.size()];
  final Mean always = new Mean();
  final Mean whileWaiting = new Mean();

  void countCapacity(Machine machine, int sign) {
    add(capacity, machine.capacity(), sign);
  }

  void countUse(Container container, int sign) {
    if (container.state() == ContainerState.RUNNING || container.state() == ContainerState.PAUSED) {
      add(use, container.request().resources(), sign);
    }
  }

  private static void add(double[] totals, Resources amounts, int sign) {
    for (int i = 0; i < totals.length; i++) {
      totals[i] += (double) sign * amounts.get(RESOURCES.get(i));
    }
  }

  void pass(long millis, boolean anyWaiting) {
    always.pass(millis);
    if (anyWaiting) {
      whileWaiting.pass(millis);
    }
  }

  /** Use over capacity, each summed over time. */
  final class Mean {
    private final double[] had = new double[RESOURCES.size()];
    private final double[] used = new double[RESOURCES.size()];

    private void pass(long millis) {
      for (int i = 0; i < had.length; i++) {
        had[i] += capacity[i] * millis;
        used[i] += use[i] * millis;
      }
    }

    OptionalDouble of(String resource) {
      int i = RESOURCES.indexOf(resource);
      if (i < 0) {
        throw new IllegalArgumentException(
            "allocation is counted of cpu, memory and gpu, not " + resource);
      }
      return had[i] > 0 ? OptionalDouble.of(used[i] / had[i]) : OptionalDouble.empty();
    }
  }
}
