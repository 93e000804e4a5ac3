package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Profile;
import dev.stowage.planner.internal.model.Spot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Places more of the items that have no bin, the smallest first. */
final class Insertions {
  private static final int FIRST_STEPS = 20_000;
  private static final int MOST_BINS = 128;

  private final Layout layout;
  private final Problem problem;
  private final Referee referee;
  private final EjectionSearch ejections;
  private final Bounds bounds;
  private final SplittableRandom random;

  Insertions(
      Layout layout,
      Referee referee,
      EjectionSearch ejections,
      Bounds bounds,
      SplittableRandom random) {
    this.layout = layout;
    this.problem = layout.problem;
    this.referee = referee;
    this.ejections = ejections;
    this.bounds = bounds;
    this.random = random;
  }

  void run(Budget budget) {
    double steps = FIRST_STEPS;
    while (budget.isLeft() && problem.items.size() - layout.unplaced() < bounds.mostPlaceable()) {
      List<Bin> bins = bins();
      int before = layout.unplaced();
      for (Item item : waiting()) {
        if (budget.isLeft()) {
          putOrReplaceLarger(item, bins, budget);
        }
      }
      // One of each kind that is left, until one fails: a larger is then unlikely to do better.
      Set<Profile> failed = new HashSet<>();
      for (Item item : waiting()) {
        if (budget.isLeft()
            && !failed.contains(item.kind.profile)
            && !referee.keepIf(ejections.fit(List.of(item), bins, List.of(), budget.part(steps)))) {
          failed.add(item.kind.profile);
        }
      }
      budget.spend(8L * (problem.items.size() + problem.bins.size()));
      steps *= layout.unplaced() < before ? 1 : 3;
    }
  }

  /** All that there are, and one more of each class that can be bought. */
  private List<Bin> bins() {
    problem.classes.forEach(type -> problem.spare(type, bin -> true));
    return List.copyOf(problem.bins);
  }

  private List<Item> waiting() {
    return problem.items.stream()
        .filter(item -> item.bin() == null && bounds.placeable.contains(item.kind))
        .sorted(comparingDouble(item -> item.kind.bulk))
        .toList();
  }

  /** A smaller item in place of a larger leaves as many placed, and room for more. */
  private void putOrReplaceLarger(Item item, List<Bin> bins, Budget budget) {
    Item largest = null;
    int start = random.nextInt(bins.size());
    for (int i = 0; i < bins.size(); i++) {
      Bin bin = bins.get((start + i) % bins.size());
      if (layout.admits(item, bin) && layout.tryPut(item, bin)) {
        budget.spend(i);
        referee.keepIf(true);
        return;
      }
      for (Item other :
          i < MOST_BINS && layout.suits(item, bin) ? List.copyOf(bin.items) : List.<Item>of()) {
        budget.spend(1);
        if (other.kind.bulk > (largest == null ? item : largest).kind.bulk
            && fitsInPlaceOf(item, other, bin)) {
          largest = other;
        }
      }
    }
    budget.spend(bins.size());
    if (largest != null) {
      Bin bin = requireNonNull(largest.bin());
      layout.take(largest);
      referee.keepIf(layout.admits(item, bin) && layout.tryPut(item, bin));
    }
  }

  private boolean fitsInPlaceOf(Item item, Item other, Bin bin) {
    Spot spot = other.spot();
    layout.take(other);
    boolean fits = layout.admits(item, bin);
    layout.move(other, spot);
    return fits;
  }
}
