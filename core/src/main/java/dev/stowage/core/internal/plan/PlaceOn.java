package dev.stowage.core.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.Devices;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts a request on one machine.
 *
 * @param devices those chosen earlier, or null to pick them now
 * @param chosenBy the policy that chose the machine in a trial, and so learns of the request now
 */
record PlaceOn(
    Request request,
    String machineId,
    ContainerState state,
    @Nullable List<Integer> devices,
    @Nullable String chosenBy)
    implements Arrival {
  @Override
  public @Nullable Refused arrive(
      Transaction transaction, @Nullable Entry entry, MachineState machine) {
    Admission admission = transaction.admission(request);
    if (chosenBy != null) {
      transaction.teach(transaction.policy(chosenBy), admission.request());
    }
    return transaction.reserve(
        entry,
        admission,
        machine,
        devices != null ? devices : Devices.pick(admission.request().gpus(), machine),
        state);
  }

  @Override
  public Step pinned(Transaction transaction) {
    return new PlaceOn(
        request,
        machineId,
        state,
        requireNonNull(transaction.find(request.name())).container().devices(),
        chosenBy);
  }
}
