package dev.stowage.formats.internal.units;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times of several parts: 1h30m, PT1H30M, 1:30:00, Slurm's 2-01:30:00, and 2 days, 1:30:00. */
final class TimeText {
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?:(\\d{1,9})(?:-| days?,? ))?(\\d{1,9}):([0-5]\\d):([0-5]\\d(?:[.,]\\d{1,9})?)");
  private static final Pattern TWO_FIELDS = Pattern.compile("(\\d{1,9}):([0-5]\\d)");
  private static final Pattern PART =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?) ?(\\p{L}++),? ?");

  /** Before the T of ISO 8601, an M would be months. */
  private static final Pattern ISO = Pattern.compile("P(\\d+[DW])?(?:T(\\d.*))?");

  private TimeText() {}

  /** In seconds; empty if the text has none of these forms. */
  static Optional<BigDecimal> seconds(String text) {
    Matcher clock = CLOCK.matcher(text);
    if (clock.matches()) {
      long days = clock.group(1) == null ? 0 : Long.parseLong(clock.group(1));
      long minutes =
          (days * 24 + Long.parseLong(clock.group(2))) * 60 + Long.parseLong(clock.group(3));
      return Optional.of(
          BigDecimal.valueOf(minutes * 60).add(new BigDecimal(clock.group(4).replace(',', '.'))));
    }
    Matcher two = TWO_FIELDS.matcher(text);
    if (two.matches()) {
      throw new NumberFormatException(
          "is ambiguous; write %1$sh%2$sm or %1$sm%2$ss".formatted(two.group(1), two.group(2)));
    }
    Matcher iso = ISO.matcher(text);
    return sumOfParts(iso.matches() ? iso.replaceFirst("$1$2") : text);
  }

  private static Optional<BigDecimal> sumOfParts(String text) {
    BigDecimal sum = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    int end = 0;
    while (part.region(end, text.length()).lookingAt()) {
      Unit unit = Amounts.unit(Dimension.TIME, part.group(2));
      sum = sum.add(new BigDecimal(part.group(1)).multiply(unit.size()));
      end = part.end();
    }
    return end > 0 && end == text.length() ? Optional.of(sum) : Optional.empty();
  }
}
