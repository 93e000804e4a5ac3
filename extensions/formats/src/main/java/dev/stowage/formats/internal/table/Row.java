package dev.stowage.formats.internal.table;

import static java.util.Objects.requireNonNull;

import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.text.Line;
import dev.stowage.formats.internal.units.Amounts;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Quantity;
import dev.stowage.formats.internal.units.Unit;
import dev.stowage.scheduler.internal.shared.Durations;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row's cells by column. A column that the file lacks reads as empty. */
public final class Row {
  /** Binary fractions such as 0.30000000000000004 are off by less than this many base units. */
  private static final BigDecimal NOISE = new BigDecimal("1e-6");

  private static final BigDecimal MOST_SECONDS = BigDecimal.valueOf(Durations.LONGEST.toSeconds());

  /** What other programs print in an optional cell that has no value. */
  private static final Set<String> NO_VALUE =
      Set.of("<none>", "(null)", "None", "none", "N/A", "n/a", "NA", "-", "\u2013", "\u2014");

  /** As kubectl prints labels. */
  private static final Pattern BETWEEN_PAIRS = Pattern.compile(",(?=[^,=]++=)");

  private static final Pattern UNIT_THEN_COMMA = Pattern.compile("\\p{L},");

  private final Table table;
  private final Line line;
  private final boolean saturates;

  Row(Table table, Line line) {
    this(table, line, false);
  }

  private Row(Table table, Line line, boolean saturates) {
    this.table = table;
    this.line = line;
    this.saturates = saturates;
  }

  /** The same row, in which a number that is too large reads as the largest. */
  public Row saturating() {
    return new Row(table, line, true);
  }

  Row withKey(String key) {
    List<String> cells = new ArrayList<>(line.cells());
    int position = requireNonNull(place(table.layout().key())).position();
    if (position < cells.size()) {
      cells.set(position, key);
    }
    return new Row(table, new Line(line(), cells), saturates);
  }

  public boolean saturates() {
    return saturates;
  }

  public long line() {
    return line.number();
  }

  /** Whether its table has Stowage's own headers, and is not another program's. */
  public boolean isOwn() {
    return table.header().own();
  }

  /** What no other row may have. */
  List<Object> identity() {
    return Stream.concat(
            table.layout().required().stream().limit(table.layout().keys()),
            Stream.of(Layout.NAMESPACE))
        .<Object>map(column -> column.dimension() == null ? text(column) : time(column))
        .toList();
  }

  boolean fitsHeader() {
    int spare = table.header().cells().size() - line.cells().size();
    return table.header().isAligned() ? spare == 0 : spare >= 0;
  }

  void checkWidth() {
    if (!fitsHeader()) {
      throw new InputException(
          table.file(),
          line(),
          "has %s cells for %s columns; %s"
              .formatted(
                  line.cells().size(),
                  table.header().cells().size(),
                  table.header().isAligned()
                      ? "line its cells up under their headers"
                      : "put quotes around a cell that contains the delimiter"));
    }
  }

  private Header.@Nullable Place place(Column column) {
    return table.header().places().get(column);
  }

  public String text(Column column) {
    Header.Place place = place(column);
    String cell = place == null ? "" : line.cell(place.position());
    if ((isOwn() && !table.header().isAligned()) || !NO_VALUE.contains(cell)) {
      return cell;
    }
    if (!table.layout().required().contains(column)) {
      return "";
    }
    // So kubectl prints the request of a pod that has none.
    return isResource(column) && cell.equals("<none>") ? "0" : cell;
  }

  /** The columns of a family in which it has a value, by what follows the colon. */
  public Map<String, Column> given(Column.Family family) {
    Map<String, Column> members = new TreeMap<>();
    for (Column column : table.membersOfFamilies(line.cells().size())) {
      if (!text(column).isEmpty()) {
        family.nameOf(column).ifPresent(name -> members.put(name, column));
      }
    }
    return members;
  }

  public String required(Column column) {
    if (text(column).isEmpty()) {
      throw new InputException(table.file(), line(), title(column) + " is empty");
    }
    return text(column);
  }

  /** The items of {@code a|b}. */
  public List<String> list(Column column) {
    return Arrays.stream(text(column).split("\\|", -1))
        .map(Line::trim)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** The pairs of {@code zone=a|rack=r1}, or of {@code zone=a,rack=r1}. */
  public Map<String, String> pairs(Column column) {
    Map<String, String> pairs = new TreeMap<>();
    for (String item : list(column)) {
      boolean several = item.indexOf('=') != item.lastIndexOf('=');
      for (String pair : several ? BETWEEN_PAIRS.split(item, -1) : new String[] {item}) {
        String[] sides = pair.split("=", -1);
        if (sides.length != 2 || sides[0].isEmpty() || sides[0].endsWith("!")) {
          throw error(column, "must be pairs such as zone=a|rack=r1");
        }
        if (pairs.put(Line.trim(sides[0]), Line.trim(sides[1])) != null) {
          throw error(column, "has " + Line.trim(sides[0]) + " twice");
        }
      }
    }
    return pairs;
  }

  /** In cores, bytes, seconds or money for an hour; zero if the cell is empty. */
  public BigDecimal number(Column column) {
    return amount(column).value();
  }

  private Amounts.Amount amount(Column column) {
    String cell = text(column);
    if (cell.isEmpty()) {
      return new Amounts.Amount(BigDecimal.ZERO, true);
    }
    Dimension dimension = requireNonNull(column.dimension());
    try {
      BigDecimal sum = BigDecimal.ZERO;
      boolean hasUnit = true;
      for (String part : parts(column, cell)) {
        Amounts.Amount amount =
            table
                .amounts()
                .read(
                    part,
                    dimension,
                    unit(column),
                    assumed ->
                        table.assumed(column, () -> error(column, assumed).problems().get(0)));
        sum = sum.add(amount.value());
        hasUnit = amount.hasUnit();
      }
      return new Amounts.Amount(sum, hasUnit);
    } catch (Amounts.NoUnitException e) {
      throw error(
          column,
          "has no unit; write %s, or give %s, where UNIT is such as %s"
              .formatted(
                  dimension.example(),
                  table.layout().advice(column.nameWithoutUnit() + "_UNIT", title(column)),
                  dimension == Dimension.TIME ? "seconds or hours" : "mb, gb or bytes"));
    } catch (NumberFormatException e) {
      throw error(column, String.valueOf(e.getMessage()));
    }
  }

  /** kubectl prints the requests of a pod's containers with commas between them. */
  private List<String> parts(Column column, String cell) {
    if (!table.header().isAligned() || !isResource(column) || cell.indexOf(',') < 0) {
      return List.of(cell);
    }
    if (UNIT_THEN_COMMA.matcher(cell).find()) {
      return List.of(cell.split(",", -1));
    }
    if (column.dimension() == Dimension.CPU) {
      throw new NumberFormatException("could be one number or a list; write a point, or the sum");
    }
    return List.of(cell);
  }

  private static boolean isResource(Column column) {
    return column.dimension() == Dimension.CPU || column.dimension() == Dimension.MEMORY;
  }

  private @Nullable Unit unit(Column column) {
    Unit unit = requireNonNull(place(column)).unit();
    return unit != null && column.isMeasured() ? new Unit(unit.size(), false) : unit;
  }

  /** The currency of a price; empty if it has none. */
  public Optional<String> currency(Column column) {
    return Quantity.of(text(column))
        .map(price -> price.asPrice().currency())
        .filter(currency -> !currency.isEmpty());
  }

  /** The number in base units, of which there are {@code scale} in one core, byte or device. */
  public long scaled(Column column, long scale) {
    Amounts.Amount amount = amount(column);
    if (amount.value().signum() < 0) {
      throw error(column, "is negative");
    }
    BigDecimal exact = amount.value().multiply(BigDecimal.valueOf(scale));
    BigDecimal rounded = exact.setScale(0, RoundingMode.HALF_UP);
    Unit unit = amount.hasUnit() ? null : unit(column);
    if (unit != null
        && unit.usuallyWhole()
        && amount.value().remainder(unit.size()).signum() != 0) {
      throw error(column, "is not a whole number");
    }
    // A part of a byte does not matter, and nor does one of a measurement.
    if (column.dimension() != Dimension.MEMORY
        && !column.isMeasured()
        && exact.subtract(rounded).abs().compareTo(NOISE) > 0) {
      if (column.dimension() != Dimension.CPU || !amount.hasUnit()) {
        throw error(column, scale == 1 ? "is not a whole number" : "has more than three decimals");
      }
      // As Kubernetes rounds nanocores.
      rounded = exact.setScale(0, RoundingMode.CEILING);
    }
    if (rounded.toBigInteger().bitLength() >= Long.SIZE) {
      if (saturates) {
        return Long.MAX_VALUE;
      }
      throw error(column, "is too large");
    }
    return rounded.longValueExact();
  }

  /** To the millisecond. */
  public Duration time(Column column) {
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

  public boolean truth(Column column, boolean ifEmpty) {
    return switch (text(column).toLowerCase(Locale.ROOT)) {
      case "" -> ifEmpty;
      case "true", "yes", "1", "1.0" -> true;
      case "false", "no", "0", "0.0" -> false;
      default -> throw error(column, "must be true or false");
    };
  }

  public int count(Column column) {
    long count = scaled(column, 1);
    if (count > Integer.MAX_VALUE) {
      throw error(column, "is too large");
    }
    return (int) count;
  }

  public InputException error(Column column, String problem) {
    return new InputException(
        table.file(), line(), title(column) + " '" + shortened(text(column)) + "' " + problem);
  }

  public static String shortened(String cell) {
    return cell.length() > 80 ? cell.substring(0, 80) + "..." : cell;
  }

  String title(Column column) {
    Header.Place place = place(column);
    return place == null ? column.name() : table.header().cells().get(place.position());
  }
}
