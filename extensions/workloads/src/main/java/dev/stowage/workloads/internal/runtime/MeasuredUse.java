package dev.stowage.workloads.internal.runtime;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The CPU and memory that containers are measured to use, summed by machine. */
public final class MeasuredUse {
  /** A use up to this always counts in full, whatever others report. */
  private static final long OWN = 1L << 46;

  /** What all uses together may count beyond that, so that no sum can overflow. */
  private static final long SHARED = 1L << 61;

  private record Measure(String machineId, Resources use) {}

  private final double busyAbove;
  private final Map<ContainerId, Measure> measures = new HashMap<>();
  private final Map<String, Resources> byMachine = new TreeMap<>();
  private Resources spare = Resources.of(SHARED, SHARED);

  public MeasuredUse(double busyAbove) {
    this.busyAbove = busyAbove;
  }

  public void report(Container container, Resources use) {
    ContainerId id = ContainerId.of(container);
    forget(id);
    Resources counted =
        Resources.of(
            Math.min(OWN + spare.milliCpu(), use.milliCpu()),
            Math.min(OWN + spare.memoryBytes(), use.memoryBytes()));
    spare = spare.minus(beyondOwn(counted));
    measures.put(id, new Measure(container.machineId(), counted));
    byMachine.merge(container.machineId(), counted, Resources::plus);
  }

  public void forget(ContainerId id) {
    Measure measure = measures.isEmpty() ? null : measures.remove(id);
    if (measure != null) {
      spare = spare.plus(beyondOwn(measure.use));
      Resources left = on(measure.machineId).minus(measure.use);
      byMachine.compute(measure.machineId, (key, old) -> left.equals(Resources.NONE) ? null : left);
    }
  }

  private static Resources beyondOwn(Resources use) {
    return Resources.of(Math.max(0, use.milliCpu() - OWN), Math.max(0, use.memoryBytes() - OWN));
  }

  /** Nothing, for a container that has not been measured. */
  public Resources of(Container container) {
    Measure measure = measures.get(ContainerId.of(container));
    return measure == null ? Resources.NONE : measure.use;
  }

  public Resources on(String machineId) {
    return byMachine.getOrDefault(machineId, Resources.NONE);
  }

  public Set<String> measuredMachines() {
    return byMachine.keySet();
  }

  public boolean isBusy(Resources use, Machine machine) {
    return Shares.of(use, machine.capacity()) > busyAbove;
  }
}
