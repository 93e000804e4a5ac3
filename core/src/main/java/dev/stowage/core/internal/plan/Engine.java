package dev.stowage.core.internal.plan;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.PolicyInstances;
import dev.stowage.spi.GpuRequest;

/** What the transactions of one cluster share. */
public final class Engine {
  final Ledger ledger;
  final PolicyInstances policies;
  final boolean gpuSharing;

  /** Where the last search for a machine that could ever fit ended. The next usually ends there. */
  private int lastLargeEnough;

  public Engine(Ledger ledger, PolicyInstances policies, boolean gpuSharing) {
    this.ledger = ledger;
    this.policies = policies;
    this.gpuSharing = gpuSharing;
  }

  public Request asBooked(Request request) {
    if (gpuSharing || request.gpus().devices() != 1) {
      return request;
    }
    return request.toBuilder().gpus(GpuRequest.whole(1).ofModels(request.gpus().models())).build();
  }

  boolean anyCouldEverAdmit(Admission admission) {
    MachineState[] machines = ledger.fleet().inOrder();
    for (int i = 0; i < machines.length; i++) {
      int slot = (lastLargeEnough + i) % machines.length;
      if (admission.couldEverAdmit(machines[slot])) {
        lastLargeEnough = slot;
        return true;
      }
    }
    return false;
  }
}
