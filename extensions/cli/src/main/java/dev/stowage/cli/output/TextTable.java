package dev.stowage.cli.output;

import dev.stowage.reports.internal.shared.SafeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Rows with their columns lined up. */
public final class TextTable {
  /** One very long name should not push every other row off the screen. */
  private static final int WIDEST_PADDED = 64;

  private static final Pattern NO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Cf}]");
  private static final Pattern DOUBLE_WIDTH =
      Pattern.compile("[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\uAC00-\\uD7A3]");

  private final List<List<String>> rows = new ArrayList<>();

  public TextTable add(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> SafeText.forTerminal(cell.toString())).toList());
    return this;
  }

  private static int width(String cell) {
    return NO_WIDTH.matcher(DOUBLE_WIDTH.matcher(cell).replaceAll("  ")).replaceAll("").length();
  }

  public void print(Streams streams, String indent) throws IOException {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], Math.min(WIDEST_PADDED, width(row.get(column))));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int column = 0; column < row.size(); column++) {
        line.append(row.get(column))
            .append(" ".repeat(2 + Math.max(0, widths[column] - width(row.get(column)))));
      }
      streams.print(line.toString().stripTrailing());
    }
  }
}
