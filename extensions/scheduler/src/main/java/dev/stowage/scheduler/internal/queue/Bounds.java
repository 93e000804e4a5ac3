package dev.stowage.scheduler.internal.queue;

import static java.util.Comparator.comparingLong;

import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is true of all of some waiting work, so that a search can rule it in or out without a look
 * at each job.
 *
 * @param smallest each of its tasks is at least as large as one of these
 * @param largest no task that waits for freed room is larger; null if none waits for that
 * @param anyUntried whether some of it is worth trying whatever room has been freed
 * @param anyEndless whether the first job of some bucket declares no time limit
 * @param lowPriority the lowest priority of such a first job
 * @param topPriority the highest priority
 * @param oldest the earliest arrival
 */
public record Bounds(
    List<Size> smallest,
    @Nullable Resources largest,
    boolean anyUntried,
    boolean anyEndless,
    int lowPriority,
    int topPriority,
    long oldest) {

  public static final Bounds EMPTY =
      new Bounds(
          List.of(), null, false, false, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE);

  /** More sizes rule out more, and cost more to merge. */
  private static final int MOST_SIZES = 12;

  /** In place of a set of resources, takes in even the work that asks for none. */
  private static final int ANY = -1;

  /**
   * A task's amounts, and the {@linkplain Dimension#asked resources} that its job asks for.
   *
   * @param duration for how long it needs them; zero where that plays no part
   */
  public record Size(Resources amounts, int asked, long duration) {
    private boolean isWithin(Size that) {
      return asked == that.asked
          && duration <= that.duration
          && Dimension.fits(amounts, that.amounts);
    }
  }

  /** A test of waiting work that can be put to its bounds. */
  public interface Filter {
    Filter ALL =
        new Filter() {
          @Override
          public boolean mayPass(Bounds bounds, Size size) {
            return true;
          }

          @Override
          public boolean allPass(Bounds bounds) {
            return true;
          }
        };

    /**
     * False only if no job within the bounds could pass through a task that is at least so large.
     */
    boolean mayPass(Bounds bounds, Size size);

    /** True only if every job within the bounds passes. */
    default boolean allPass(Bounds bounds) {
      return false;
    }
  }

  public boolean isEmpty() {
    return smallest.isEmpty();
  }

  public boolean mayPass(Filter filter) {
    return mayPass(filter, ANY);
  }

  /** The same, for the work that asks for any of some resources. */
  boolean mayPass(Filter filter, int asking) {
    for (int i = 0; i < smallest.size(); i++) {
      Size size = smallest.get(i);
      if ((asking == ANY || (size.asked & asking) != 0) && filter.mayPass(this, size)) {
        return true;
      }
    }
    return false;
  }

  public Bounds and(Bounds that) {
    return new Bounds(
        merge(smallest, that.smallest),
        largest == null
            ? that.largest
            : that.largest == null ? largest : Dimension.max(largest, that.largest),
        anyUntried || that.anyUntried,
        anyEndless || that.anyEndless,
        Math.min(lowPriority, that.lowPriority),
        Math.max(topPriority, that.topPriority),
        Math.min(oldest, that.oldest));
  }

  private static List<Size> merge(List<Size> some, List<Size> others) {
    if (some.size() == 1 && others.size() == 1 && others.get(0).isWithin(some.get(0))) {
      return others;
    }
    List<Size> merged = some;
    for (int i = 0; i < others.size(); i++) {
      merged = with(merged, others.get(i));
    }
    return merged;
  }

  private static List<Size> with(List<Size> sizes, Size more) {
    for (int i = 0; i < sizes.size(); i++) {
      if (sizes.get(i).isWithin(more)) {
        return sizes;
      }
    }
    Size added = sizes.size() < MOST_SIZES ? more : belowNearest(sizes, more);
    List<Size> next = new ArrayList<>(sizes);
    next.removeIf(added::isWithin);
    next.add(added);
    return next;
  }

  /** One size that stands for two, at the cost of ruling out less. */
  private static Size belowNearest(List<Size> sizes, Size size) {
    return sizes.stream()
        .filter(each -> each.asked == size.asked)
        .min(comparingLong(each -> Math.abs(each.amounts.milliCpu() - size.amounts.milliCpu())))
        .map(
            near ->
                new Size(
                    Dimension.each(each -> Math.min(each.of(near.amounts), each.of(size.amounts))),
                    size.asked,
                    Math.min(near.duration, size.duration)))
        .orElse(size);
  }
}
