package dev.stowage.core.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.Devices;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts a request on one machine.
 *
 * @param devices those chosen earlier, or null to pick them now
 * @param chosenBy the policy that chose the machine in a trial, which may still veto it, and learns
 *     of the request now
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
      GuardedPolicy policy = transaction.policy(chosenBy);
      Optional<Reason> veto =
          admission.admits(machine) ? policy.veto(admission.request(), machine) : Optional.empty();
      if (veto.isPresent()) {
        return Refused.onMachine(request, machine, true, List.of(veto.get()));
      }
      transaction.teach(policy, admission.request(), false);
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
