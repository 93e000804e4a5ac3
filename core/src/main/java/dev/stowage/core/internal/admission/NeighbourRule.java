package dev.stowage.core.internal.admission;

import dev.stowage.core.Reason;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Domain;
import dev.stowage.core.internal.topology.Domains;
import java.util.List;

/**
 * A hard constraint that depends on the containers in a machine's domain, and so gives one answer
 * for all the machines of that domain. Valid until the ledger next changes.
 */
public interface NeighbourRule {
  Domains domains();

  /** Takes a domain's id, or {@link Domains#NONE} for the machines without the key. */
  boolean admitsDomain(int domain);

  default boolean admits(MachineState machine) {
    return admitsDomain(domains().of(machine));
  }

  /** Some domains that include all those which it admits. */
  default List<Domain> possibleDomains() {
    return domains().all();
  }

  /** The size of {@link #possibleDomains}, without listing them. */
  default int possibleDomainCount() {
    return domains().all().size();
  }

  /** Asked only of a machine that is not admitted. */
  Reason reasonAgainst(MachineState machine);

  /** False if the machine lacks a topology key that the rule needs. */
  default boolean couldEverAdmit(MachineState machine) {
    return domains().of(machine) != Domains.NONE;
  }
}
