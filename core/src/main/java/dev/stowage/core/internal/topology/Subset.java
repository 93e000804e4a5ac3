package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.collect.IntCounts;
import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;

/** The machines that pass a filter, brought up to date from the fleet's logs when it is used. */
final class Subset {
  private final MachineFilter filter;
  private final MachineSet fleet;
  private final ChangeLog.Reader descriptions;
  private final ChangeLog.Reader changes;
  private final MachineSet members = new MachineSet();

  /** By slot, one more than a member's position. */
  private final IntCounts positions = new IntCounts();

  Subset(MachineFilter filter, Fleet fleet, Candidates candidates) {
    this.filter = filter;
    this.fleet = fleet.all();
    descriptions = fleet.descriptions().readFromNow();
    changes = fleet.all().changes().readFromNow();
    candidates.inIdOrder().forEach(machine -> testAgain(machine.slot()));
  }

  /** Always the same set, whose log has by now told of every change to its members. */
  MachineSet members() {
    descriptions.catchUp(this::testAgain);
    changes.catchUp(this::passOn);
    return members;
  }

  /** The positions that it has room for. */
  int limit() {
    return members.limit();
  }

  private void testAgain(int slot) {
    int position = positions.get(slot) - 1;
    MachineState machine = fleet.find(slot);
    if (position >= 0) {
      members.remove(position);
    }
    positions.put(slot, machine != null && filter.matches(machine) ? members.add(machine) + 1 : 0);
  }

  private void passOn(int slot) {
    int position = positions.get(slot) - 1;
    if (position >= 0) {
      members.changed(position);
    }
  }
}
