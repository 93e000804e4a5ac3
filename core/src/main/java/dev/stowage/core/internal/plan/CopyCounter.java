package dev.stowage.core.internal.plan;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.List;

/** Counts the copies of a request that fit, by placing them in a dry run. */
final class CopyCounter {
  private final Transaction transaction;
  private final Request request;
  private final GuardedPolicy policy;
  private long lastSuffix;

  CopyCounter(Transaction transaction, Request request, GuardedPolicy policy) {
    this.transaction = transaction;
    this.request = request;
    this.policy = policy;
  }

  int count(List<MachineState> machines, int limit) {
    int copies = 0;
    Admission admission = nextCopy();
    // Under a spread, a copy on one machine can open another that was passed over. So go round
    // until every machine has refused in a row.
    for (int index = 0, refusals = 0; copies < limit && refusals < machines.size(); ) {
      MachineState machine = machines.get(index);
      Request copy = admission.request();
      if (admission.admits(machine) && policy.veto(copy, machine).isEmpty()) {
        transaction
            .apply(
                new PlaceOn(
                    copy,
                    machine.id(),
                    ContainerState.RUNNING,
                    policy.chooseGpus(copy, machine),
                    null))
            .orThrow();
        admission = nextCopy();
        copies++;
        refusals = 0;
      } else {
        refusals++;
        index = (index + 1) % machines.size();
      }
    }
    return copies;
  }

  private Admission nextCopy() {
    String name;
    do {
      name = request.name() + "#" + ++lastSuffix;
    } while (transaction.find(name) != null);
    return transaction.admission(request.named(name));
  }
}
