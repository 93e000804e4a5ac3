package dev.stowage.core.internal.plan;

import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Devices;
import dev.stowage.core.internal.ledger.ContainerRecord;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import org.jspecify.annotations.Nullable;

/** Takes a container from one state to another. */
record Move(String target, Transition transition) implements Step {
  @Override
  public @Nullable Refused apply(Transaction transaction) {
    Entry entry = transaction.find(target);
    if (entry == null) {
      return Refused.unknownContainer(target);
    }
    ContainerRecord container = entry.container();
    MachineState machine = entry.machine();
    if (!transition.startsFrom(container.state())) {
      return Refused.wrongState(container, transition.name());
    }
    if (transition.to == null) {
      transaction.forget(container);
      return null;
    }
    if (container.state() == ContainerState.STOPPED) {
      Request request = container.request();
      return transaction.reserve(
          entry,
          transaction.admission(request),
          machine,
          Devices.pick(request.gpus(), machine),
          transition.to);
    }
    if (container.state() == ContainerState.HELD_AHEAD) {
      return confirmAhead(transaction, container, machine);
    }
    transaction.put(entry, container.in(transition.to), machine);
    return null;
  }

  /** The hold must now fit beside everything but the holds ahead that came after it. */
  private @Nullable Refused confirmAhead(
      Transaction transaction, ContainerRecord hold, MachineState machine) {
    Transaction.Savepoint whatIf =
        transaction.lift(
            machine,
            each ->
                each.state() == ContainerState.HELD_AHEAD
                    && each.incarnation() >= hold.incarnation());
    Refused refused =
        Refused.unlessAdmitted(transaction.admission(hold.request()), machine, hold.devices());
    transaction.rollBackTo(whatIf);
    if (refused == null) {
      transaction.put(transaction.find(target), hold.in(ContainerState.RUNNING), machine);
    }
    return refused;
  }
}
