package dev.stowage.formats.internal.table;

import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's columns are.
 *
 * @param delimiter a space if the table is aligned
 * @param line 0 if the file has no header
 * @param own whether the required columns have Stowage's own names
 * @param advice flags that would read columns which were passed over
 */
public record Header(
    char delimiter,
    long line,
    List<String> cells,
    Map<Column, Place> places,
    boolean own,
    List<String> advice) {
  /** As many as a spreadsheet has. */
  static final int MOST_COLUMNS = 16_384;

  /** The position of a column, and the unit that its title gives. */
  record Place(int position, @Nullable Unit unit) {}

  public static Header of(HeaderMatch match, char delimiter) {
    Map<Column, Place> places = match.places();
    Header header =
        new Header(
            delimiter,
            match.line().number(),
            match.line().cells(),
            places,
            match.isOwn(),
            match.advice(places));
    if (header.isFromSinfo()) {
      places.replaceAll(
          (column, place) ->
              column.dimension() == Dimension.MEMORY && place.unit == null
                  ? new Place(place.position, Unit.MB)
                  : place);
    }
    return header;
  }

  boolean isAligned() {
    return delimiter == ' ';
  }

  /** Slurm gives memory in megabytes, and does not say so. */
  public boolean isFromSinfo() {
    return !own && (cells.contains("NODELIST") || cells.contains("HOSTNAMES"));
  }

  List<String> unknownColumns() {
    Set<Integer> known = places.values().stream().map(Place::position).collect(Collectors.toSet());
    return IntStream.range(0, cells.size())
        .filter(position -> !known.contains(position))
        .mapToObj(position -> cells.get(position).isEmpty() ? "(unnamed)" : cells.get(position))
        .toList();
  }

  /** The first few, for a message. */
  static String listed(List<String> names, int most) {
    return names.stream().limit(most).map(Row::shortened).collect(Collectors.joining(", "))
        + (names.size() > most ? " and " + (names.size() - most) + " more" : "");
  }
}
