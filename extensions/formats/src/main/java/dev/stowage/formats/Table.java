package dev.stowage.formats;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the header of a CSV file, and turns each row under it into a value. */
final class Table {
  private static final Pattern TOTAL =
      Pattern.compile("(grand )?(totals?|sum):?", Pattern.CASE_INSENSITIVE);

  private Table() {}

  /** An {@link IllegalArgumentException} from the converter is reported with its row's line. */
  static <T> List<T> read(
      Path file, Layout layout, Consumer<String> warnings, Function<Row, T> converter) {
    return parse(
        file, TextFile.read(file, TextFile.TABLE_MB, warnings), layout, warnings, converter);
  }

  static <T> List<T> parse(
      Path file,
      String text,
      Layout layout,
      Consumer<String> warnings,
      Function<Row, T> converter) {
    Header header = Header.find(file, text, layout);
    List<Line> lines =
        Line.split(
            text,
            header.delimiter(),
            Integer.MAX_VALUE,
            badLine -> {
              throw new InputException(
                  file,
                  badLine,
                  "a quoted cell is not closed, or has text after its closing quote");
            });
    warnOfWhatIsPassedOver(file, header, lines, warnings);

    List<Line> data =
        lines.stream()
            .skip(header.firstData())
            .filter(line -> !line.cells().equals(header.cells()))
            .toList();
    Numerals numerals = new Numerals(header.delimiter(), numericCells(header, data));
    List<Row> rows = data.stream().map(line -> new Row(file, line, header, numerals)).toList();
    Map<List<String>, Long> firstLines = new HashMap<>();
    List<T> values = new ArrayList<>();
    for (Row row : rows) {
      row.checkWidth();
      try {
        values.add(converter.apply(row));
      } catch (IllegalArgumentException e) {
        throw new InputException(file, row.line(), String.valueOf(e.getMessage()));
      }
      Long earlier = firstLines.putIfAbsent(layout.identityOf(row), row.line());
      if (earlier != null) {
        throw row.error(layout.key(), "is already on line " + earlier);
      }
    }
    checkNoTotal(rows, layout);
    return Collections.unmodifiableList(values);
  }

  /** The same, for a file that would have no effect if it had only a header. */
  static <T> List<T> readExpectingRows(
      Path file, Layout layout, Consumer<String> warnings, Function<Row, T> converter) {
    List<T> values = read(file, layout, warnings, converter);
    if (values.isEmpty()) {
      warnings.accept(file + ": there are no " + layout.rows() + " under the header");
    }
    return values;
  }

  private static void warnOfWhatIsPassedOver(
      Path file, Header header, List<Line> lines, Consumer<String> warnings) {
    for (Line above : lines.subList(0, Math.max(0, header.firstData() - 1))) {
      if (above.cells().stream().filter(Numerals::looksNumeric).count() > 1) {
        warnings.accept(
            file + ", line " + above.number() + ": passed over, as it is above the header");
      }
    }
    if (!header.unknownColumns().isEmpty()) {
      warnings.accept(
          file + ": unknown columns passed over: " + String.join(", ", header.unknownColumns()));
    }
  }

  private static Stream<String> numericCells(Header header, List<Line> data) {
    return header.positions().entrySet().stream()
        .filter(column -> column.getKey().kind() != Column.Kind.TEXT)
        .flatMap(column -> data.stream().map(line -> line.cell(column.getValue())));
  }

  /** A spreadsheet's row of totals would pass for a machine as large as all the others. */
  private static void checkNoTotal(List<Row> rows, Layout layout) {
    if (rows.size() < 2 || !TOTAL.matcher(rows.get(rows.size() - 1).text(layout.key())).matches()) {
      return;
    }
    Row last = rows.get(rows.size() - 1);
    Column amount = layout.usualRequired().get(layout.required().size() - 1);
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
