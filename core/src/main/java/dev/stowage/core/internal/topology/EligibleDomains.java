package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.collect.IntCounts;
import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;

/** Counts the domains that have a machine which passes a filter: those that a spread compares. */
final class EligibleDomains {
  private final MachineFilter filter;
  private final Domains domains;
  private final MachineSet fleet;
  private final ChangeLog.Reader descriptions;

  /** By slot, one more than the id of the domain that the machine is counted in. */
  private final IntCounts countedIn = new IntCounts();

  private final IntCounts machinesByDomain = new IntCounts();

  EligibleDomains(MachineFilter filter, Domains domains, Fleet fleet, Candidates candidates) {
    this.filter = filter;
    this.domains = domains;
    this.fleet = fleet.all();
    descriptions = fleet.descriptions().readFromNow();
    candidates.inIdOrder().forEach(machine -> testAgain(machine.slot()));
  }

  int count() {
    descriptions.catchUp(this::testAgain);
    return machinesByDomain.size();
  }

  int machineCount() {
    return countedIn.size();
  }

  private void testAgain(int slot) {
    MachineState machine = fleet.find(slot);
    int was = countedIn.get(slot) - 1;
    int now = machine != null && filter.matches(machine) ? domains.of(machine) : Domains.NONE;
    if (was != Domains.NONE) {
      machinesByDomain.add(was, -1);
    }
    if (now != Domains.NONE) {
      machinesByDomain.add(now, 1);
    }
    countedIn.put(slot, now + 1);
  }
}
