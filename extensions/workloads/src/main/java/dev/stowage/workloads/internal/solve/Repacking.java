package dev.stowage.workloads.internal.solve;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Branch and bound over whole machines: some machine holds the largest item that is left, and it
 * may as well be full. It is exact unless its budget runs out.
 */
final class Repacking {
  private static final long EFFORT = 1_000_000;
  private static final long EFFORT_PER_TYPE = 2_000;
  private static final int MOST_BRANCHES = 64;
  private static final int DEEPEST = 200;
  private static final double NO_GAIN = 1e-9;

  private final Stock stock;
  private final long untilStep;
  private final List<Mix.Bin> path = new ArrayList<>();

  /**
   * For what is left of the items and the limited types, the least that has been spent to get
   * there.
   */
  private final Map<List<Integer>, Double> reached = new HashMap<>();

  List<Mix.Bin> best;
  long fewestLeftOut;
  private double bestCost;

  /** Searches for something better than a known packing of all that is in stock. */
  Repacking(Stock stock, List<Mix.Bin> known, long leftOut) {
    this.stock = stock;
    this.untilStep = stock.steps + EFFORT;
    this.best = known;
    this.fewestLeftOut = leftOut;
    this.bestCost = known.stream().mapToDouble(this::priceOf).sum();
    search(0, 0, 0);
  }

  private double priceOf(Mix.Bin bin) {
    return Stock.priceOf(stock.types.get(bin.type()));
  }

  private void search(double spent, long leftOut, int depth) {
    if (leftOut > fewestLeftOut
        || (leftOut == fewestLeftOut && spent + stock.lowerBound() > bestCost - NO_GAIN)) {
      return;
    }
    int first = stock.firstLeft();
    if (first < 0) {
      best = List.copyOf(path);
      bestCost = spent;
      fewestLeftOut = leftOut;
      return;
    }
    if (stock.steps >= untilStep || depth == DEEPEST || wasReachedForLess(spent, leftOut)) {
      return;
    }
    List<Mix.Bin> fillings = stock.fillings(first, EFFORT_PER_TYPE, MOST_BRANCHES);
    for (Mix.Bin bin : fillings) {
      stock.take(bin, 1);
      path.add(bin);
      search(spent + priceOf(bin), leftOut, depth + 1);
      path.remove(path.size() - 1);
      stock.take(bin, -1);
    }
    if (fillings.isEmpty()) {
      Mix.Load dropped = stock.takeAll(first);
      search(spent, leftOut + dropped.count(), depth + 1);
      stock.putBack(dropped);
    }
  }

  private boolean wasReachedForLess(double spent, long leftOut) {
    IntStream limits = Arrays.stream(stock.available).map(count -> Math.min(count, DEEPEST));
    List<Integer> state =
        Ints.asList(
            IntStream.concat(
                    IntStream.concat(Arrays.stream(stock.left), limits),
                    IntStream.of((int) leftOut))
                .toArray());
    stock.steps += state.size();
    if (reached.getOrDefault(state, Double.POSITIVE_INFINITY) <= spent + NO_GAIN) {
      return true;
    }
    reached.put(state, spent);
    return false;
  }
}
