package dev.stowage.core.internal.search;

import dev.stowage.spi.Normalizer;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Scorer;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** One normalized part's raw scores in a table. */
final class NormalizedColumn {
  private static final int REMEMBERED_BITS = 7;

  final Scorer scorer;
  private final long weight;
  private final Normalizer normalizer;

  /** By position. Beyond its end, all are 0. */
  private long[] scores = {};

  NormalizedColumn(ScorePart part) {
    scorer = part.scorer().orElseThrow();
    weight = part.weight();
    normalizer = part.normalizer().orElseThrow();
  }

  long bytes() {
    return (long) Long.BYTES * scores.length;
  }

  void set(int position, long score) {
    if (position >= scores.length) {
      if (score == 0) {
        return;
      }
      scores = Arrays.copyOf(scores, Math.max(position + 1, 2 * scores.length));
    }
    scores[position] = score;
  }

  private long get(int position) {
    return position < scores.length ? scores[position] : 0;
  }

  /**
   * Adds the part to the totals of the feasible ones among some machines. The totals of the others
   * mean nothing afterwards.
   *
   * @param feasible asked only of a position that would widen the range, as asking is the slow part
   */
  void addTo(long[] totals, int[] positions, int count, IntPredicate feasible) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long score = get(positions[i]);
      if ((score < least || score > most) && feasible.test(positions[i])) {
        least = Math.min(least, score);
        most = Math.max(most, score);
      }
    }
    // A part that gives every machine the same cannot change the winner.
    if (least >= most) {
      return;
    }
    // Many machines have the same score, and a normalizer usually divides.
    long[] known = new long[2 << REMEMBERED_BITS];
    long ofLeast = weighted(least, least, most);
    for (int at = 0; at < known.length; at += 2) {
      known[at] = least;
      known[at + 1] = ofLeast;
    }
    try {
      for (int i = 0; i < count; i++) {
        long score = get(positions[i]);
        if (score >= least && score <= most) {
          int at = 2 * (int) ((score * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - REMEMBERED_BITS));
          if (known[at] != score) {
            known[at] = score;
            known[at + 1] = weighted(score, least, most);
          }
          totals[i] = Math.addExact(totals[i], known[at + 1]);
        }
      }
    } catch (ArithmeticException maybeOnAnInfeasibleMachine) {
      throw new ScoringFailure(maybeOnAnInfeasibleMachine);
    }
  }

  private long weighted(long score, long least, long most) {
    try {
      return Math.multiplyExact(weight, normalizer.normalize(score, least, most));
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
  }
}
