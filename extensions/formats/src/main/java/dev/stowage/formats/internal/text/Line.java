package dev.stowage.formats.internal.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * One record of a table, trimmed and without its trailing empty cells, and the line on which it
 * starts.
 */
public record Line(long number, List<String> cells) {
  private static final Pattern RULE = Pattern.compile("[+: ]*+[-=]{2}[-=+: ]*+|```\\w*+");

  /**
   * Splits text into its records that are neither blank, comments nor rules.
   *
   * @param onBadQuote told the line of a record with broken quoting, at which splitting ends
   */
  public static List<Line> split(String text, char delimiter, int limit, LongConsumer onBadQuote) {
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(true).get();
    List<Line> lines = new ArrayList<>();
    long number = 1;
    try (CSVParser parser = CSVParser.parse(text, format)) {
      Iterator<CSVRecord> records = parser.iterator();
      while (lines.size() < limit && records.hasNext()) {
        List<String> cells = trimmed(records.next());
        if (!isRule(cells) && !(cells.size() == 1 && cells.get(0).startsWith("#"))) {
          lines.add(new Line(number, cells));
        }
        number = parser.getCurrentLineNumber() + 1;
      }
    } catch (IOException | UncheckedIOException e) {
      onBadQuote.accept(number);
    }
    return lines;
  }

  /**
   * Whether the cells are empty, or only draw a line, as Markdown does around a table and its
   * header.
   */
  static boolean isRule(List<String> cells) {
    return cells.stream().allMatch(cell -> cell.isEmpty() || RULE.matcher(cell).matches());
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
  public static String trim(String cell) {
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

  static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B';
  }

  public String cell(int index) {
    return index < cells.size() ? cells.get(index) : "";
  }
}
