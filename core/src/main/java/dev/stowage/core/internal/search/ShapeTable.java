package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Every machine's score for one shape, under a tournament that keeps the winner at its root. */
final class ShapeTable extends Fleet.Follower {
  private static final int NOBODY = -1;

  private final PlacementPolicy policy;
  private final Admission admission;
  private long[] scores = {};

  /** Node n has the better of nodes 2n and 2n+1. Slot s plays at node {@code scores.length + s}. */
  private int[] winners = {};

  /** The admission must be local, so that it stays valid as the ledger changes. */
  ShapeTable(PlacementPolicy policy, Admission admission) {
    this.policy = policy;
    this.admission = admission;
  }

  @Nullable MachineState best(Fleet fleet) {
    MachineState[] machines = catchUp(fleet);
    return machines.length == 0 || winners[1] == NOBODY ? null : machines[winners[1]];
  }

  @Override
  protected void reset(int machineCount) {
    scores = new long[machineCount];
    winners = new int[2 * machineCount];
    Arrays.fill(winners, NOBODY);
  }

  @Override
  protected void refresh(MachineState machine) {
    int slot = machine.slot();
    int node = scores.length + slot;
    if (admission.admits(machine) && policy.veto(admission.request(), machine).isEmpty()) {
      scores[slot] = policy.score(admission.request(), machine);
      winners[node] = slot;
    } else if (winners[node] == NOBODY) {
      return;
    } else {
      winners[node] = NOBODY;
    }
    for (node /= 2; node > 0; node /= 2) {
      int winner = better(winners[2 * node], winners[2 * node + 1]);
      if (winner == winners[node] && winner != slot) {
        return;
      }
      winners[node] = winner;
    }
  }

  private int better(int one, int other) {
    if (one == NOBODY || other == NOBODY) {
      return Math.max(one, other);
    }
    return scores[one] > scores[other] || (scores[one] == scores[other] && one < other)
        ? one
        : other;
  }
}
