package dev.stowage.core.internal.plan;

import static java.util.Objects.requireNonNull;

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
    List<MachineState> choices = among == null ? null : transaction.findMachines(among);
    MachineState machine =
        choices == null ? chooser.choose(admission) : chooser.chooseAmong(admission, choices);
    transaction.teach(chooser, granted, machine == null);
    if (machine == null) {
      Optional<Reason> veto = chooser.firstVeto(admission, choices);
      if (veto.isPresent()) {
        return new Refused(Refusal.Kind.NOT_NOW, 0, granted.name(), List.of(veto.get()));
      }
      return Refused.noMachine(
          granted,
          choices == null
              ? transaction.anyCouldEverAdmit(admission)
              : choices.stream().anyMatch(admission::couldEverAdmit));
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
