package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Kind;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Profile;
import dev.stowage.planner.internal.model.Rule;
import dev.stowage.planner.internal.model.Spot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Branch and bound: tries each of some items in each of some bins, and leaves them in the best
 * layout that it meets. That is the best there is, if the budget lasts.
 */
final class TreeSearch {
  private final Layout layout;
  private final Problem problem;
  private final List<Item> items;
  private final Budget budget;
  private final int allowedViolations;
  private final int mostMoves;

  /** Whether a layout that leaves an item out is of no use. */
  private final boolean isOneGang;

  /** The bins to try, by class. A class that can be bought has as many more as are wanted. */
  private final Map<BinClass, List<Bin>> bins = new LinkedHashMap<>();

  private final Set<Bin> listed = new HashSet<>();

  /** Where the items began, from which a rearrangement must be possible. */
  private final List<Spot> origins;

  /** For each depth and dimension, the size of the items from there on. */
  private final double[][] demandFrom;

  /**
   * For each dimension, the least that a unit of it costs by the first goal, and the most that a
   * bin has.
   */
  private final double[] unitCosts;

  private final double[] largest;
  private final double leastCostOfUsing;

  private List<Spot> best;
  private int bestUnplaced;
  private double[] bestCosts;
  private int skipped;
  private boolean complete = true;

  /**
   * It must beat the layout as it is.
   *
   * @param origins for a rearrangement, where each item was when the moves that are counted began
   */
  TreeSearch(
      Layout layout,
      Collection<Item> items,
      Collection<Bin> bins,
      Function<Item, Spot> origins,
      int allowedViolations,
      int mostMoves,
      Budget budget) {
    this.layout = layout;
    this.problem = layout.problem;
    this.items = inOrder(items);
    this.budget = budget;
    this.allowedViolations = allowedViolations;
    this.mostMoves = mostMoves;
    this.isOneGang = problem.task.isOneGang();
    this.origins = this.items.stream().map(origins).toList();
    best = this.items.stream().map(Item::spot).toList();
    bestUnplaced = (int) items.stream().filter(item -> item.bin() == null).count();
    bestCosts = layout.costs().clone();
    bins.stream().distinct().sorted(comparingInt(bin -> bin.index)).forEach(this::list);
    int dimensions = problem.weights.length;
    demandFrom = new double[items.size() + 1][dimensions];
    for (int i = items.size() - 1; i >= 0; i--) {
      for (int d = 0; d < dimensions; d++) {
        demandFrom[i][d] = demandFrom[i + 1][d] + (double) this.items.get(i).size[d];
      }
    }
    List<BinClass> priced =
        this.bins.keySet().stream()
            .filter(type -> bestCosts.length > 0 && type.costsOfUsing[0] > 0)
            .toList();
    unitCosts =
        IntStream.range(0, dimensions)
            .mapToDouble(
                d ->
                    priced.stream()
                        .mapToDouble(type -> type.costsOfUsing[0] / (double) type.room[d])
                        .min()
                        .orElse(Double.POSITIVE_INFINITY))
            .toArray();
    largest =
        IntStream.range(0, dimensions)
            .mapToDouble(
                d -> priced.stream().mapToDouble(type -> (double) type.room[d]).max().orElse(0))
            .toArray();
    leastCostOfUsing = priced.stream().mapToDouble(type -> type.costsOfUsing[0]).min().orElse(0);
  }

  private void list(Bin bin) {
    if (listed.add(bin)) {
      bins.computeIfAbsent(bin.type, type -> new ArrayList<>()).add(bin);
    }
  }

  /**
   * The largest first, with like items together; but an item comes after those that its affinity
   * may need.
   */
  private List<Item> inOrder(Collection<Item> all) {
    Map<Kind, Integer> firstOfKind = new HashMap<>();
    all.forEach(item -> firstOfKind.merge(item.kind, item.index, Math::min));
    List<Item> left = new ArrayList<>(all);
    left.sort(
        Comparator.<Item>comparingDouble(item -> -item.kind.bulk)
            .thenComparing(item -> requireNonNull(firstOfKind.get(item.kind)))
            .thenComparingInt(item -> item.index));
    List<Item> ordered = new ArrayList<>();
    while (!left.isEmpty()) {
      Set<Rule> awaited =
          left.stream()
              .flatMap(item -> item.kind.profile.roles.stream())
              .filter(role -> role.rule() instanceof Rule.Together && !role.holds())
              .map(Profile.Role::rule)
              .collect(toSet());
      List<Item> ready =
          left.stream()
              .filter(
                  item ->
                      item.kind.profile.roles.stream()
                          .noneMatch(role -> role.holds() && awaited.contains(role.rule())))
              .toList();
      complete &= !ready.isEmpty();
      ordered.addAll(ready.isEmpty() ? left : ready);
      left.removeAll(Set.copyOf(ordered));
    }
    return ordered;
  }

  /** Says whether it has looked at every layout that could be better. */
  boolean run() {
    items.forEach(layout::take);
    search(0);
    for (int i = 0; i < items.size(); i++) {
      layout.move(items.get(i), best.get(i));
    }
    return complete;
  }

  private void search(int depth) {
    if (!budget.isLeft()) {
      complete = false;
      return;
    }
    budget.spend(16 + 2L * listed.size());
    if (!mayBeBetter(depth)) {
      return;
    }
    if (depth == items.size()) {
      consider();
      return;
    }
    Item item = items.get(depth);
    Item twin = depth > 0 && areAlike(items.get(depth - 1), item) ? items.get(depth - 1) : null;
    // Like items go to bins in the order of their indexes, and those with none come last.
    Bin ofTwin = twin == null ? null : twin.bin();
    if (twin == null || ofTwin != null) {
      for (Bin bin : candidates(item, ofTwin == null ? 0 : ofTwin.index)) {
        for (Spot spot : layout.spots(item, bin)) {
          layout.move(item, spot);
          search(depth + 1);
          layout.take(item);
        }
      }
    }
    if (item.home() == null && !isOneGang) {
      skipped++;
      search(depth + 1);
      skipped--;
    }
  }

  private static boolean areAlike(Item one, Item other) {
    return one.kind == other.kind && one.home() == null && one.hasLoadOf(other);
  }

  /**
   * Its home first, then the bins that are paid for. Of a class's untouched bins, one stands for
   * all.
   */
  private List<Bin> candidates(Item item, int leastIndex) {
    List<Bin> candidates = new ArrayList<>();
    for (Map.Entry<BinClass, List<Bin>> ofClass : bins.entrySet()) {
      BinClass type = ofClass.getKey();
      if (!Layout.fits(item.size, type.room)) {
        continue;
      }
      if (type.buyable != null && ofClass.getValue().stream().noneMatch(Bin::isUntouched)) {
        Optional.ofNullable(problem.spare(type, bin -> true)).ifPresent(this::list);
      }
      boolean triedUntouched = false;
      for (Bin bin : ofClass.getValue()) {
        if (!(triedUntouched && bin.isUntouched())) {
          boolean admits =
              bin.index >= leastIndex
                  && Layout.fits(item.size, bin.room)
                  && layout.allows(item, bin, false);
          boolean vetoed = admits && layout.isVetoed(item, bin);
          triedUntouched |= bin.isUntouched() && !vetoed && (admits || layout.suits(item, bin));
          if (admits && !vetoed) {
            candidates.add(bin);
          }
        }
      }
    }
    candidates.sort(
        comparingDouble(bin -> bin == item.home() ? -1 : bin.isPaidFor() ? 0 : bin.type.price()));
    return candidates;
  }

  private boolean mayBeBetter(int depth) {
    if (skipped > bestUnplaced
        || layout.moved() > mostMoves
        || (depth > 0 && !spreadsCanBeMet(items.get(depth - 1), depth))) {
      return false;
    }
    if (skipped < bestUnplaced) {
      return !isOneGang || costOfMoreRoom(depth) < Double.POSITIVE_INFINITY;
    }
    // All the rest must be placed, and for less.
    double[] least = layout.costs().clone();
    double more = costOfMoreRoom(depth);
    if (least.length > 0) {
      least[0] += more;
    }
    return more < Double.POSITIVE_INFINITY && Layout.compare(least, bestCosts) < 0;
  }

  private boolean spreadsCanBeMet(Item last, int depth) {
    for (Profile.Role role :
        allowedViolations == 0 ? last.kind.profile.roles : List.<Profile.Role>of()) {
      if (role.rule() instanceof Rule.Even spread && spread.shortfall() > items.size() - depth) {
        return false;
      }
    }
    return true;
  }

  /**
   * By the first goal, for what the bins that it has already paid for cannot hold of the items that
   * are left.
   */
  private double costOfMoreRoom(int depth) {
    double cost = 0;
    for (int d = 0; d < unitCosts.length && depth < items.size(); d++) {
      double missing = demandFrom[depth][d] * (1 - 1e-12);
      for (List<Bin> ofClass : bins.values()) {
        for (Bin bin : ofClass) {
          boolean free = bestCosts.length == 0 || bin.type.costsOfUsing[0] == 0;
          if (free && bin.isNew()) {
            return 0;
          }
          missing -= free || !bin.items.isEmpty() ? (double) Math.max(0, bin.room[d]) : 0;
        }
      }
      if (missing > 0) {
        cost =
            largest[d] == 0
                ? Double.POSITIVE_INFINITY
                : Math.max(
                    cost,
                    Math.max(
                        missing * unitCosts[d],
                        Math.ceil(missing / largest[d]) * leastCostOfUsing));
      }
    }
    return cost;
  }

  private void consider() {
    if (layout.violations() > allowedViolations) {
      return;
    }
    List<Layout.Change> changes =
        IntStream.range(0, items.size())
            .mapToObj(i -> new Layout.Change(items.get(i), origins.get(i), items.get(i).spot()))
            .filter(change -> !change.from().isSameAs(change.to()))
            .toList();
    budget.spend(32L * changes.size());
    Sequencer.Order order = problem.rearranges() ? new Sequencer(layout).order(changes) : null;
    if (order != null && (!order.isWhole() || order.steps().size() > mostMoves)) {
      // A cleverer order of moves might get there.
      complete = false;
      return;
    }
    best = items.stream().map(Item::spot).toList();
    bestUnplaced = skipped;
    bestCosts = layout.costs().clone();
  }
}
