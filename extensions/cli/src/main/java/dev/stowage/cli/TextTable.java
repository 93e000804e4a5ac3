package dev.stowage.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows with their columns lined up. */
final class TextTable {
  /** One very long name should not push every other row off the screen. */
  private static final int WIDEST_PADDED = 64;

  private final List<List<String>> rows = new ArrayList<>();

  TextTable add(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> SafeText.forTerminal(cell.toString())).toList());
    return this;
  }

  void print(Streams streams, String indent) throws IOException {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] =
            Math.max(widths[column], Math.min(WIDEST_PADDED, row.get(column).length()));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int column = 0; column < row.size(); column++) {
        line.append(row.get(column))
            .append(" ".repeat(2 + Math.max(0, widths[column] - row.get(column).length())));
      }
      streams.print(line.toString().stripTrailing());
    }
  }
}
