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

  Scan(PlacementPolicy policy, Ledger ledger) {
    this.policy = policy;
    this.ledger = ledger;
  }

  @Override
  public @Nullable MachineState best(Admission admission) {
    Request request = admission.request();
    MachineState[] machines = ledger.fleet().inOrder();
    int[] feasible = new int[machines.length];
    int count = 0;
    for (int slot = 0; slot < machines.length; slot++) {
      if (admission.admits(machines[slot]) && policy.veto(request, machines[slot]).isEmpty()) {
        feasible[count++] = slot;
      }
    }
    if (count == 0) {
      return null;
    }
    Sheet sheet = new Sheet(request, ledger, feasible, count, null);
    policy.scoreAll(sheet);
    return sheet.best();
  }

  @Override
  public void forgetScores() {}
}
