package dev.stowage.core.internal.search;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Scorer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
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
  private final Column[] summed;
  private final Column[] normalized;

  /** Every machine's sum. Those that fit and are no exception take part in the ranking. */
  private final Leaderboard sums;

  /** The exceptions that fit. */
  private final BitSet exceptions = new BitSet();

  private static final class Column {
    final Scorer scorer;
    final long weight;
    final @Nullable Normalizer normalizer;

    /** By position, if the part is normalized. Beyond its end, all are 0. */
    long[] scores = {};

    Column(ScorePart part) {
      scorer = part.scorer().orElseThrow();
      weight = part.weight();
      normalizer = part.normalizer().orElse(null);
    }

    long get(int position) {
      return position < scores.length ? scores[position] : 0;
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
  }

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
    List<Column> columns = parts.stream().map(Column::new).toList();
    summed = columns.stream().filter(each -> each.normalizer == null).toArray(Column[]::new);
    normalized = columns.stream().filter(each -> each.normalizer != null).toArray(Column[]::new);
    sums = new Leaderboard(machines);
  }

  MachineSet machines() {
    return machines;
  }

  /** About how much memory it takes. */
  long bytes() {
    long longs = machines.limit();
    for (Column column : normalized) {
      longs += column.scores.length;
    }
    return Long.BYTES * longs;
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
      for (Column column : normalized) {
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
      for (Column column : summed) {
        sum =
            Math.addExact(
                sum, Math.multiplyExact(column.weight, column.scorer.score(example, machine)));
      }
    } catch (RuntimeException e) {
      throw new ScoringFailure(e);
    }
    return sum;
  }

  private long scoreBy(Column column, MachineState machine) {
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

  /** The positions of the {@link #best} machine and of the allowed exceptions. */
  int[] contenders(Predicate<MachineState> allowed) {
    int[] positions = new int[exceptions.cardinality() + 1];
    positions[0] = bestPosition(allowed);
    int count = positions[0] < 0 ? 0 : 1;
    for (int each = exceptions.nextSetBit(0); each >= 0; each = exceptions.nextSetBit(each + 1)) {
      if (allowed.test(machines.get(each))) {
        positions[count++] = each;
      }
    }
    return Arrays.copyOf(positions, count);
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

  /** Adds the parts to a sheet of the machines at these positions. */
  void addTo(Sheet sheet, int[] positions) {
    for (int i = 0; i < positions.length; i++) {
      sheet.add(i, sums.scoreOf(positions[i]));
    }
    for (Column column : normalized) {
      long least = Long.MAX_VALUE;
      long most = Long.MIN_VALUE;
      for (int position : positions) {
        least = Math.min(least, column.get(position));
        most = Math.max(most, column.get(position));
      }
      Normalizer normalizer = requireNonNull(column.normalizer);
      // A part that gives every machine the same cannot change the winner.
      for (int i = 0; least < most && i < positions.length; i++) {
        long score = normalizer.normalize(column.get(positions[i]), least, most);
        sheet.add(i, Math.multiplyExact(column.weight, score));
      }
    }
  }
}
