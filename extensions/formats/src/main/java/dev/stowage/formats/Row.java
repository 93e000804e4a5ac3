package dev.stowage.formats;

import dev.stowage.scheduler.internal.shared.Durations;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** One row's cells by column. A column that the file lacks reads as empty. */
final class Row {
  /** Binary fractions such as 0.30000000000000004 are off by less than this many base units. */
  private static final BigDecimal NOISE = new BigDecimal("1e-6");

  private static final BigDecimal MOST_SECONDS = BigDecimal.valueOf(Durations.LONGEST.toSeconds());

  private static final Pattern CURRENCY = Pattern.compile("^\\p{Sc}|\\p{Sc}$");

  private final Path file;
  private final Line line;
  private final Header header;
  private final Numerals numerals;
  private final boolean saturates;

  Row(Path file, Line line, Header header, Numerals numerals) {
    this(file, line, header, numerals, false);
  }

  private Row(Path file, Line line, Header header, Numerals numerals, boolean saturates) {
    this.saturates = saturates;
    this.file = file;
    this.line = line;
    this.header = header;
    this.numerals = numerals;
  }

  /** The same row, in which a number that is too large reads as the largest. */
  Row saturating() {
    return new Row(file, line, header, numerals, true);
  }

  boolean saturates() {
    return saturates;
  }

  long line() {
    return line.number();
  }

  void checkWidth() {
    if (line.cells().size() > header.cells().size()) {
      throw new InputException(
          file,
          line(),
          "has %s cells for %s columns; put quotes around a cell that contains the delimiter"
              .formatted(line.cells().size(), header.cells().size()));
    }
  }

  boolean has(Column column) {
    return header.positions().containsKey(column);
  }

  String text(Column column) {
    Integer position = header.positions().get(column);
    return position == null ? "" : line.cell(position);
  }

  /** The columns of a family in which it has a value, by what follows the colon. */
  Map<String, Column> given(Column.Family family) {
    Map<String, Column> members = header.membersOf(family);
    members.values().removeIf(column -> text(column).isEmpty());
    return members;
  }

  String required(Column column) {
    if (text(column).isEmpty()) {
      throw new InputException(file, line(), title(column) + " is empty");
    }
    return text(column);
  }

  /** The items of {@code a|b}. */
  List<String> list(Column column) {
    return Arrays.stream(text(column).split("\\|", -1))
        .map(Line::trim)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** The pairs of {@code zone=a|rack=r1}. */
  Map<String, String> pairs(Column column) {
    Map<String, String> pairs = new TreeMap<>();
    for (String pair : list(column)) {
      String[] sides = pair.split("=", -1);
      if (sides.length != 2 || sides[0].isEmpty() || sides[0].endsWith("!")) {
        throw error(column, "must be pairs such as zone=a|rack=r1");
      }
      if (pairs.put(Line.trim(sides[0]), Line.trim(sides[1])) != null) {
        throw error(column, "has " + Line.trim(sides[0]) + " twice");
      }
    }
    return pairs;
  }

  /** Zero if the cell is empty. */
  BigDecimal number(Column column) {
    return text(column).isEmpty() ? BigDecimal.ZERO : number(column, text(column));
  }

  private BigDecimal number(Column column, String numeral) {
    try {
      return numerals.parse(numeral, column.kind());
    } catch (NumberFormatException e) {
      throw error(column, String.valueOf(e.getMessage()));
    }
  }

  /** A price, without any currency sign. */
  BigDecimal price(Column column) {
    return number(column, Line.trim(CURRENCY.matcher(required(column)).replaceFirst("")));
  }

  /** The currency sign of a price; empty if it has none. */
  Optional<String> currency(Column column) {
    return CURRENCY.matcher(text(column)).results().map(MatchResult::group).findFirst();
  }

  /** The number in base units, of which there are {@code scale} in one. */
  long scaled(Column column, long scale) {
    BigDecimal number = unsigned(column);
    if (column.kind() == Column.Kind.WHOLE && number.stripTrailingZeros().scale() > 0) {
      throw error(column, "is not a whole number");
    }
    BigDecimal exact = number.multiply(BigDecimal.valueOf(scale));
    if (exact.subtract(exact.setScale(0, RoundingMode.HALF_UP)).abs().compareTo(NOISE) > 0) {
      throw error(column, "has more than three decimals");
    }
    return nearestLong(column, exact);
  }

  /** The same, where a part of a base unit does not matter. */
  long rounded(Column column, long scale) {
    return nearestLong(column, unsigned(column).multiply(BigDecimal.valueOf(scale)));
  }

  private BigDecimal unsigned(Column column) {
    BigDecimal number = number(column);
    if (number.signum() < 0) {
      throw error(column, "is negative");
    }
    return number;
  }

  private long nearestLong(Column column, BigDecimal exact) {
    BigDecimal rounded = exact.setScale(0, RoundingMode.HALF_UP);
    if (rounded.toBigInteger().bitLength() >= Long.SIZE) {
      if (saturates) {
        return Long.MAX_VALUE;
      }
      throw error(column, "is too large");
    }
    return rounded.longValueExact();
  }

  /** From seconds, to the millisecond. */
  Duration time(Column column) {
    required(column);
    BigDecimal seconds = number(column);
    if (seconds.signum() < 0 || seconds.compareTo(MOST_SECONDS) > 0) {
      throw error(
          column,
          seconds.signum() < 0 ? "is negative" : "is over 1,000 years; times are in seconds");
    }
    return Duration.ofMillis(
        seconds.movePointRight(3).setScale(0, RoundingMode.HALF_UP).longValueExact());
  }

  boolean truth(Column column, boolean ifEmpty) {
    return switch (text(column).toLowerCase(Locale.ROOT)) {
      case "" -> ifEmpty;
      case "true", "yes", "1", "1.0" -> true;
      case "false", "no", "0", "0.0" -> false;
      default -> throw error(column, "must be true or false");
    };
  }

  int count(Column column) {
    long count = scaled(column, 1);
    if (count > Integer.MAX_VALUE) {
      throw error(column, "is too large");
    }
    return (int) count;
  }

  InputException error(Column column, String problem) {
    String value = text(column);
    return new InputException(
        file,
        line(),
        title(column)
            + " '"
            + (value.length() > 80 ? value.substring(0, 80) + "..." : value)
            + "' "
            + problem);
  }

  private String title(Column column) {
    return header.cells().get(header.positions().getOrDefault(column, 0));
  }
}
