package dev.stowage.workloads.internal;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The CPU and memory that containers are measured to use, summed by machine. */
final class Usage {
  /** So that no sum can overflow. */
  private static final long MOST = 1L << 46;

  private record Measure(String machineId, Resources use) {}

  private final double busyAbove;
  private final Map<ContainerId, Measure> measures = new HashMap<>();
  private final Map<String, Resources> byMachine = new TreeMap<>();

  Usage(double busyAbove) {
    this.busyAbove = busyAbove;
  }

  void report(Container container, Resources use) {
    ContainerId id = ContainerId.of(container);
    forget(id);
    Resources counted =
        Resources.of(Math.min(MOST, use.milliCpu()), Math.min(MOST, use.memoryBytes()));
    measures.put(id, new Measure(container.machineId(), counted));
    byMachine.merge(container.machineId(), counted, Resources::plus);
  }

  void forget(ContainerId id) {
    Measure measure = measures.isEmpty() ? null : measures.remove(id);
    if (measure != null) {
      Resources left = on(measure.machineId).minus(measure.use);
      byMachine.compute(measure.machineId, (key, old) -> left.equals(Resources.NONE) ? null : left);
    }
  }

  /** Nothing, for a container that has not been measured. */
  Resources of(Container container) {
    Measure measure = measures.get(ContainerId.of(container));
    return measure == null ? Resources.NONE : measure.use;
  }

  Resources on(String machineId) {
    return byMachine.getOrDefault(machineId, Resources.NONE);
  }

  Set<String> measuredMachines() {
    return byMachine.keySet();
  }

  boolean isBusy(Resources use, Machine machine) {
    return Machines.share(use, machine.capacity()) > busyAbove;
  }
}
