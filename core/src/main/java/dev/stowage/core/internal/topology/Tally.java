package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.collect.IntCounts;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * How many containers of some kind each machine has, and each domain of the keys that were lately
 * asked about.
 */
final class Tally {
  private static final int MAX_SUMS = 16;

  /** Counts by domain, of the containers on machines that pass the filter. */
  private record Sum(MachineFilter filter, DomainTally counts) {}

  private final MachineSet fleet;
  private final IntCounts bySlot = new IntCounts();

  /** Oldest first. */
  private final List<Sum> sums = new ArrayList<>(2);

  Tally(MachineSet fleet) {
    this.fleet = fleet;
  }

  void add(MachineState machine, int delta) {
    bySlot.add(machine.slot(), delta);
    for (int i = 0; i < sums.size(); i++) {
      Sum sum = sums.get(i);
      if (sum.filter.matches(machine)) {
        sum.counts.add(machine, delta);
      }
    }
  }

  boolean isEmpty() {
    return bySlot.size() == 0;
  }

  /** Counts that are summed once, and then follow the containers. */
  DomainTally per(Domains domains, MachineFilter filter) {
    for (Sum sum : sums) {
      if (sum.counts.domains() == domains && sum.filter.equals(filter)) {
        return sum.counts;
      }
    }
    if (sums.size() == MAX_SUMS) {
      sums.remove(0);
    }
    DomainTally counts = sum(domains, filter::matches);
    sums.add(new Sum(filter, counts));
    return counts;
  }

  /** Counts as of now, for a test that cannot be compared with another. */
  DomainTally sum(Domains domains, Predicate<? super MachineState> counted) {
    DomainTally counts = new DomainTally(domains);
    bySlot.forEach(
        (slot, count) -> {
          if (counted.test(fleet.get(slot))) {
            counts.add(fleet.get(slot), count);
          }
        });
    return counts;
  }

  /** Stops keeping counts for domains that no longer follow the fleet. */
  void forget(Domains domains) {
    sums.removeIf(sum -> sum.counts.domains() == domains);
  }
}
