package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Goals;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Rule;
import dev.stowage.planner.internal.model.Spot;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Runs the searches in their order, each with its share of the budget. */
public final class Improver {
  /** Up to this many items, every layout is tried. */
  static final int SMALL = 16;

  /** The steps of an effort of 1: some for any problem, and some for each item. */
  private static final double STEPS = 1e8;

  private static final double STEPS_PER_ITEM = 2e3;

  /** Enough to try every layout of about eight items. */
  private static final double LEAST_EFFORT_WHEN_SMALL = 0.05;

  /** For trying every layout, at an effort of 1. */
  private static final long STEPS_WHEN_SMALL = 30_000_000;

  /**
   * The share above the bound at which the usual effort stops placing. It only matters on a large
   * fleet.
   */
  private static final double CLOSE_ENOUGH = 0.002;

  /** A repack that has failed this many times for each bin is unlikely to gain. */
  private static final int REPACKS_PER_BIN = 20;

  private final Layout layout;
  private final Problem problem;
  private final SplittableRandom random = new SplittableRandom(1);
  private final EjectionSearch ejections;
  private final Repacks repacks;
  public final Bounds bounds;
  public final Referee referee;

  /** Whether every layout has been tried. */
  public boolean exhaustive;

  public Improver(Layout layout) {
    this.layout = layout;
    this.problem = layout.problem;
    bounds = new Bounds(layout);
    referee = new Referee(layout);
    ejections = new EjectionSearch(layout, random);
    repacks = new Repacks(layout, referee, random);
  }

  public void run() {
    if (problem.task.isOneGang() && bounds.mostPlaceable() < problem.items.size()) {
      return;
    }
    Budget budget =
        new Budget(
            (long) (problem.task.effort() * (STEPS + STEPS_PER_ITEM * problem.items.size())));
    if (!problem.rearranges()) {
      construct();
    }
    List<Item> items =
        problem.items.stream().filter(item -> bounds.placeable.contains(item.kind)).toList();
    if (items.size() <= SMALL && !isDone()) {
      // A good answer to beat makes the full search far shorter.
      improve(new Budget(STEPS_WHEN_SMALL / 1000));
      exhaustive = searchAll(items);
    }
    if (!exhaustive) {
      improve(budget);
    }
  }

  private void construct() {
    repacks.placeGroups();
    List<Item> placeable = problem.items.stream().filter(bounds::isPlaceable).toList();
    if (bounds.mostPlaceable() < placeable.size()) {
      // Where not all can be placed, the smallest make the most.
      Set<Item> smallest =
          placeable.stream()
              .sorted(comparingDouble(item -> item.kind.bulk))
              .limit(bounds.mostPlaceable())
              .collect(toSet());
      new Construction(layout, smallest::contains, random).run();
    }
    new Construction(layout, bounds::isPlaceable, random).run();
    // An item that a spread counts but does not bind may have come after those that it does.
    for (Item item : Lists.reverse(problem.items)) {
      int before = layout.violations();
      if (before > 0 && !item.kind.profile.roles.isEmpty()) {
        Spot spot = item.spot();
        layout.take(item);
        if (layout.violations() >= before) {
          layout.move(item, spot);
        }
      }
    }
    referee.keep();
  }

  private boolean searchAll(List<Item> items) {
    Budget budget =
        new Budget(
            (long) (STEPS_WHEN_SMALL * Math.max(LEAST_EFFORT_WHEN_SMALL, problem.task.effort())));
    List<Bin> bins =
        problem.classes.stream()
            .flatMap(
                type ->
                    Stream.concat(
                        type.bins.stream().filter(bin -> !bin.isUntouched()),
                        type.bins.stream()
                            .filter(Bin::isUntouched)
                            .limit(problem.isExact() ? items.size() : Long.MAX_VALUE)))
            .filter(
                bin ->
                    !bin.isUntouched()
                        || items.stream().anyMatch(item -> problem.couldTake(bin.type, item.kind)))
            .toList();
    boolean complete =
        new TreeSearch(
                layout,
                items,
                bins,
                Item::start,
                referee.violations(),
                problem.task.maxMoves(),
                budget)
            .run();
    if (layout.changes().isEmpty()) {
      layout.begin();
    } else {
      referee.restartHere();
    }
    return complete;
  }

  private boolean isDone() {
    return problem.items.size() - layout.unplaced() == bounds.mostPlaceable()
        && (layout.unplaced() == problem.items.size()
            || problem.goals.isEmpty()
            || (problem.goals.size() == 1
                && isAtBound()
                && problem.items.stream()
                    .allMatch(item -> item.bin() != null || !bounds.isPlaceable(item))));
  }

  private boolean isAtBound() {
    return Layout.compare(layout.costs()[0], bounds.of(0)) <= 0;
  }

  private void improve(Budget budget) {
    if (!problem.rearranges()) {
      new Insertions(layout, referee, ejections, bounds, random)
          .run(problem.goals.isEmpty() ? budget : budget.part(budget.left() / 2.0));
    }
    if (problem.goals.isEmpty() || problem.items.isEmpty()) {
      return;
    }
    boolean byMachines = problem.classes.stream().anyMatch(type -> type.price() > 0);
    boolean byMore =
        problem.task.goals().stream()
            .anyMatch(goal -> !(goal instanceof Goals) || goal == Goals.EVEN_LOAD);
    if (byMachines) {
      saveMachines(byMore ? budget.part(budget.left() / 2.0) : budget);
    }
    if (byMore) {
      new Shifts(layout, referee, random).run(budget);
      int failures = 0;
      while (!problem.rearranges()
          && budget.isLeft()
          && failures < REPACKS_PER_BIN * problem.bins.size()
          && !isDone()) {
        failures = repacks.step(budget) ? 0 : failures + 1;
      }
    }
  }

  private void saveMachines(Budget budget) {
    Exchanges exchanges = new Exchanges(layout, referee, ejections, random);
    // With a choice of prices, or items that must move as one, ejections alone miss too much.
    boolean repacking =
        problem.classes.stream()
                    .mapToDouble(BinClass::price)
                    .filter(price -> price > 0)
                    .distinct()
                    .count()
                > 1
            || problem.kinds.stream()
                .anyMatch(
                    kind ->
                        kind.profile.roles.stream()
                            .anyMatch(role -> role.rule() instanceof Rule.Together));
    double bound = bounds.of(0);
    bound +=
        problem.rearranges()
            ? 0
            : (bound - bounds.withNoItems(0)) * CLOSE_ENOUGH / Math.max(1, problem.task.effort());
    long spentRepacking = 0;
    long start = budget.left();
    int failures = 0;
    while (budget.isLeft()
        && (problem.task.goals().size() > 1 || Layout.compare(layout.costs()[0], bound) > 0)) {
      boolean exchanged = exchanges.step(budget);
      boolean mayRepack = repacking && failures < REPACKS_PER_BIN * problem.bins.size();
      if (!exchanged && !mayRepack) {
        return;
      }
      // A quarter of the steps.
      if (mayRepack && (!exchanged || 4 * spentRepacking < start - budget.left())) {
        long before = budget.left();
        failures = repacks.step(budget) ? 0 : failures + 1;
        spentRepacking += before - budget.left();
      }
    }
  }
}
