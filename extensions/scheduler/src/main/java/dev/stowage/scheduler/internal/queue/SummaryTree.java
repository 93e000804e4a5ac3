package dev.stowage.scheduler.internal.queue;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set whose runs of neighbours have summaries, so that a search can pass over a whole run.
 * It is a treap. A summary is made when it is first asked for, and kept until its run changes.
 */
public final class SummaryTree<T> {
  /**
   * One kind of summary.
   *
   * @param slot from 0 to 2, and different for each kind that one tree is asked for
   * @param merge given the earlier run first
   */
  public record Summary<T, S>(int slot, Function<T, S> of, BinaryOperator<S> merge) {}

  /** One or more neighbouring items. */
  public static final class Run<T> {
    private final T item;
    private final int weight;
    private @Nullable Object @Nullable [] summaries;
    private @Nullable Run<T> left;
    private @Nullable Run<T> right;

    private Run(T item, int weight) {
      this.item = item;
      this.weight = weight;
    }

    @SuppressWarnings("unchecked") // A slot is only ever filled by its own kind.
    public <S> S get(Summary<T, S> kind) {
      @Nullable Object[] known = summaries == null ? new Object[3] : summaries;
      summaries = known;
      S summary = (S) known[kind.slot];
      if (summary == null) {
        summary = kind.of.apply(item);
        summary = left == null ? summary : kind.merge.apply(left.get(kind), summary);
        summary = right == null ? summary : kind.merge.apply(summary, right.get(kind));
        known[kind.slot] = summary;
      }
      return summary;
    }

    private Run<T> with(@Nullable Run<T> left, @Nullable Run<T> right) {
      this.left = left;
      this.right = right;
      summaries = null;
      return this;
    }
  }

  private final Comparator<T> order;
  private final SplittableRandom weights = new SplittableRandom(0);
  private @Nullable Run<T> root;

  /** No two items may be equal in the order. */
  public SummaryTree(Comparator<T> order) {
    this.order = order;
  }

  /** The run of every item; null if there is none. */
  public @Nullable Run<T> all() {
    return root;
  }

  public void add(T item) {
    root = add(root, new Run<>(item, weights.nextInt()));
  }

  private Run<T> add(@Nullable Run<T> run, Run<T> added) {
    if (run == null) {
      return added;
    }
    if (order.compare(added.item, run.item) < 0) {
      Run<T> left = add(run.left, added);
      return left.weight > run.weight
          ? left.with(left.left, run.with(left.right, run.right))
          : run.with(left, run.right);
    }
    Run<T> right = add(run.right, added);
    return right.weight > run.weight
        ? right.with(run.with(run.left, right.left), right.right)
        : run.with(run.left, right);
  }

  /** The item must be in the tree. */
  public void remove(T item) {
    root = remove(requireNonNull(root), item);
  }

  private @Nullable Run<T> remove(Run<T> run, T item) {
    int side = order.compare(item, run.item);
    if (side == 0) {
      return join(run.left, run.right);
    }
    return side < 0
        ? run.with(remove(requireNonNull(run.left), item), run.right)
        : run.with(run.left, remove(requireNonNull(run.right), item));
  }

  private @Nullable Run<T> join(@Nullable Run<T> left, @Nullable Run<T> right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return left.weight > right.weight
        ? left.with(left.left, join(left.right, right))
        : right.with(join(left, right.left), right.right);
  }

  /**
   * The first item, in order, that is wanted. It looks only into the runs that are to be entered.
   */
  public @Nullable T find(Predicate<Run<T>> enter, Predicate<T> wanted) {
    return find(root, enter, wanted);
  }

  private @Nullable T find(@Nullable Run<T> run, Predicate<Run<T>> enter, Predicate<T> wanted) {
    if (run == null || !enter.test(run)) {
      return null;
    }
    T found = find(run.left, enter, wanted);
    return found != null
        ? found
        : wanted.test(run.item) ? run.item : find(run.right, enter, wanted);
  }
}
