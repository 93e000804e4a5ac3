package dev.stowage.formats;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's columns are.
 *
 * @param firstData the index, among the file's records, of the first after the header
 */
record Header(char delimiter, List<String> cells, Map<Column, Integer> positions, int firstData) {
  private static final int SEARCHED_RECORDS = 50;

  /** Takes the first record that names every required column, under any delimiter. */
  static Header find(Path file, String text, Layout layout) {
    Line nearest = null;
    for (char delimiter : ",;\t|".toCharArray()) {
      List<Line> lines = Line.split(text, delimiter, SEARCHED_RECORDS, badLine -> {});
      for (int index = 0; index < lines.size(); index++) {
        Line line = lines.get(index);
        int missing = layout.missingFrom(line.cells()).size();
        if (missing == 0) {
          return new Header(delimiter, line.cells(), positions(file, line, layout), index + 1);
        }
        if (missing
            < (nearest == null
                ? layout.required().size()
                : layout.missingFrom(nearest.cells()).size())) {
          nearest = line;
        }
      }
    }
    Header implied = layout.headerOptional() ? implied(text, layout) : null;
    if (implied != null) {
      return implied;
    }
    if (nearest != null) {
      throw new InputException(
          file,
          nearest.number(),
          "the header has no column "
              + String.join(" or ", layout.missingFrom(nearest.cells()))
              + "; it has "
              + String.join(", ", nearest.cells()));
    }
    String wanted =
        layout.usualRequired().stream().map(Column::name).collect(Collectors.joining(", "));
    throw new InputException(
        file,
        (text.isBlank() ? "the file is empty" : "found no header")
            + "; a file of "
            + layout.rows()
            + " needs the columns "
            + wanted);
  }

  /** With no header, the first row must be an id and then numbers. */
  private static @Nullable Header implied(String text, Layout layout) {
    List<Column> columns = layout.usualRequired();
    // The comma goes last, as it may also be a decimal mark.
    for (char delimiter : ";\t|,".toCharArray()) {
      for (Line first : Line.split(text, delimiter, 1, badLine -> {})) {
        if (first.cells().size() == columns.size()
            && first.cells().stream().skip(1).anyMatch(Numerals::looksNumeric)) {
          Map<Column, Integer> positions = new HashMap<>();
          columns.forEach(column -> positions.put(column, positions.size()));
          return new Header(delimiter, columns.stream().map(Column::name).toList(), positions, 0);
        }
      }
    }
    return null;
  }

  private static Map<Column, Integer> positions(Path file, Line line, Layout layout) {
    Map<Column, Integer> positions = new HashMap<>();
    for (int position = 0; position < line.cells().size(); position++) {
      Column column = layout.find(line.cell(position)).orElse(null);
      if (column == null) {
        continue;
      }
      if (column.name().endsWith(":")) {
        throw new InputException(
            file,
            line.number(),
            "the column '%s' needs a name after its colon".formatted(line.cell(position)));
      }
      for (Column same :
          layout.required().stream()
              .filter(choice -> choice.contains(column))
              .findFirst()
              .orElse(List.of(column))) {
        Integer earlier = positions.get(same);
        if (earlier != null) {
          throw new InputException(
              file,
              line.number(),
              "the columns '%s' and '%s' give the same thing; keep one"
                  .formatted(line.cell(earlier), line.cell(position)));
        }
      }
      positions.put(column, position);
    }
    return positions;
  }

  /** The file's columns of a family, by what follows the colon. */
  Map<String, Column> membersOf(Column.Family family) {
    Map<String, Column> members = new TreeMap<>();
    positions
        .keySet()
        .forEach(column -> family.nameOf(column).ifPresent(name -> members.put(name, column)));
    return members;
  }

  List<String> unknownColumns() {
    return IntStream.range(0, cells.size())
        .filter(position -> !positions.containsValue(position))
        .mapToObj(position -> cells.get(position).isEmpty() ? "(unnamed)" : cells.get(position))
        .toList();
  }
}
