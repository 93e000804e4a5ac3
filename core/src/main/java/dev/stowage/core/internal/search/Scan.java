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
    Request request = admission.request();
    MachineState[] machines = ledger.fleet().inOrder();
    if (feasible.length != machines.length) {
      feasible = new int[machines.length];
      totals = new long[machines.length];
    }
    int count = 0;
    for (int slot = 0; slot < machines.length; slot++) {
      if (admission.admits(machines[slot]) && policy.veto(request, machines[slot]).isEmpty()) {
        feasible[count++] = slot;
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
