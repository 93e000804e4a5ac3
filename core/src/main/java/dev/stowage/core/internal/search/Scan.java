package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import org.jspecify.annotations.Nullable;

/** Filters and scores every machine. This is what the other searches must agree with. */
final class Scan implements Search {
  private final PlacementPolicy policy;
  private final Ledger ledger;

  // Kept between requests, as fresh arrays would push the machines out of the cache.
  private int[] feasible = {};
  private long[] totals = {};

  Scan(PlacementPolicy policy, Ledger ledger) {
    this.policy = policy;
    this.ledger = ledger;
  }

  @Override
  public @Nullable MachineState best(Admission admission) {
    return best(admission, ledger.fleet().inOrder());
  }

  @Nullable MachineState best(Admission admission, MachineState[] machines) {
    Request request = admission.request();
    if (feasible.length != machines.length) {
      feasible = new int[machines.length];
      totals = new long[machines.length];
    }
    int count = 0;
    for (MachineState machine : machines) {
      if (admission.admits(machine) && policy.veto(request, machine).isEmpty()) {
        feasible[count++] = machine.slot();
      }
    }
    if (count == 0) {
      return null;
    }
    Sheet sheet = new Sheet(request, ledger, feasible, count, totals, null);
    policy.scoreAll(sheet);
    return sheet.best();
  }

  @Override
  public void forgetScores() {}
}
