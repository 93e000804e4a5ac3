package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import org.jspecify.annotations.Nullable;

/**
 * Every machine's score for one shape, in blocks of 64 slots that each know their leader.
 *
 * <p>A table is cold by the time its shape comes back, so a refresh reads only the small per-block
 * arrays. A block whose leader falls back keeps the old rank as a bound, and looks for its new
 * leader only when that bound would win.
 */
final class ShapeTable extends Fleet.Follower {
  private static final int BLOCK = Long.SIZE;
  private static final int NOBODY = Integer.MAX_VALUE;

  private final PlacementPolicy policy;
  private final Admission admission;
  private long[] scores = {};

  // For each block: a bit for each feasible slot, and a rank that none of them beats.
  private long[] feasible = {};
  private long[] leadingScore = {};
  private int[] leader = {};

  /** The admission must be local, so that it stays valid as the ledger changes. */
  ShapeTable(PlacementPolicy policy, Admission admission) {
    this.policy = policy;
    this.admission = admission;
  }

  @Nullable MachineState best(Fleet fleet) {
    MachineState[] machines = catchUp(fleet);
    while (true) {
      long bestScore = Long.MIN_VALUE;
      int best = NOBODY;
      for (int block = 0; block < leader.length; block++) {
        if (leadingScore[block] > bestScore || (best == NOBODY && leader[block] != NOBODY)) {
          bestScore = leadingScore[block];
          best = leader[block];
        }
      }
      if (best == NOBODY) {
        return null;
      }
      if ((feasible[best / BLOCK] & bit(best)) != 0 && scores[best] == bestScore) {
        return machines[best];
      }
      elect(best / BLOCK);
    }
  }

  @Override
  protected void reset(int machineCount) {
    int blocks = (machineCount + BLOCK - 1) / BLOCK;
    scores = new long[machineCount];
    feasible = new long[blocks];
    leadingScore = new long[blocks];
    leader = new int[blocks];
    for (int block = 0; block < blocks; block++) {
      elect(block);
    }
  }

  @Override
  protected void refresh(MachineState machine) {
    int slot = machine.slot();
    if (admission.admits(machine) && policy.veto(admission.request(), machine).isEmpty()) {
      long score = policy.score(admission.request(), machine);
      scores[slot] = score;
      feasible[slot / BLOCK] |= bit(slot);
      challenge(slot, score);
    } else {
      feasible[slot / BLOCK] &= ~bit(slot);
    }
  }

  private void elect(int block) {
    leadingScore[block] = Long.MIN_VALUE;
    leader[block] = NOBODY;
    for (long bits = feasible[block]; bits != 0; bits &= bits - 1) {
      int slot = block * BLOCK + Long.numberOfTrailingZeros(bits);
      challenge(slot, scores[slot]);
    }
  }

  private void challenge(int slot, long score) {
    int block = slot / BLOCK;
    if (score > leadingScore[block] || (score == leadingScore[block] && slot < leader[block])) {
      leadingScore[block] = score;
      leader[block] = slot;
    }
  }

  private static long bit(int slot) {
    return 1L << (slot % BLOCK);
  }
}
