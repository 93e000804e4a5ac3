package dev.stowage.formats.internal.table;

import static java.util.Objects.requireNonNull;

import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.text.Line;
import dev.stowage.formats.internal.text.TextFile;
import dev.stowage.formats.internal.units.Amounts;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The rows of a CSV file, or of a table that is aligned by spaces. */
public final class Table {
  private static final Pattern TOTAL =
      Pattern.compile("(grand )?(totals?|sum):?", Pattern.CASE_INSENSITIVE);
  private static final int MOST_EXPANDED = 1_000_000;

  private final Path file;
  private final Layout layout;
  private final Header header;
  private final Consumer<String> warnings;
  private final Amounts amounts;
  private List<Row> rows;
  private final Set<Column> withAssumptions = new HashSet<>();

  /** The members of the families, by their position. */
  private final NavigableMap<Integer, Column> members = new TreeMap<>();

  public Table(Path file, Layout layout, Map<String, String> mapping, Consumer<String> warnings) {
    this(file, TextFile.read(file, TextFile.TABLE_MB, warnings), layout, mapping, warnings);
  }

  public Table(
      Path file,
      String text,
      Layout layout,
      Map<String, String> mapping,
      Consumer<String> warnings) {
    HeaderSearch.Found found = new HeaderSearch(file, text, layout, mapping).find();
    this.file = file;
    this.layout = layout;
    this.header = found.header();
    this.warnings = warnings;
    warnOfWhatIsPassedOver(found.lines());
    List<Line> data =
        found.lines().stream()
            .filter(line -> line.number() > header.line() && !line.cells().equals(header.cells()))
            .toList();
    BitSet numeric = new BitSet();
    header
        .places()
        .forEach(
            (column, place) -> {
              numeric.set(place.position(), column.dimension() != null);
              if (column.isOfAFamily()) {
                members.put(place.position(), column);
              }
            });
    amounts =
        new Amounts(
            header.delimiter(),
            data.stream()
                .flatMap(
                    line -> numeric.get(0, line.cells().size()).stream().mapToObj(line::cell)));
    rows = data.stream().map(line -> new Row(this, line)).toList();
  }

  public Path file() {
    return file;
  }

  public Layout layout() {
    return layout;
  }

  public Header header() {
    return header;
  }

  Amounts amounts() {
    return amounts;
  }

  /** Those among a row's first cells. */
  Collection<Column> membersOfFamilies(int cells) {
    return members.headMap(cells).values();
  }

  /** Warns of the first reading in a column that the writer may not have meant. */
  void assumed(Column column, Supplier<String> message) {
    if (withAssumptions.add(column)) {
      warnings.accept(message.get());
    }
  }

  private void warnOfWhatIsPassedOver(List<Line> lines) {
    for (Line above : lines) {
      if (above.number() < header.line() && HeaderSearch.amountsIn(above.cells()) > 1) {
        warnings.accept(
            file + ", line " + above.number() + ": passed over, as it is above the header");
      }
    }
    if (header.cells().containsAll(List.of("CPU(cores)", "MEMORY(bytes)"))
        && layout.kind() != Layout.Kind.USAGE) {
      warnings.accept(
          file
              + ": these are the headers of kubectl top, which prints use, and not what the "
              + layout.kind().rows
              + " have or request");
    }
    if (!header.unknownColumns().isEmpty()) {
      warnings.accept(
          file
              + ": unknown columns passed over: "
              + Header.listed(header.unknownColumns(), 12)
              + (header.advice().isEmpty()
                  ? ""
                  : "; to read more, give " + String.join(" ", header.advice())));
    }
  }

  /** Leaves some rows out, in one warning that says what they have. */
  public Table without(Predicate<Row> leftOut, String what) {
    Map<Boolean, List<Row>> parts =
        rows.stream()
            .collect(Collectors.partitioningBy(row -> row.fitsHeader() && leftOut.test(row)));
    rows = parts.getOrDefault(false, List.of());
    warnOfLeftOut(parts.getOrDefault(true, List.of()), what);
    return this;
  }

  private void warnOfLeftOut(List<Row> leftOut, String what) {
    if (!leftOut.isEmpty()) {
      warnings.accept(
          "%s: left out %s %s: %s"
              .formatted(
                  file,
                  leftOut.size() == 1 ? "1 row" : leftOut.size() + " rows",
                  what,
                  Header.listed(
                      leftOut.stream().map(row -> row.text(layout.key())).distinct().toList(), 5)));
    }
  }

  /**
   * Makes a row for each of the keys that a row stands for.
   *
   * @param keys given the most that there may be; throws the end of a sentence about the key
   */
  public Table expanded(BiFunction<Row, Integer, List<String>> keys) {
    List<Row> expanded = new ArrayList<>();
    for (Row row : rows) {
      try {
        keys.apply(row, MOST_EXPANDED - expanded.size())
            .forEach(key -> expanded.add(row.withKey(key)));
      } catch (IllegalArgumentException e) {
        throw row.error(layout.key(), String.valueOf(e.getMessage()));
      }
    }
    rows = expanded;
    return this;
  }

  public boolean has(Column column) {
    return header.places().containsKey(column);
  }

  /** An {@link IllegalArgumentException} from the converter is reported with its row's line. */
  public <T> List<T> read(Function<Row, T> converter) {
    checkNoRowOfUnits();
    BadRows bad = new BadRows(file);
    Map<List<Object>, Row> firsts = new HashMap<>();
    List<Row> repeats = new ArrayList<>();
    List<T> values = new ArrayList<>();
    for (Row row : rows) {
      bad.check(
          row.line(),
          () -> {
            row.checkWidth();
            T value = converter.apply(row);
            Row earlier = firsts.putIfAbsent(row.identity(), row);
            if (earlier == null) {
              values.add(value);
            } else {
              checkRepeat(row, earlier);
              repeats.add(row);
            }
          });
    }
    bad.throwIfAny();
    checkNoTotal();
    warnOfLeftOut(repeats, "that an earlier row already gives");
    return Collections.unmodifiableList(values);
  }

  /** The same, for a file that would have no effect if it had only a header. */
  public <T> List<T> readExpectingRows(Function<Row, T> converter) {
    if (rows.isEmpty()) {
      warnings.accept(file + ": there are no " + layout.kind().rows + " under the header");
    }
    return read(converter);
  }

  private void checkNoRowOfUnits() {
    Column amount = layout.amount();
    if (!rows.isEmpty()
        && requireNonNull(amount.dimension())
            .unit(Title.bare(rows.get(0).text(amount)))
            .isPresent()) {
      throw new InputException(
          file,
          rows.get(0).line(),
          "this is a row of units; put each in its header, as in 'Memory (GB)'");
    }
  }

  private void checkRepeat(Row row, Row earlier) {
    String problem =
        (layout.keys() == 1 ? "is already on line " : "has a row for the same time on line ")
            + earlier.line();
    // Other programs list a node for each of its partitions, and a type for each zone.
    boolean mayRepeat =
        layout.kind() == Layout.Kind.MACHINE_TYPES
            ? !header.own()
            : layout.kind() == Layout.Kind.MACHINES && header.isFromSinfo();
    if (!mayRepeat) {
      throw row.error(layout.key(), problem);
    }
    for (Column column : header.places().keySet()) {
      if (!row.text(column).equals(earlier.text(column))) {
        throw row.error(
            layout.key(),
            problem
                + ", with another "
                + row.title(column)
                + "; keep one row of each, such as those of one region");
      }
    }
  }

  /** A spreadsheet's row of totals would pass for a machine as large as all the others. */
  private void checkNoTotal() {
    if (rows.size() < 2 || !TOTAL.matcher(rows.get(rows.size() - 1).text(layout.key())).matches()) {
      return;
    }
    Row last = rows.get(rows.size() - 1);
    Column amount = layout.amount();
    BigDecimal others =
        rows.stream()
            .limit(rows.size() - 1L)
            .map(row -> row.number(amount))
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    if (others.compareTo(last.number(amount)) == 0) {
      throw last.error(layout.key(), "is the sum of the rows above; delete this row");
    }
  }
}
