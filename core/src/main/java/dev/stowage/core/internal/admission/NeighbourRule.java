package dev.stowage.core.internal.admission;

import dev.stowage.core.Reason;
import dev.stowage.core.internal.ledger.MachineState;

/** A hard constraint that depends on the containers in a machine's domain. */
interface NeighbourRule {
  boolean admits(MachineState machine);

  /** Asked only of a machine that is not admitted. */
  Reason reasonAgainst(MachineState machine);

  /** False if the machine lacks a topology key that the rule needs. */
  boolean couldEverAdmit(MachineState machine);
}
