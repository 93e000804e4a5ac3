package dev.stowage.core.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import org.jspecify.annotations.Nullable;

/** Puts a request where a policy prefers. */
record Place(Request request, String policy, ContainerState state) implements Step {
  @Override
  public @Nullable Refused apply(Transaction transaction) {
    GuardedPolicy chooser = transaction.policy(policy);
    Entry entry = transaction.find(request.name());
    if (entry != null && entry.takesRoom()) {
      return Refused.nameInUse(entry.container());
    }
    Admission admission = transaction.admission(request);
    Request granted = admission.request();
    MachineState machine = chooser.choose(admission);
    transaction.teach(chooser, granted, machine == null);
    if (machine == null) {
      return Refused.noMachine(granted, transaction.anyCouldEverAdmit(admission));
    }

    return transaction.reserve(
        entry, admission, machine, chooser.chooseGpus(granted, machine), state);
  }

  @Override
  public Step pinned(Transaction transaction) {
    Container placed = requireNonNull(transaction.find(request.name())).container();
    return new PlaceOn(request, placed.machineId(), state, placed.devices(), policy);
  }
}
