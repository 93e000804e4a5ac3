package dev.stowage.core.internal.plan;

import dev.stowage.core.Container;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Claims room on the machine that a policy would prefer if each had nothing but its holds.
 *
 * @param among the machines to choose from, or null for all
 */
record HoldAheadByPolicy(Request request, String policy, @Nullable List<String> among)
    implements Step {
  @Override
  public @Nullable Refused apply(Transaction transaction) {
    GuardedPolicy chooser = transaction.policy(policy);
    Entry entry = transaction.find(request.name());
    if (entry != null && entry.takesRoom()) {
      return Refused.nameInUse(entry.container());
    }
    Admission admission = Admission.ignoringNeighbours(transaction.granted(request));
    List<MachineState> choices = transaction.choices(request, among);
    Transaction.Savepoint whatIf = transaction.savepoint();
    choices.forEach(each -> transaction.lift(each, HoldAhead::runs));
    MachineState machine = chooser.chooseAmong(admission, choices);
    Refused refused =
        machine == null ? Place.refusal(transaction, chooser, admission, among) : null;
    transaction.rollBackTo(whatIf);
    return machine == null
        ? refused
        : new HoldAhead(request, machine.id(), List.of(), policy)
            .arrive(transaction, entry, machine);
  }

  @Override
  public Step pinned(Transaction transaction) {
    Container held = transaction.container(request.name());
    return new HoldAhead(request, held.machineId(), held.devices(), policy);
  }
}
