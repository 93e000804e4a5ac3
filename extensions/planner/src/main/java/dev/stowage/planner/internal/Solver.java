package dev.stowage.planner.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.stowage.core.Cluster;
import dev.stowage.core.Plan;
import dev.stowage.core.WhatIf;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Solution;
import dev.stowage.planner.internal.model.Goals;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Task;
import dev.stowage.planner.internal.search.Improver;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Solves a task in a what-if of its cluster. */
public final class Solver {
  /** Each is several more searches. */
  private static final int MOST_SECOND_CHANCES = 8;

  private record Score(double before, double after, double lowerBound) implements Solution.Figure {}

  private record Found(
      Status status,
      boolean isOptimal,
      Plan plan,
      Map<String, String> placements,
      List<String> unplaced,
      int mostPlaceable,
      Map<String, Buyable> bought,
      List<Move> moves,
      Map<Goal, Figure> figures)
      implements Solution {
    @Override
    public Figure figure(Goal goal) {
      Figure figure = figures.get(goal);
      if (figure == null) {
        throw new IllegalArgumentException(
            "the goal " + goal + " was not among those of this plan");
      }
      return figure;
    }
  }

  private Solver() {}

  public static Solution solve(Cluster cluster, Task task) {
    return cluster.whatIf(
        whatIf -> {
          check(cluster, task);
          WhatIf.Savepoint start = whatIf.savepoint();
          Found all = solveOnce(cluster, whatIf, task);
          Found found = all;
          // Part of a gang is of no use. Without the later such gangs, the earlier may fit.
          Set<Integer> givenUp = new HashSet<>();
          Set<Integer> setAside = new HashSet<>();
          List<Task.Entry> entries = task.entries();
          for (List<Integer> broken = brokenGangs(entries, found, List.of());
              !broken.isEmpty();
              broken = brokenGangs(entries, found, setAside.isEmpty() ? List.of() : broken)) {
            if (broken.size() == 1 && givenUp.size() < MOST_SECOND_CHANCES) {
              // Those that made way for it did so in vain.
              givenUp.addAll(broken);
              setAside.clear();
            } else {
              setAside.addAll(broken.subList(broken.size() / 2, broken.size()));
            }
            entries =
                task.entries().stream()
                    .filter(
                        entry ->
                            !givenUp.contains(entry.gang()) && !setAside.contains(entry.gang()))
                    .toList();
            whatIf.rollBackTo(start);
            found = solveOnce(cluster, whatIf, task.withEntries(entries));
          }
          Map<String, String> placements = found.placements;
          List<String> unplaced =
              task.entries().stream()
                  .map(entry -> entry.request().name())
                  .filter(name -> !placements.containsKey(name))
                  .toList();
          return new Found(
              all.status,
              entries.size() == task.entries().size() && all.isOptimal,
              found.plan,
              placements,
              unplaced,
              all.mostPlaceable,
              found.bought,
              found.moves,
              found.figures);
        });
  }

  private static void check(Cluster cluster, Task task) {
    Set<String> names = new HashSet<>();
    for (Task.Entry entry : task.entries()) {
      String name = entry.request().name();
      checkArgument(
          names.add(name)
              && cluster.container(name).filter(each -> each.state().takesRoom()).isEmpty(),
          "%s: another request, or a container, has this name",
          name);
      checkArgument(
          !entry.request().revocable(),
          "%s: it is revocable, and only firm room can be planned",
          name);
      task.policyOf().apply(entry.request()).ifPresent(cluster::policy);
    }
  }

  /**
   * @param before those that count as broken even if none of them is placed
   */
  private static List<Integer> brokenGangs(
      List<Task.Entry> entries, Solution found, List<Integer> before) {
    Map<Boolean, Set<Integer>> byPlaced =
        entries.stream()
            .filter(entry -> entry.gang() != Task.ALONE)
            .collect(
                Collectors.partitioningBy(
                    entry -> found.placements().containsKey(entry.request().name()),
                    Collectors.mapping(Task.Entry::gang, toSet())));
    return Sets.intersection(
            Sets.union(requireNonNull(byPlaced.get(true)), Set.copyOf(before)),
            requireNonNull(byPlaced.get(false)))
        .stream()
        .sorted()
        .toList();
  }

  private static Found solveOnce(Cluster cluster, WhatIf whatIf, Task task) {
    WhatIf.Savepoint start = whatIf.savepoint();
    Problem problem = new Problem(cluster, whatIf, task);
    Layout layout = new Layout(problem);
    double[] before = figures(layout);
    Improver improver = new Improver(layout);
    improver.run();
    List<Item> planned = problem.items.stream().filter(item -> item.bin() != null).toList();
    List<List<Layout.Change>> route = improver.referee.route();
    problem.settle();

    whatIf.rollBackTo(start);
    Replay replay = new Replay(cluster, whatIf, layout);
    if (!problem.rearranges()) {
      replay.place(route.get(0), planned);
    } else if (!replay.move(route) && route.size() == 1) {
      // The longer way has parts that can be kept by themselves.
      whatIf.rollBackTo(start);
      replay = new Replay(cluster, whatIf, layout);
      replay.move(improver.referee.batches);
      replay.differs = true;
    }
    return conclude(layout, improver, replay, whatIf.pinned(), before);
  }

  private static Found conclude(
      Layout layout, Improver improver, Replay replay, Plan plan, double[] before) {
    Problem problem = layout.problem;
    boolean proven = improver.exhaustive && problem.isExact() && !replay.differs;
    int placed = problem.items.size() - layout.unplaced();
    int mostPlaceable = proven ? placed : Math.max(placed, improver.bounds.mostPlaceable());
    double[] after = figures(layout);
    Map<Goal, Solution.Figure> figures = new HashMap<>();
    for (int g = 0; g < after.length; g++) {
      double bound =
          proven ? after[g] : problem.goals.get(g) == Goals.EVEN_LOAD ? 0 : improver.bounds.of(g);
      figures.put(
          problem.goals.get(g),
          new Score(before[g], after[g], Layout.compare(after[g], bound) <= 0 ? after[g] : bound));
    }
    // A bound holds for the containers that are placed, and as many others might cost less.
    boolean noOthers =
        problem.items.stream()
            .allMatch(item -> item.bin() != null || !improver.bounds.isPlaceable(item));
    boolean optimal =
        proven
            || (placed == mostPlaceable
                && (after.length == 0
                    || (noOthers
                        && requireNonNull(figures.get(problem.goals.get(0))).lowerBound()
                            == after[0])));
    Solution.Status status =
        layout.unplaced() == 0
            ? Solution.Status.COMPLETE
            : mostPlaceable < problem.items.size()
                ? Solution.Status.IMPOSSIBLE
                : Solution.Status.NOT_FOUND;
    return new Found(
        status,
        optimal,
        plan,
        Collections.unmodifiableMap(replay.placements),
        List.of(),
        problem.rearranges() ? 0 : mostPlaceable,
        Collections.unmodifiableMap(replay.bought),
        List.copyOf(replay.moves),
        figures);
  }

  private static double[] figures(Layout layout) {
    Problem problem = layout.problem;
    return IntStream.range(0, problem.goals.size())
        .mapToDouble(
            g ->
                problem.goals.get(g) == Goals.EVEN_LOAD
                    ? Goals.deviation(
                        problem.bins.stream()
                            .filter(bin -> !bin.isNew() || !bin.items.isEmpty())
                            .toList())
                    : layout.exactCost(g))
        .toArray();
  }
}
