package dev.stowage.formats.internal.units;

import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads numbers in one file's notation.
 *
 * <p>Only a numeral like 1,500 or 1.500 can be read two ways. The file's other numerals settle it
 * if they show a decimal mark. Failing that, the mark usual for the delimiter is taken if the
 * reading suits the column: a fraction where fractions belong, and thousands where they do not.
 */
final class Numerals {
  private static final Pattern TWO_WAYS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern WITH_POINT = numeral("\\.", ",");
  private static final Pattern WITH_COMMA = numeral(",", "\\.");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");
  private static final int MAX_LENGTH = 64;

  private final Set<Character> marksSeen = new HashSet<>();
  private final char usualMark;

  Numerals(char delimiter) {
    usualMark = delimiter == ';' ? ',' : '.';
  }

  void learnFrom(String numeral) {
    if (!isDigits(numeral) && is(WITH_POINT, numeral) != is(WITH_COMMA, numeral)) {
      marksSeen.add(is(WITH_POINT, numeral) ? '.' : ',');
    }
  }

  static boolean isDigits(String cell) {
    return DIGITS.matcher(cell).matches();
  }

  private static Pattern numeral(String mark, String group) {
    String grouped = "[1-9]\\d{0,2}(?:[" + group + "'\u2019 \u00A0\u202F]\\d{3})+";
    return Pattern.compile(
        "[+-]?(?:(?:\\d+|%s)(?:%s\\d*)?|%s\\d+)(?:[eE][+-]?\\d{1,2})?"
            .formatted(grouped, mark, mark));
  }

  private static boolean is(Pattern notation, String cell) {
    return cell.length() <= MAX_LENGTH && notation.matcher(cell).matches();
  }

  static boolean looksNumeric(String cell) {
    return is(WITH_POINT, cell) || is(WITH_COMMA, cell);
  }

  /** The value; throws {@link NumberFormatException} with the end of a sentence about the cell. */
  BigDecimal parse(String cell, boolean usuallyWhole) {
    if (isDigits(cell)) {
      return BigDecimal.valueOf(Long.parseLong(cell));
    }
    if (!looksNumeric(cell)) {
      throw new NumberFormatException("is not a number");
    }
    char mark =
        TWO_WAYS.matcher(cell).matches()
            ? settle(cell, usuallyWhole)
            : is(WITH_POINT, cell) ? '.' : ',';
    return new BigDecimal(cell.replaceAll("[^-+eE\\d" + mark + "]", "").replace(mark, '.'));
  }

  private char settle(String cell, boolean usuallyWhole) {
    if (marksSeen.size() == 1) {
      return marksSeen.iterator().next();
    }
    boolean readsAsFraction = cell.indexOf(usualMark) >= 0;
    if (marksSeen.isEmpty() && readsAsFraction != usuallyWhole) {
      return usualMark;
    }
    String fraction = new BigDecimal(cell.replace(',', '.')).stripTrailingZeros().toPlainString();
    throw new NumberFormatException(
        "is ambiguous; write %s or %s"
            .formatted(
                cell.replaceAll("[.,]", ""),
                fraction.length() == cell.length() ? fraction + "0" : fraction));
  }
}
