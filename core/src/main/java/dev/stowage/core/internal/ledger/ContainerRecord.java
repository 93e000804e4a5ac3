package dev.stowage.core.internal.ledger;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import java.util.List;

/** A container as the ledger stores it. */
public record ContainerRecord(
    Request request,
    String machineId,
    List<Integer> devices,
    ContainerState state,
    long incarnation)
    implements Container {

  @Override
  public String toString() {
    return request
        + " "
        + state
        + " on "
        + machineId
        + (devices.isEmpty() ? "" : " " + devices)
        + ", incarnation "
        + incarnation;
  }

  public ContainerRecord in(ContainerState next) {
    return new ContainerRecord(request, machineId, devices, next, incarnation);
  }
}
