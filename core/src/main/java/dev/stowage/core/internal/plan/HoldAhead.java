package dev.stowage.core.internal.plan;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.Devices;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.policy.GuardedPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Claims room that is not free yet. It is checked against the machine's other holds alone; which
 * containers will stay is not known, so affinity and spread wait for the confirmation.
 *
 * @param policy one that may veto the machine, seen with only its holds, and learns of the request
 */
record HoldAhead(Request request, String machineId, List<Integer> devices, @Nullable String policy)
    implements Arrival {
  @Override
  public @Nullable Refused arrive(
      Transaction transaction, @Nullable Entry entry, MachineState machine) {
    List<Integer> emptiest = new ArrayList<>(Devices.emptiestFirst(machine));

    GuardedPolicy asked = policy == null ? null : transaction.policy(policy);
    Transaction.Savepoint whatIf = transaction.lift(machine, HoldAhead::runs);
    Admission admission = Admission.ignoringNeighbours(transaction.granted(request));
    Request granted = admission.request();
    emptiest.retainAll(Set.copyOf(Devices.candidates(granted.gpus(), machine)));
    List<Integer> awaited = devices.isEmpty() ? Devices.first(granted.gpus(), emptiest) : devices;
    Refused refused = Refused.unlessAdmitted(admission, machine, awaited);
    if (refused == null && asked != null) {
      refused = Refused.ifVetoed(asked, granted, machine);
      transaction.teach(asked, granted, false);
    }
    transaction.rollBackTo(whatIf);

    if (refused == null) {
      transaction.put(
          entry,
          transaction.incarnate(granted, machine, awaited, ContainerState.HELD_AHEAD),
          machine);
    }
    return refused;
  }

  /** Whether a container that takes room is no hold. */
  static boolean runs(Container container) {
    return !Transition.CONFIRM.startsFrom(container.state());
  }
}
