package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Goals;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Kind;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What no layout can beat, by amounts alone. */
public final class Bounds {
  private static final int MIXES = 16;
  private static final int MOST_CLASSES_MIXED = 64;

  private final Problem problem;

  /** The kinds that some bin could take. */
  final Set<Kind> placeable = Sets.newIdentityHashSet();

  private final int mostPlaceable;

  /** Each goal's sum with no item anywhere. */
  private final double[] baseCosts;

  public Bounds(Layout layout) {
    problem = layout.problem;
    for (Kind kind : problem.kinds) {
      if (problem.rearranges()
          || problem.classes.stream().anyMatch(type -> problem.couldTake(type, kind))) {
        placeable.add(kind);
      }
    }
    List<Item> items =
        problem.items.stream().filter(item -> placeable.contains(item.kind)).toList();
    mostPlaceable =
        problem.rearranges()
            ? items.size()
            : IntStream.range(0, problem.weights.length)
                .map(d -> mostThatFit(items, d))
                .min()
                .orElse(items.size());
    problem.items.forEach(layout::take);
    baseCosts = layout.costs().clone();
    layout.undo();
  }

  private int mostThatFit(List<Item> items, int dimension) {
    // A little over, so that rounding cannot make a bound too tight.
    double room =
        (1 + 1e-12)
            * problem.classes.stream()
                .mapToDouble(type -> (double) type.room[dimension] * type.most())
                .sum();
    int count = 0;
    for (long size : items.stream().mapToLong(item -> item.size[dimension]).sorted().toArray()) {
      room -= (double) size;
      count += room >= 0 ? 1 : 0;
    }
    return count;
  }

  public boolean isPlaceable(Item item) {
    return placeable.contains(item.kind);
  }

  double withNoItems(int goal) {
    return baseCosts[goal];
  }

  public int mostPlaceable() {
    return mostPlaceable;
  }

  /**
   * For the items that are now placed: the cheapest room for their amounts, if parts of machines
   * could be used.
   */
  public double of(int goal) {
    double[] demand = new double[problem.weights.length];
    for (Item item : problem.items) {
      for (int d = 0; item.bin() != null && d < demand.length; d++) {
        demand[d] += (double) item.size[d];
      }
    }
    double most = mixes(demand).mapToDouble(mix -> cover(goal, mix, demand)).max().orElse(0);
    boolean whole =
        problem.classes.stream()
            .allMatch(type -> type.costsOfUsing[goal] == Math.rint(type.costsOfUsing[goal]));
    return Math.max(baseCosts[goal] + (whole ? Math.ceil(most - 1e-9) : most), byMoves(goal));
  }

  /**
   * Weights for the dimensions. Any weighted sum of the amounts must fit too, which says more than
   * each alone where the classes differ in shape.
   */
  private Stream<double[]> mixes(double[] demand) {
    int[] asked = IntStream.range(0, demand.length).filter(d -> demand[d] > 0).toArray();
    int steps =
        problem.classes.size() == 1 || problem.classes.size() > MOST_CLASSES_MIXED ? 1 : MIXES;
    List<double[]> mixes = new ArrayList<>();
    for (int one : asked) {
      for (int other : asked) {
        for (int step = 0; one <= other && step < (one == other ? 1 : steps - 1); step++) {
          double[] mix = new double[demand.length];
          mix[one] += (step + 1) / demand[one];
          mix[other] += (steps - step - 1) / demand[other];
          mixes.add(mix);
        }
      }
    }
    return mixes.stream();
  }

  private double cover(int goal, double[] mix, double[] demand) {
    ToDoubleFunction<BinClass> room =
        type ->
            IntStream.range(0, mix.length).mapToDouble(d -> mix[d] * (double) type.room[d]).sum();
    double missing =
        (1 - 1e-12) * IntStream.range(0, mix.length).mapToDouble(d -> mix[d] * demand[d]).sum();
    double cost = 0;
    for (BinClass type :
        problem.classes.stream()
            .filter(each -> room.applyAsDouble(each) > 0)
            .sorted(
                comparingDouble(
                    each ->
                        each.costsOfUsing[goal] == 0
                            ? 0
                            : each.costsOfUsing[goal] / room.applyAsDouble(each)))
            .toList()) {
      double bins = Math.min((double) type.most(), Math.max(0, missing) / room.applyAsDouble(type));
      cost += bins * type.costsOfUsing[goal];
      missing -= bins * room.applyAsDouble(type);
    }
    return cost;
  }

  /** A machine is saved only by moving all of its items, so a cap on moves limits the saving. */
  private double byMoves(int goal) {
    if (!problem.rearranges()) {
      return Double.NEGATIVE_INFINITY;
    }
    Multiset<Bin> residents =
        LinkedHashMultiset.create(
            Lists.transform(problem.items, item -> requireNonNull(item.home())));
    double cost = baseCosts[goal];
    double moves = problem.task.maxMoves();
    for (Bin bin :
        residents.elementSet().stream()
            .sorted(comparingDouble(each -> -each.type.costsOfUsing[goal] / residents.count(each)))
            .toList()) {
      double emptied = Math.min(1, moves / residents.count(bin));
      cost += (1 - emptied) * bin.type.costsOfUsing[goal];
      moves -= emptied * residents.count(bin);
    }
    return problem.goals.get(goal) == Goals.FEWEST_MACHINES ? Math.ceil(cost - 1e-9) : cost;
  }
}
