package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Spot;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Moves single items to where the goals gain most, for goals that are not about whole machines. The
 * greatest gains go first, so that a cap on moves is spent well.
 */
final class Shifts {
  private static final int MOST_BINS = 96;

  /** A running container is not moved for less than this share of the greatest gain. */
  private static final double WORTH_A_MOVE = 0.01;

  private static final int STEPS_PER_TRY = 12;

  /**
   * @param gain by the first goal
   */
  private record Target(Bin bin, double gain) {}

  private final Layout layout;
  private final Problem problem;
  private final Referee referee;
  private final SplittableRandom random;

  Shifts(Layout layout, Referee referee, SplittableRandom random) {
    this.layout = layout;
    this.problem = layout.problem;
    this.referee = referee;
    this.random = random;
  }

  void run(Budget budget) {
    // By the first goal. It is set by the first round, and halved by each that finds nothing.
    double wanted = Double.POSITIVE_INFINITY;
    double least = 0;
    while (budget.isLeft() && referee.movesLeft() > 0) {
      double[] relief = problem.items.stream().mapToDouble(this::relief).toArray();
      budget.spend((long) STEPS_PER_TRY * relief.length);
      double greatest = 0;
      boolean shifted = false;
      for (Item item :
          problem.items.stream()
              .filter(each -> each.bin() != null)
              .sorted(comparingDouble(each -> -relief[each.index]))
              .toList()) {
        if (!budget.isLeft() || (wanted > 0 && relief[item.index] < Math.min(wanted, greatest))) {
          break;
        }
        Target target = bestTarget(item, budget);
        if (target != null) {
          greatest = Math.max(greatest, target.gain);
          shifted |= target.gain >= wanted && shift(item, target.bin);
        }
      }
      if (wanted == Double.POSITIVE_INFINITY) {
        least = problem.rearranges() ? WORTH_A_MOVE * greatest : 0;
      } else if (!shifted && wanted <= least) {
        return;
      }
      wanted = Math.max(least, !problem.rearranges() ? 0 : Math.min(wanted, greatest) * 0.7);
    }
  }

  /** What the first goal gains if the item just goes. No shift of it can gain more. */
  private double relief(Item item) {
    double before = layout.costs()[0];
    Spot spot = item.spot();
    layout.take(item);
    double relief = before - layout.costs()[0];
    layout.move(item, spot);
    return relief;
  }

  private @Nullable Target bestTarget(Item item, Budget budget) {
    double[] before = layout.costs().clone();
    double[] least = before;
    Bin best = null;
    Spot spot = item.spot();
    layout.take(item);
    int count = problem.bins.size();
    for (int i = -1; i < Math.min(count, MOST_BINS); i++) {
      Bin bin =
          i < 0 ? item.home() : problem.bins.get(count > MOST_BINS ? random.nextInt(count) : i);
      if (bin != null
          && bin != spot.bin()
          && layout.admits(item, bin)
          && layout.tryPut(item, bin)) {
        if (Layout.compare(layout.costs(), least) < 0) {
          least = layout.costs().clone();
          best = bin;
        }
        layout.take(item);
      }
    }
    budget.spend((long) STEPS_PER_TRY * Math.min(count, MOST_BINS));
    layout.move(item, spot);
    return best == null ? null : new Target(best, Math.max(0, before[0] - least[0]));
  }

  private boolean shift(Item item, Bin bin) {
    layout.begin();
    layout.take(item);
    return layout.tryPut(item, bin) ? referee.keepIfBetter() : referee.keepIf(false);
  }
}
