package dev.stowage.formats;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * One CSV record, trimmed and without its trailing empty cells, and the line on which it starts.
 */
record Line(long number, List<String> cells) {
  /**
   * Splits text into its records that are neither blank nor comments.
   *
   * @param onBadQuote told the line of a record with broken quoting, at which splitting ends
   */
  static List<Line> split(String text, char delimiter, int limit, LongConsumer onBadQuote) {
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(true).get();
    List<Line> lines = new ArrayList<>();
    long number = 1;
    try (CSVParser parser = CSVParser.parse(text, format)) {
      Iterator<CSVRecord> records = parser.iterator();
      while (lines.size() < limit && records.hasNext()) {
        List<String> cells = trimmed(records.next());
        if (!cells.isEmpty() && !(cells.size() == 1 && cells.get(0).startsWith("#"))) {
          lines.add(new Line(number, cells));
        }
        number = parser.getCurrentLineNumber() + 1;
      }
    } catch (IOException | UncheckedIOException e) {
      onBadQuote.accept(number);
    }
    return lines;
  }

  private static List<String> trimmed(CSVRecord record) {
    List<String> cells = record.stream().map(Line::trim).toList();
    int size = cells.size();
    while (size > 0 && cells.get(size - 1).isEmpty()) {
      size--;
    }
    return cells.subList(0, size);
  }

  /** Also takes off the no-break and zero-width spaces that come with pasted text. */
  static String trim(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isSpace(cell.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(cell.charAt(end - 1))) {
      end--;
    }
    return cell.substring(start, end);
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B';
  }

  String cell(int index) {
    return index < cells.size() ? cells.get(index) : "";
  }
}
