package dev.stowage.scheduler.internal.model;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import java.util.List;

/** A container as its machine knows it, where the ledger has no such record. */
public record ReportedContainer(
    Request request, String machineId, List<Integer> devices, long incarnation)
    implements Container {

  public static Container of(Container record, long incarnation) {
    return record.incarnation() == incarnation
        ? record
        : new ReportedContainer(
            record.request(), record.machineId(), record.devices(), incarnation);
  }

  @Override
  public ContainerState state() {
    return ContainerState.RUNNING;
  }
}
