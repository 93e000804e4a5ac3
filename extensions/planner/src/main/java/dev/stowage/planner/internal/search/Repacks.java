package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Kind;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Gives the {@link TreeSearch} small parts of a large problem: items that need each other, or those
 * of a few bins.
 */
final class Repacks {
  private static final int MOST_ITEMS = 9;
  private static final int MOST_OTHER_BINS = 16;
  private static final int STEPS = 100_000;

  private final Layout layout;
  private final Problem problem;
  private final Referee referee;
  private final SplittableRandom random;

  Repacks(Layout layout, Referee referee, SplittableRandom random) {
    this.layout = layout;
    this.problem = layout.problem;
    this.referee = referee;
    this.random = random;
  }

  /**
   * Places each small group of items that required affinities tie together, before others take the
   * room that it needs.
   */
  void placeGroups() {
    for (List<Item> group : groups()) {
      if (group.size() > 1 && group.size() <= Improver.SMALL) {
        Set<Bin> bins = new LinkedHashSet<>();
        Item largest = Collections.max(group, comparingDouble(item -> item.kind.bulk));
        problem.bins.stream()
            .filter(bin -> bin.isPaidFor() && layout.suits(largest, bin))
            .sorted(comparingDouble(bin -> -problem.bulkOf(bin.room)))
            .limit(MOST_OTHER_BINS)
            .forEach(bins::add);
        problem.bins.stream()
            .filter(bin -> layout.admits(largest, bin))
            .limit(MOST_OTHER_BINS)
            .forEach(bins::add);
        repack(group, bins, new Budget(10L * STEPS));
      }
    }
  }

  private Collection<List<Item>> groups() {
    MutableGraph<Object> ties = GraphBuilder.undirected().build();
    for (Kind kind : problem.kinds) {
      kind.profile.roles.stream()
          .filter(role -> role.rule() instanceof Rule.Together)
          .forEach(role -> ties.putEdge(kind, role.rule()));
    }
    List<List<Item>> groups = new ArrayList<>();
    Set<Object> seen = new HashSet<>();
    for (Kind kind : problem.kinds) {
      if (ties.nodes().contains(kind) && !seen.contains(kind)) {
        Set<Object> tied = Graphs.reachableNodes(ties, kind);
        seen.addAll(tied);
        groups.add(
            tied.stream()
                .filter(Kind.class::isInstance)
                .flatMap(each -> ((Kind) each).items.stream())
                .sorted(comparingInt(item -> item.index))
                .toList());
      }
    }
    return groups;
  }

  /** Packs the items of some bins anew, with one that has no bin if there is any. */
  boolean step(Budget budget) {
    List<Bin> used =
        new ArrayList<>(problem.bins.stream().filter(bin -> !bin.items.isEmpty()).toList());
    budget.spend(
        64 + 4L * (problem.bins.size() + (layout.unplaced() > 0 ? problem.items.size() : 0)));
    Set<Bin> bins = new LinkedHashSet<>();
    List<Item> items = new ArrayList<>();
    if (layout.unplaced() > 0) {
      List<Item> waiting = problem.items.stream().filter(item -> item.bin() == null).toList();
      items.add(waiting.get(random.nextInt(waiting.size())));
    }
    for (int tries = 0; tries < MOST_ITEMS && !used.isEmpty(); tries++) {
      // The emptier of two, since that is where there is something to gain.
      Bin bin =
          Collections.min(
              List.of(used.get(random.nextInt(used.size())), used.get(random.nextInt(used.size()))),
              comparingInt(each -> each.items.size()));
      if (bins.add(bin) && items.size() + bin.items.size() <= MOST_ITEMS) {
        items.addAll(bin.items);
      }
    }
    return !items.isEmpty() && repack(items, bins, budget.part(STEPS));
  }

  private boolean repack(List<Item> items, Set<Bin> bins, Budget budget) {
    problem.classes.stream()
        .filter(
            type ->
                (type.price() > 0 || type.buyable != null)
                    && items.stream().anyMatch(item -> problem.couldTake(type, item.kind)))
        .limit(4 * MOST_OTHER_BINS)
        .forEach(
            type -> Optional.ofNullable(problem.spare(type, bin -> true)).ifPresent(bins::add));
    int mostMoves = (int) Math.min(Integer.MAX_VALUE, (long) layout.moved() + referee.movesLeft());
    new TreeSearch(layout, items, bins, Item::spot, referee.violations(), mostMoves, budget).run();
    return referee.keepIfBetter();
  }
}
