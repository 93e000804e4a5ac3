package dev.stowage.core.internal.plan;

import dev.stowage.core.Container;
import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.MachineState;
import org.jspecify.annotations.Nullable;

/** A step that brings a request to a named machine. */
interface Arrival extends Step {
  Request request();

  String machineId();

  /** Takes over once the machine is known to exist and the name to be free. */
  @Nullable Refused arrive(Transaction transaction, @Nullable Entry entry, MachineState machine);

  /** Whether the step may replace a live container of the same name. */
  default boolean replaces(Container live) {
    return false;
  }

  @Override
  default @Nullable Refused apply(Transaction transaction) {
    MachineState machine = transaction.findMachine(machineId());
    if (machine == null) {
      return Refused.unknownMachine(machineId());
    }
    Entry entry = transaction.find(request().name());
    if (entry != null && entry.takesRoom() && !replaces(entry.container())) {
      return Refused.nameInUse(entry.container());
    }
    return arrive(transaction, entry, machine);
  }
}
