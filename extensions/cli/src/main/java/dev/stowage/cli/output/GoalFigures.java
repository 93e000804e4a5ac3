package dev.stowage.cli.output;

import dev.stowage.reports.internal.shared.Words;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** A goal's value and its bound, for people. */
public final class GoalFigures {
  private GoalFigures() {}

  public static BigDecimal rounded(double value) {
    return Words.plain(BigDecimal.valueOf(value).setScale(4, RoundingMode.HALF_UP));
  }

  /** To end a sentence that gives the bound. */
  public static String gap(BigDecimal value, BigDecimal bound) {
    if (value.compareTo(bound) <= 0) {
      return ", so this is the best";
    }
    return bound.signum() == 0
        ? ""
        : String.format(
            Locale.ROOT,
            ", and this is %.1f%% above that",
            100 * (value.doubleValue() / bound.doubleValue() - 1));
  }
}
