package dev.stowage.workloads.internal.solve;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The items that are still to be packed and the machines that can still be had, and the ways to
 * fill one more.
 */
final class Stock {
  /** The steps that a whole greedy pass may spend on looking for better fillings. */
  private static final long GREEDY_EFFORT = 2_000_000;

  final List<Mix.Item> items;
  final List<Mix.Type> types;
  final int[] left;
  final int[] available;

  /** What one of each item costs in the machine that suits it best. */
  private final double[] values;

  /** The items that some type takes, the most valuable first. */
  private final int[] order;

  private final int[] ranks;

  /** For each resource, the least that a unit costs. */
  private final double[] unitPrices;

  private final long greedyEffort;
  long steps;

  Stock(List<Mix.Item> items, List<Mix.Type> types) {
    this.items = items;
    this.types = types;
    values = IntStream.range(0, items.size()).mapToDouble(this::valueOf).toArray();
    order =
        IntStream.range(0, items.size())
            .filter(i -> Double.isFinite(values[i]))
            .boxed()
            .sorted(comparingDouble(i -> -values[i]))
            .mapToInt(i -> i)
            .toArray();
    left = new int[items.size()];
    ranks = new int[items.size()];
    for (int rank = 0; rank < order.length; rank++) {
      left[order[rank]] = items.get(order[rank]).count();
      ranks[order[rank]] = rank;
    }
    available = types.stream().mapToInt(Mix.Type::available).toArray();
    unitPrices =
        IntStream.range(0, items.isEmpty() ? 0 : items.get(0).amounts().length)
            .mapToDouble(
                r ->
                    types.stream()
                        .filter(type -> type.capacity()[r] > 0)
                        .mapToDouble(type -> type.price() / (double) type.capacity()[r])
                        .min()
                        .orElse(0))
            .toArray();
    greedyEffort = GREEDY_EFFORT / Math.max(1, 4L * order.length * types.size());
  }

  private double valueOf(int item) {
    double least = Double.POSITIVE_INFINITY;
    for (Mix.Type type : types) {
      if (fitting(item, type, type.capacity()) > 0) {
        double share = 1.0 / type.copies()[item];
        for (int r = 0; r < type.capacity().length; r++) {
          share =
              Math.max(
                  share, items.get(item).amounts()[r] / (double) Math.max(1, type.capacity()[r]));
        }
        least = Math.min(least, priceOf(type) * share);
      }
    }
    return least;
  }

  /** Among free machines, fewer are still better. */
  static double priceOf(Mix.Type type) {
    return Math.max(1e-6, type.price());
  }

  private int fitting(int item, Mix.Type type, long[] room) {
    long[] amounts = items.get(item).amounts();
    long most = type.copies()[item];
    for (int r = 0; r < room.length && most > 0; r++) {
      if (amounts[r] > 0) {
        most = amounts[r] > room[r] ? 0 : Math.min(most, room[r] / amounts[r]);
      }
    }
    return (int) most;
  }

  long greedyEffort() {
    return greedyEffort;
  }

  /** The most valuable item of which any is left, or -1. */
  int firstLeft() {
    for (int item : order) {
      if (left[item] > 0) {
        return item;
      }
    }
    return -1;
  }

  boolean allows(Mix.Bin bin) {
    return available[bin.type()] > 0
        && bin.loads().stream().allMatch(load -> left[load.item()] >= load.count());
  }

  /** Takes a machine and its items out ({@code sign} 1), or puts them back (-1). */
  void take(Mix.Bin bin, int sign) {
    available[bin.type()] -= sign;
    bin.loads().forEach(load -> left[load.item()] -= sign * load.count());
  }

  Mix.Load takeAll(int item) {
    Mix.Load all = new Mix.Load(item, left[item]);
    left[item] = 0;
    return all;
  }

  void putBack(Mix.Load load) {
    left[load.item()] += load.count();
  }

  /** The value of a machine's items over its price. */
  double worth(Mix.Bin bin) {
    double value = 0;
    for (Mix.Load load : bin.loads()) {
      value += values[load.item()] * load.count();
    }
    return value / priceOf(types.get(bin.type()));
  }

  /** No packing of all that is left costs less. */
  double lowerBound() {
    double bound = 0;
    for (int r = 0; r < unitPrices.length; r++) {
      double total = 0;
      for (int item : order) {
        total += (double) left[item] * items.get(item).amounts()[r];
      }
      bound = Math.max(bound, total * unitPrices[r]);
    }
    steps += order.length;
    return bound;
  }

  /**
   * Machines that hold the first item that is left and have room for no other, the best value
   * first.
   *
   * @param effort the steps for each type, beyond those of its first filling
   */
  List<Mix.Bin> fillings(int first, long effort, int most) {
    int[] candidates =
        Arrays.stream(order, ranks[first], order.length).filter(item -> left[item] > 0).toArray();
    List<Mix.Bin> found = new ArrayList<>();
    for (int type = 0; type < types.size(); type++) {
      if (available[type] > 0) {
        fill(type, candidates, steps + effort + candidates.length, found);
      }
    }
    record Rated(Mix.Bin bin, double worth) {}
    // Rounded, so that a tie goes to the earlier type and not to the last binary digit.
    return found.stream()
        .map(bin -> new Rated(bin, Math.rint(worth(bin) * 1e9)))
        .sorted(comparingDouble(each -> -each.worth))
        .limit(most)
        .map(Rated::bin)
        .toList();
  }

  /**
   * Counts down through the fillings, each time giving up one of the last item and filling on from
   * there.
   */
  private void fill(int index, int[] candidates, long untilStep, List<Mix.Bin> found) {
    Mix.Type type = types.get(index);
    long[] room = type.capacity().clone();
    int[] counts = new int[candidates.length];
    Deque<Integer> used = new ArrayDeque<>();
    for (int from = 0; ; ) {
      for (int at = from; at < candidates.length; at++) {
        counts[at] = Math.min(left[candidates[at]], fitting(candidates[at], type, room));
        if (counts[at] > 0) {
          add(room, candidates[at], -counts[at]);
          used.addLast(at);
        }
      }
      steps += candidates.length;
      if (counts[0] == 0) {
        return;
      }
      if (isFull(type, candidates, counts, from, room)) {
        found.add(
            new Mix.Bin(
                index, used.stream().map(at -> new Mix.Load(candidates[at], counts[at])).toList()));
      }
      if (used.getLast() == candidates.length - 1) {
        // Fewer of the very last would only leave room unused.
        int last = used.removeLast();
        add(room, candidates[last], counts[last]);
        counts[last] = 0;
      }
      if (used.isEmpty() || steps >= untilStep) {
        return;
      }
      int last = used.getLast();
      add(room, candidates[last], 1);
      if (--counts[last] == 0) {
        used.removeLast();
      }
      from = last + 1;
    }
  }

  private boolean isFull(Mix.Type type, int[] candidates, int[] counts, int before, long[] room) {
    for (int at = 0; at < before; at++) {
      int item = candidates[at];
      if (counts[at] < Math.min(left[item], type.copies()[item]) && fitting(item, type, room) > 0) {
        return false;
      }
    }
    return true;
  }

  private void add(long[] room, int item, int count) {
    for (int r = 0; r < room.length; r++) {
      room[r] += count * items.get(item).amounts()[r];
    }
  }
}
