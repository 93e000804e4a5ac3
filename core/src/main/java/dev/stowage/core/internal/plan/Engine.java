package dev.stowage.core.internal.plan;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.PolicyInstances;
import dev.stowage.core.internal.topology.Candidates;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.GpuRequest;

/** What the transactions of one cluster share. */
public final class Engine {
  private static final int LISTED_BELOW_ONE_IN = 32;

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

  /** The hard constraints on a request as it would be booked. */
  Admission admission(Request request) {
    return Admission.of(asBooked(request), topology);
  }

  boolean anyCouldEverAdmit(Admission admission) {
    MachineSet all = ledger.fleet().all();
    Candidates candidates = topology.candidates(admission.request().machineSelector());
    // Where many machines match, one is found sooner than they could be listed.
    if (candidates.size() < all.size() / LISTED_BELOW_ONE_IN) {
      return candidates.inIdOrder().stream().anyMatch(admission::couldEverAdmit);
    }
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
