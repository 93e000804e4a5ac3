package dev.stowage.core.internal.search;

import dev.stowage.core.internal.ledger.MachineSet;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * A score for each position of a set, in blocks of 64 that each know their leader.
 *
 * <p>There are many of these, and each is cold by the time that it is used again, so a change reads
 * only the small per-block arrays. A block whose leader falls back keeps the old rank as a bound,
 * and looks for its new leader only when that bound would win.
 */
final class Leaderboard {
  private static final int BLOCK = Long.SIZE;
  private static final int NOBODY = -1;

  private final MachineSet machines;
  private long[] scores = {};

  // For each block: a bit for each position that takes part, and a rank that none of them beats.
  private long[] takingPart = {};
  private long[] leadingScore = {};
  private long[] leadingIdRank = {};
  private int[] leader = {};

  Leaderboard(MachineSet machines) {
    this.machines = machines;
  }

  void makeRoomFor(int positions) {
    int had = leader.length;
    if (positions <= had * BLOCK) {
      return;
    }
    int blocks = Math.max((positions + BLOCK - 1) / BLOCK, had + had / 8);
    scores = Arrays.copyOf(scores, blocks * BLOCK);
    takingPart = Arrays.copyOf(takingPart, blocks);
    leadingScore = Arrays.copyOf(leadingScore, blocks);
    leadingIdRank = Arrays.copyOf(leadingIdRank, blocks);
    leader = Arrays.copyOf(leader, blocks);
    for (int block = had; block < blocks; block++) {
      elect(block);
    }
  }

  void set(int position, long score, boolean takesPart) {
    scores[position] = score;
    if (takesPart) {
      takingPart[position / BLOCK] |= bit(position);
      challenge(position);
    } else {
      withdraw(position);
    }
  }

  void withdraw(int position) {
    takingPart[position / BLOCK] &= ~bit(position);
  }

  boolean takesPart(int position) {
    return (takingPart[position / BLOCK] & bit(position)) != 0;
  }

  long scoreOf(int position) {
    return scores[position];
  }

  /** The best-ranked position that takes part and passes the test, or -1. */
  int first(IntPredicate test) {
    int best = top();
    if (best == NOBODY || test.test(best)) {
      return best;
    }
    // Its block is likely to have a good one, which then spares most of the others a look.
    int topBlock = best / BLOCK;
    best = improveOn(NOBODY, topBlock, test);
    for (int block = 0; block < leader.length; block++) {
      if (block != topBlock && beats(leadingScore[block], leadingIdRank[block], best)) {
        best = improveOn(best, block, test);
      }
    }
    return best;
  }

  private int top() {
    while (leader.length > 0) {
      int best = 0;
      long bestScore = leadingScore[0];
      for (int block = 1; block < leader.length; block++) {
        long score = leadingScore[block];
        if (score >= bestScore
            && (score > bestScore || leadingIdRank[block] < leadingIdRank[best])) {
          best = block;
          bestScore = score;
        }
      }
      int position = leader[best];
      if (position == NOBODY
          || (takesPart(position)
              && scores[position] == bestScore
              && machines.idRank(position) == leadingIdRank[best])) {
        return position;
      }
      elect(best);
    }
    return NOBODY;
  }

  private int improveOn(int best, int block, IntPredicate test) {
    for (long bits = takingPart[block]; bits != 0; bits &= bits - 1) {
      int position = block * BLOCK + Long.numberOfTrailingZeros(bits);
      if (beats(scores[position], machines.idRank(position), best) && test.test(position)) {
        best = position;
      }
    }
    return best;
  }

  private boolean beats(long score, long idRank, int position) {
    return position == NOBODY
        || Ranks.before(score, idRank, scores[position], machines.idRank(position));
  }

  private void elect(int block) {
    leadingScore[block] = Long.MIN_VALUE;
    leadingIdRank[block] = Long.MAX_VALUE;
    leader[block] = NOBODY;
    for (long bits = takingPart[block]; bits != 0; bits &= bits - 1) {
      challenge(block * BLOCK + Long.numberOfTrailingZeros(bits));
    }
  }

  private void challenge(int position) {
    int block = position / BLOCK;
    long score = scores[position];
    if (score >= leadingScore[block]
        && Ranks.before(
            score, machines.idRank(position), leadingScore[block], leadingIdRank[block])) {
      leadingScore[block] = score;
      leadingIdRank[block] = machines.idRank(position);
      leader[block] = position;
    }
  }

  private static long bit(int position) {
    return 1L << (position % BLOCK);
  }
}
