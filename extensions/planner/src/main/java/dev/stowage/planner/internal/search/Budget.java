package dev.stowage.planner.internal.search;

import org.jspecify.annotations.Nullable;

/** Steps that a search may yet take. A step is about one comparison of an item with some room. */
public final class Budget {
  private final @Nullable Budget whole;
  private long left;

  public Budget(long steps) {
    this(steps, null);
  }

  private Budget(long steps, @Nullable Budget whole) {
    this.left = steps;
    this.whole = whole;
  }

  /** Some of it. What the part spends, the whole does too. */
  Budget part(double steps) {
    return new Budget((long) Math.min((double) left, steps), this);
  }

  void spend(long steps) {
    left -= steps;
    if (whole != null) {
      whole.spend(steps);
    }
  }

  boolean isLeft() {
    return left > 0;
  }

  long left() {
    return left;
  }
}
