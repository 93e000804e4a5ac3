package dev.stowage.core.internal.plan;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Reason;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts a request where a policy prefers.
 *
 * @param among the machines to choose from, or null for all
 */
record Place(Request request, String policy, ContainerState state, @Nullable List<String> among)
    implements Step {
  @Override
  public @Nullable Refused apply(Transaction transaction) {
    GuardedPolicy chooser = transaction.policy(policy);
    Entry entry = transaction.find(request.name());
    if (entry != null && entry.takesRoom()) {
      return Refused.nameInUse(entry.container());
    }
    Admission admission = transaction.admission(request);
    Request granted = admission.request();
    MachineState machine =
        among == null
            ? chooser.choose(admission)
            : chooser.chooseAmong(admission, transaction.choices(granted, among));
    if (machine == null) {
      return refusal(transaction, chooser, admission, among);
    }
    transaction.teach(chooser, granted, false);
    return transaction.reserve(
        entry, admission, machine, chooser.chooseGpus(granted, machine), state);
  }

  /** Why a policy found no machine among its choices. It learns of the request all the same. */
  static Refused refusal(
      Transaction transaction,
      GuardedPolicy chooser,
      Admission admission,
      @Nullable List<String> among) {
    Request request = admission.request();
    transaction.teach(chooser, request, true);
    Supplier<List<MachineState>> choices = () -> transaction.choices(request, among);
    Optional<Reason> veto = chooser.firstVeto(admission, choices);
    if (veto.isPresent()) {
      return new Refused(Refusal.Kind.NOT_NOW, 0, request.name(), List.of(veto.get()));
    }
    if (among == null) {
      return Refused.noMachine(request, transaction.anyCouldEverAdmit(admission));
    }
    List<MachineState> named = choices.get();
    return named.isEmpty()
        ? Refused.noneExists(request, among)
        : Refused.noMachine(request, named.stream().anyMatch(admission::couldEverAdmit));
  }

  @Override
  public Step pinned(Transaction transaction) {
    Container placed = transaction.container(request.name());
    return new PlaceOn(request, placed.machineId(), state, placed.devices(), policy);
  }
}
