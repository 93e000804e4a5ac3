package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@link ScoreScope#MACHINE}: keeps the machines ranked, and takes the first that will do.
 */
final class IndexSearch extends Fleet.Follower implements Search {
  private static final Request EMPTY = Request.of("(any request)", Resources.NONE);

  private final PlacementPolicy policy;
  private final Fleet fleet;
  private final Scan scan;
  private RankTree ranks = new RankTree(0);

  IndexSearch(PlacementPolicy policy, Ledger ledger) {
    this.policy = policy;
    this.fleet = ledger.fleet();
    this.scan = new Scan(policy, ledger);
  }

  @Override
  public @Nullable MachineState best(Admission admission) {
    MachineState[] machines;
    try {
      machines = catchUp(fleet);
    } catch (RuntimeException maybeOnAnInfeasibleMachine) {
      // The scan scores only feasible machines, and throws again if it was one of those.
      return scan.best(admission);
    }
    Request request = admission.request();
    Resources asked = request.resources();
    int slot =
        ranks.first(
            asked.milliCpu(),
            asked.memoryBytes(),
            asked.milliGpu(),
            each ->
                admission.admits(machines[each]) && policy.veto(request, machines[each]).isEmpty());
    return slot < 0 ? null : machines[slot];
  }

  @Override
  public void forgetScores() {
    invalidate();
  }

  @Override
  protected void reset(int machineCount) {
    ranks = new RankTree(machineCount);
  }

  @Override
  protected void refresh(MachineState machine) {
    // Floored only here, so that a request for none of an overcommitted resource still passes.
    ranks.put(
        machine.slot(),
        policy.score(EMPTY, machine),
        Math.max(0, machine.freeMilliCpu()),
        Math.max(0, machine.freeMemory()),
        Math.max(0, machine.otherFree().milliGpu()));
  }
}
