package dev.stowage.workloads.internal.solve;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.List;

/**
 * The machines that hold some items most cheaply. A greedy pass fills one machine at a time, and
 * then the few that are the worst value are packed again by an exact search with a budget. A small
 * case is all of those few.
 *
 * @param scarce whether items were left out because the types that could take them ran out
 */
public record Mix(List<Bin> bins, boolean scarce) {
  private static final int REPACKED = 12;

  /** Some like containers. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Item(long[] amounts, int count) {}

  /**
   * One kind of machine.
   *
   * @param copies for each item, the most that one machine takes, whatever its amounts allow
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Type(long[] capacity, double price, int available, int[] copies) {}

  /** A number of one item, which is given by its index. */
  public record Load(int item, int count) {}

  /** One machine, with its largest items first. */
  public record Bin(int type, List<Load> loads) {}

  /**
   * Packs the items.
   *
   * @param types among equally good ones, the first is taken
   */
  public static Mix cheapest(List<Item> items, List<Type> types) {
    Stock stock = new Stock(items, types);
    List<Bin> bins = new ArrayList<>();
    List<Load> leftOut = new ArrayList<>();
    for (int first = stock.firstLeft(); first >= 0; first = stock.firstLeft()) {
      List<Bin> options = stock.fillings(first, stock.greedyEffort(), 1);
      if (options.isEmpty()) {
        leftOut.add(stock.takeAll(first));
        continue;
      }
      do {
        stock.take(options.get(0), 1);
        bins.add(options.get(0));
      } while (stock.allows(options.get(0)));
    }
    bins.sort(comparingDouble(bin -> -stock.worth(bin)));
    List<Bin> worst = bins.subList(Math.max(0, bins.size() - REPACKED), bins.size());
    worst.forEach(bin -> stock.take(bin, -1));
    leftOut.forEach(stock::putBack);
    Repacking repacking =
        new Repacking(stock, List.copyOf(worst), leftOut.stream().mapToLong(Load::count).sum());
    worst.clear();
    bins.addAll(repacking.best);
    return new Mix(bins, repacking.fewestLeftOut > 0);
  }
}
