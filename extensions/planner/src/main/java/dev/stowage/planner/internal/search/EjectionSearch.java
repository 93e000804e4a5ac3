package dev.stowage.planner.internal.search;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Spot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Fits a pool of items into some bins. An item that finds no room takes the place of one or two
 * others, the lightest that will do, and these join the pool. Each time that an item finds no room
 * it grows heavier, so the hard ones end up staying while the easy ones move around them.
 */
final class EjectionSearch {
  /** How many bins one step looks into, on a large fleet. */
  private static final int MOST_BINS = 256;

  /** In a fuller bin, pairs are sought only among this many of its items. */
  private static final int MOST_PAIRED = 24;

  /** What an item gains each time that it finds no room, as a share of the mean weight. */
  private static final double GROWTH = 0.1;

  /** An item that has ejected others stays for up to this many steps. */
  private static final int TENURE = 3;

  private final Layout layout;
  private final SplittableRandom random;
  private final double[] weights;
  private final long[] staysUntil;
  private final double meanWeight;
  private final long[] need;
  private long step;

  // The best ejection of the present step.
  private @Nullable Bin bestBin;
  private @Nullable Item bestFirst;
  private @Nullable Item bestSecond;
  private double bestWeight;

  EjectionSearch(Layout layout, SplittableRandom random) {
    this.layout = layout;
    this.random = random;
    weights = layout.problem.items.stream().mapToDouble(item -> 1e-9 + item.kind.bulk).toArray();
    meanWeight = Arrays.stream(weights).average().orElse(1);
    staysUntil = new long[weights.length];
    need = new long[layout.problem.weights.length];
  }

  /**
   * Says whether the pool was emptied. If not, some items are in no bin.
   *
   * @param lastResort the bins that get an item only where no other has room, and from which none
   *     is ejected
   */
  boolean fit(List<Item> items, List<Bin> bins, List<Bin> lastResort, Budget budget) {
    List<Item> pool = new ArrayList<>(items);
    int fruitless = 0;
    while (!pool.isEmpty() && budget.isLeft() && fruitless <= pool.size() + 2 * TENURE) {
      step++;
      Item item = pool.remove(next(pool, fruitless > 0));
      budget.spend(1 + pool.size());
      if (put(item, bins, budget)
          || put(item, lastResort, budget)
          || eject(item, bins, pool, budget)) {
        fruitless = 0;
      } else {
        pool.add(item);
        fruitless++;
      }
    }
    return pool.isEmpty();
  }

  /** The heaviest; or any, when the last could go nowhere and may need another to go first. */
  private int next(List<Item> pool, boolean any) {

    int heaviest = 0;
    for (int i = 1; i < pool.size(); i++) {
      heaviest = weights[pool.get(i).index] > weights[pool.get(heaviest).index] ? i : heaviest;
    }
    return any ? random.nextInt(pool.size()) : heaviest;
  }

  /**
   * Into the bin whose room is most like the item: the least that is left over, and the most
   * evenly.
   */
  private boolean put(Item item, List<Bin> bins, Budget budget) {
    double[] scale = layout.problem.weights;
    while (true) {
      Bin best = null;
      double least = Double.POSITIVE_INFINITY;
      int start = bins.size() > MOST_BINS ? random.nextInt(bins.size()) : 0;
      int looked = 0;
      for (; looked < bins.size() && (best == null || looked < MOST_BINS); looked++) {
        Bin bin =
            bins.get(start + looked < bins.size() ? start + looked : start + looked - bins.size());
        if (Layout.fits(item.size, bin.room)) {
          double left = 0;
          for (int d = 0; d < scale.length; d++) {
            double share = scale[d] * (double) (bin.room[d] - item.size[d]);
            left += share * share;
          }
          left = bin == item.home() ? -1 : left;
          if (left < least && layout.allows(item, bin, true)) {
            best = bin;
            least = left;
          }
        }
      }
      budget.spend(looked);
      if (best == null || layout.tryPut(item, best)) {
        return best != null;
      }
    }
  }

  private boolean eject(Item item, List<Bin> bins, List<Item> pool, Budget budget) {
    weights[item.index] += GROWTH * meanWeight;
    bestBin = null;
    bestWeight = Double.POSITIVE_INFINITY;
    int start = bins.isEmpty() ? 0 : random.nextInt(bins.size());
    for (int looked = 0;
        looked < bins.size() && (bestBin == null || looked < MOST_BINS);
        looked++) {
      Bin bin =
          bins.get(start + looked < bins.size() ? start + looked : start + looked - bins.size());
      budget.spend(
          Layout.fits(item.size, bin.type.room) && layout.suits(item, bin)
              ? lookInto(bin, item)
              : 1);
    }
    if (bestBin == null || layout.isVetoed(item, bestBin)) {
      return bestBin != null && pool.add(item);
    }
    for (Item out : Arrays.asList(bestFirst, bestSecond)) {
      if (out != null) {
        layout.take(out);
        pool.add(out);
      }
    }
    staysUntil[item.index] = step + 1 + random.nextInt(TENURE);
    return layout.tryPut(item, bestBin);
  }

  /**
   * Notes a lighter ejection than the best so far, if the bin has one. Gives the steps that it
   * took.
   */
  private int lookInto(Bin bin, Item item) {
    for (int d = 0; d < need.length; d++) {
      need[d] = item.size[d] - bin.room[d];
    }
    boolean plain = !item.kind.profile.hasNeighbourRules() && !layout.usesDevices(item);
    // Trying an ejection for real reorders the bin's items.
    List<Item> there = plain ? bin.items : List.copyOf(bin.items);
    int count = there.size();
    int steps = 1 + count;
    int paired = Math.min(count, MOST_PAIRED);
    for (int i = 0; i < count; i++) {
      Item first = there.get(i);
      double weight = weights[first.index];
      if (weight >= bestWeight || staysUntil[first.index] >= step) {
        continue;
      }
      if (Layout.fits(need, first.size) && (plain || admitsWithout(item, bin, first, null))) {
        note(bin, first, null, weight);
        continue;
      }
      for (int j = i + 1; j < paired; j++, steps++) {
        Item second = there.get(j);
        double both = weight + weights[second.index];
        if (both < bestWeight
            && cover(first.size, second.size)
            && staysUntil[second.index] < step
            && (plain || admitsWithout(item, bin, first, second))) {
          note(bin, first, second, both);
        }
      }
    }
    return plain ? steps : 8 * steps;
  }

  private boolean cover(long[] one, long[] other) {
    for (int d = 0; d < need.length; d++) {
      if (need[d] - one[d] > other[d]) {
        return false;
      }
    }
    return true;
  }

  private boolean admitsWithout(Item item, Bin bin, Item first, @Nullable Item second) {
    Spot ofFirst = first.spot();
    layout.take(first);
    boolean admits =
        second == null ? layout.admits(item, bin) : admitsWithout(item, bin, second, null);
    layout.move(first, ofFirst);
    return admits;
  }

  private void note(Bin bin, Item first, @Nullable Item second, double weight) {
    bestBin = bin;
    bestFirst = first;
    bestSecond = second;
    bestWeight = weight;
  }
}
