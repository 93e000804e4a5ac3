package dev.stowage.core.internal.search;

import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Scorer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What some parts give each machine of a set, for one kind of request.
 *
 * <p>The parts that are not normalized are kept as one sum. A normalized part is kept as it was
 * scored, since its value depends on which machines are feasible at the time. Machines for which
 * every such part is 0 get the same from them whatever happens, so only the best of those by its
 * sum can win. The rest are the <i>exceptions</i>, such as the few machines with a soft taint.
 */
final class ScoreTable {
  private final Supplier<MachineSet> upToDate;
  private final MachineSet machines;
  private final ChangeLog.Reader changes;
  private final IntConsumer scoreAgain = this::scoreAgain;
  private final Request example;
  private final Predicate<MachineState> fits;
  private final Term[] summed;
  private final NormalizedColumn[] normalized;

  /** Every machine's sum. Those that fit and are no exception take part in the ranking. */
  private final Leaderboard sums;

  /** The exceptions that fit. */
  private final BitSet exceptions = new BitSet();

  private record Term(long weight, Scorer scorer) {}

  /** The test of fit must give another answer only when the machine itself changes. */
  ScoreTable(
      Supplier<MachineSet> upToDate,
      Request example,
      Predicate<MachineState> fits,
      List<ScorePart> parts) {
    this.upToDate = upToDate;
    this.example = example;
    this.fits = fits;
    machines = upToDate.get();
    changes = machines.changes().readFromStart();
    summed =
        parts.stream()
            .filter(part -> part.normalizer().isEmpty())
            .map(part -> new Term(part.weight(), part.scorer().orElseThrow()))
            .toArray(Term[]::new);
    normalized =
        parts.stream()
            .filter(part -> part.normalizer().isPresent())
            .map(NormalizedColumn::new)
            .toArray(NormalizedColumn[]::new);
    sums = new Leaderboard(machines);
  }

  MachineSet machines() {
    return machines;
  }

  /** About how much memory it takes. */
  long bytes() {
    long bytes = (long) Long.BYTES * machines.limit();
    for (NormalizedColumn column : normalized) {
      bytes += column.bytes();
    }
    return bytes;
  }

  void catchUp() {
    sums.makeRoomFor(upToDate.get().limit());
    changes.catchUp(scoreAgain);
  }

  private void scoreAgain(int position) {
    MachineState machine = machines.find(position);
    boolean exception = false;
    if (machine == null || !fits.test(machine)) {
      sums.withdraw(position);
    } else {
      long sum = sumFor(machine);
      for (NormalizedColumn column : normalized) {
        long score = scoreBy(column, machine);
        column.set(position, score);
        exception |= score != 0;
      }
      sums.set(position, sum, !exception);
    }
    if (exception != exceptions.get(position)) {
      exceptions.flip(position);
    }
  }

  private long sumFor(MachineState machine) {
    long sum = 0;
    try {
      for (Term term : summed) {
        sum =
            Math.addExact(
                sum, Math.multiplyExact(term.weight, term.scorer.score(example, machine)));
      }
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
    return sum;
  }

  private long scoreBy(NormalizedColumn column, MachineState machine) {
    try {
      return column.scorer.score(example, machine);
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
  }

  /** Whether the sums alone cannot tell the best machine. */
  boolean needsNormalizing() {
    return !exceptions.isEmpty();
  }

  /** The machine with the best sum among those that fit, are allowed and are no exception. */
  @Nullable MachineState best(Predicate<MachineState> allowed) {
    int position = bestPosition(allowed);
    return position < 0 ? null : machines.get(position);
  }

  private int bestPosition(Predicate<MachineState> allowed) {
    return sums.first(position -> allowed.test(machines.get(position)));
  }

  /** The best of the {@link #best} machine and the allowed exceptions, by every part. */
  @Nullable MachineState bestNormalized(Predicate<MachineState> allowed) {
    int[] positions = new int[exceptions.cardinality() + 1];
    positions[0] = bestPosition(allowed);
    int count = positions[0] < 0 ? 0 : 1;
    long[] words = exceptions.toLongArray();
    for (int word = 0; word < words.length; word++) {
      for (long bits = words[word]; bits != 0; bits &= bits - 1) {
        positions[count++] = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
      }
    }
    IntPredicate feasible = position -> allowed.test(machines.get(position));
    long[] totals = totalsOf(positions, count, feasible);
    int best = -1;
    for (int i = 0; i < count; i++) {
      boolean better =
          best < 0
              || (totals[i] >= totals[best]
                  && Ranks.before(
                      totals[i],
                      machines.idRank(positions[i]),
                      totals[best],
                      machines.idRank(positions[best])));
      best = better && feasible.test(positions[i]) ? i : best;
    }
    return best < 0 ? null : machines.get(positions[best]);
  }

  /** The positions of all the machines that fit and are allowed. */
  int[] inIdOrder(Predicate<MachineState> allowed) {
    int[] positions = new int[machines.size()];
    int count = 0;
    for (int each : machines.positionsInIdOrder()) {
      if ((sums.takesPart(each) || exceptions.get(each)) && allowed.test(machines.get(each))) {
        positions[count++] = each;
      }
    }
    return Arrays.copyOf(positions, count);
  }

  /** What the parts give the feasible ones among the machines at the first of these positions. */
  long[] totalsOf(int[] positions, int count, IntPredicate feasible) {
    long[] totals = new long[count];
    for (int i = 0; i < count; i++) {
      totals[i] = sums.scoreOf(positions[i]);
    }
    for (NormalizedColumn column : normalized) {
      column.addTo(totals, positions, count, feasible);
    }
    return totals;
  }
}
