package dev.stowage.workloads.internal.adaptive;

import static java.util.Comparator.comparingDouble;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Splits a number of slots between machines that each have a fixed cost and a cost per slot. That
 * is a knapsack problem, so it fills the machines with the lowest mean cost, and at each step tries
 * ending with the one that takes the rest most cheaply.
 *
 * @param slotsPerContainer the slots of the largest container
 */
public record Split(List<Offer> offers, long slotsPerContainer, double containerCost) {
  /**
   * One machine.
   *
   * @param fixed the cost of using the machine at all
   * @param inPlace how many slots need no new container
   */
  public record Offer(double fixed, double perSlot, long inPlace, long capacity) {}

  double cost(Offer offer, long slots) {
    return slots == 0
        ? 0
        : offer.fixed + offer.perSlot * slots + containersFor(slots - offer.inPlace);
  }

  private double containersFor(long slots) {
    return containerCost
        * LongMath.divide(Math.max(0, slots), slotsPerContainer, RoundingMode.CEILING);
  }

  /** The slots of each offer. They add up to less than is wanted only if all are full. */
  public long[] cheapest(long wanted) {
    List<Integer> bestValueFirst =
        IntStream.range(0, offers.size())
            .filter(i -> offers.get(i).capacity > 0)
            .boxed()
            .sorted(
                comparingDouble(
                    i ->
                        cost(offers.get(i), offers.get(i).capacity)
                            / (double) offers.get(i).capacity))
            .collect(Collectors.toCollection(ArrayList::new));
    List<Integer> filled = new ArrayList<>();
    List<Integer> best = filled;
    double bestCost = Double.POSITIVE_INFINITY;
    double spent = 0;
    for (long left = wanted; left > 0 && spent < bestCost; ) {
      int ending = -1;
      int next = -1;
      for (int at = 0; at < bestValueFirst.size(); at++) {
        Offer offer = offers.get(bestValueFirst.get(at));
        if (offer.capacity < left) {
          next = next < 0 ? at : next;
        } else if (ending < 0 || cost(offer, left) < cost(offers.get(ending), left)) {
          ending = bestValueFirst.get(at);
        }
      }
      if (ending >= 0) {
        List<Integer> chosen = Stream.concat(filled.stream(), Stream.of(ending)).toList();
        double cost = total(chosen, fill(chosen, wanted));
        best = cost < bestCost ? chosen : best;
        bestCost = Math.min(cost, bestCost);
      }
      if (next < 0) {
        break;
      }
      int index = bestValueFirst.remove(next);
      filled.add(index);
      left -= offers.get(index).capacity;
      spent += cost(offers.get(index), offers.get(index).capacity);
    }
    long[] amounts = fill(best, wanted);
    long[] shares = new long[offers.size()];
    for (int i = 0; i < amounts.length; i++) {
      shares[best.get(i)] = amounts[i];
    }
    return shares;
  }

  /** Fills the chosen offers, and takes what is too much from where that saves most. */
  private long[] fill(List<Integer> chosen, long wanted) {
    long[] amounts =
        chosen.stream().mapToLong(i -> Math.min(wanted, offers.get(i).capacity)).toArray();
    for (long excess = LongStream.of(amounts).sum() - wanted; excess > 0; ) {
      int dearest = -1;
      double most = -1;
      for (int i = 0; i < amounts.length; i++) {
        Offer offer = offers.get(chosen.get(i));
        long cut = Math.min(excess, amounts[i]);
        double saved = cost(offer, amounts[i]) - cost(offer, amounts[i] - cut);
        if (cut > 0 && saved / (double) cut >= most) {
          most = saved / (double) cut;
          dearest = i;
        }
      }
      long cut = Math.min(excess, amounts[dearest]);
      amounts[dearest] -= cut;
      excess -= cut;
    }
    return amounts;
  }

  private double total(List<Integer> chosen, long[] amounts) {
    return IntStream.range(0, amounts.length)
        .mapToDouble(i -> cost(offers.get(chosen.get(i)), amounts[i]))
        .sum();
  }

  /**
   * Whether some shares fall short, or a machine with no fixed cost could take one of them for
   * less.
   */
  public boolean couldGainFrom(long[] shares, long wanted, double perSlot) {
    return LongStream.of(shares).sum() < wanted
        || IntStream.range(0, shares.length)
            .anyMatch(
                i ->
                    cost(offers.get(i), shares[i])
                        > perSlot * shares[i] + containersFor(shares[i]));
  }
}
