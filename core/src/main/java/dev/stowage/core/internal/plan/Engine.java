package dev.stowage.core.internal.plan;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.PolicyInstances;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.GpuRequest;
import java.util.List;

/** What the transactions of one cluster share. */
public final class Engine {
  final Ledger ledger;
  final Topology topology;
  final PolicyInstances policies;
  final boolean gpuSharing;

  /** Where the last search for a machine that could ever fit ended. The next usually ends there. */
  private int lastLargeEnough;

  public Engine(Ledger ledger, Topology topology, PolicyInstances policies, boolean gpuSharing) {
    this.ledger = ledger;
    this.topology = topology;
    this.policies = policies;
    this.gpuSharing = gpuSharing;
  }

  public Request asBooked(Request request) {
    if (gpuSharing || request.gpus().devices() != 1) {
      return request;
    }
    return request.toBuilder().gpus(GpuRequest.whole(1).ofModels(request.gpus().models())).build();
  }

  boolean anyCouldEverAdmit(Admission admission, List<MachineState> choices) {
    MachineSet all = ledger.fleet().all();
    if (choices.size() < all.size()) {
      return choices.stream().anyMatch(admission::couldEverAdmit);
    }
    // By slot, as id order might first have to be brought up to date.

    for (int i = 0; i < all.limit(); i++) {
      int slot = (lastLargeEnough + i) % all.limit();
      MachineState machine = all.find(slot);
      if (machine != null && admission.couldEverAdmit(machine)) {
        lastLargeEnough = slot;
        return true;
      }
    }
    return false;
  }
}
