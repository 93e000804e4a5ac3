package dev.stowage.formats.internal.text;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table whose cells are set apart by spaces. A space may also lie inside a cell or a header, so
 * there are three ways to split it, and the header decides between those that suit every row.
 */
public final class AlignedText {
  private static final Pattern WIDE_GAP = Pattern.compile("\\h{2,}+|\\t");
  private static final Pattern ANY_GAP = Pattern.compile("\\h++");

  private record Text(long number, String text) {}

  private record Span(int start, int end) {
    String of(String text) {
      return Line.trim(
          text.substring(Math.min(start, text.length()), Math.min(end, text.length())));
    }
  }

  private AlignedText() {}

  /** The ways in which each of the first lines could be a header. */
  public static List<Line> headers(String text, int limit) {
    return lines(text, 1, limit).stream()
        .flatMap(line -> Stream.of(split(line, WIDE_GAP, -1), split(line, ANY_GAP, -1)))
        .toList();
  }

  /**
   * The header on a line, and then the rows below it. A row that no way of splitting suits has
   * another number of cells than the header.
   *
   * @param merit of a header's cells; negative if they will not do
   */
  public static List<Line> table(String text, long headerLine, ToIntFunction<List<String>> merit) {
    List<Text> lines = lines(text, headerLine, Integer.MAX_VALUE);
    int words = split(lines.get(0), ANY_GAP, -1).cells().size();
    List<List<Line>> ways =
        List.of(
            lines.stream().map(line -> split(line, WIDE_GAP, -1)).toList(),
            byPosition(lines),
            // The last column may be free text, as the REASON of sinfo is.
            lines.stream().map(line -> split(line, ANY_GAP, words)).toList());
    List<Line> best = ways.get(0);
    long bestRank = -1;
    for (List<Line> way : ways) {
      int width = way.get(0).cells().size();
      long rank = merit.applyAsInt(way.get(0).cells());
      if (rank >= 0 && way.stream().allMatch(line -> line.cells().size() == width)) {
        rank += Integer.MAX_VALUE;
      }
      if (rank > bestRank) {
        best = way;
        bestRank = rank;
      }
    }
    return best;
  }

  private static List<Text> lines(String text, long first, int limit) {
    List<Text> lines = new ArrayList<>();
    var each = text.lines().iterator();
    for (long number = 1; each.hasNext() && lines.size() < limit; number++) {
      String line = each.next();
      String trimmed = Line.trim(line);
      if (number >= first && !trimmed.startsWith("#") && !Line.isRule(List.of(trimmed))) {
        lines.add(new Text(number, line));
      }
    }
    return lines;
  }

  private static Line split(Text line, Pattern gap, int most) {
    return new Line(
        line.number, Stream.of(gap.split(Line.trim(line.text), most)).map(Line::trim).toList());
  }

  /** Columns lie between the positions that are blank on every line. This allows empty cells. */
  private static List<Line> byPosition(List<Text> lines) {
    BitSet inHeader = filled(lines.subList(0, 1));
    BitSet inRows = filled(lines.subList(1, lines.size()));
    BitSet any = (BitSet) inHeader.clone();
    any.or(inRows);
    List<Span> columns = new ArrayList<>();
    boolean lastHasCells = false;
    for (int start = any.nextSetBit(0); start >= 0; ) {
      int end = any.nextClearBit(start);
      boolean hasCells = !inRows.get(start, end).isEmpty();
      Span last = columns.isEmpty() ? null : columns.get(columns.size() - 1);
      // Text under no header continues a cell, and a word over no cells continues a header.
      if (last != null
          && (inHeader.get(start, end).isEmpty()
              || (start == last.end + 1
                  && inHeader.get(start - 2)
                  && !(hasCells && lastHasCells)))) {
        columns.set(columns.size() - 1, new Span(last.start, end));
        lastHasCells |= hasCells;
      } else {
        columns.add(new Span(start, end));
        lastHasCells = hasCells;
      }
      start = any.nextSetBit(end);
    }
    return lines.stream().map(line -> new Line(line.number, cells(line.text, columns))).toList();
  }

  /** A view, so that a vast header over many short lines takes no memory. */
  private static List<String> cells(String text, List<Span> columns) {
    return Lists.transform(columns, column -> column.of(text));
  }

  private static BitSet filled(List<Text> lines) {
    BitSet filled = new BitSet();
    for (Text line : lines) {
      IntStream.range(0, line.text.length())
          .filter(at -> !Line.isSpace(line.text.charAt(at)))
          .forEach(filled::set);
    }
    return filled;
  }
}
