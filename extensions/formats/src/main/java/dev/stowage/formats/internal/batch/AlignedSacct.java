package dev.stowage.formats.internal.batch;

import dev.stowage.formats.InputException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What {@code sacct} prints without {@code -P}: columns as wide as the dashes under the header. */
final class AlignedSacct {
  private static final Pattern DASHES = Pattern.compile("-++");

  /** The columns in which it matters if Slurm cut a cell short, and ended it with a plus. */
  private static final Pattern NEEDED =
      Pattern.compile("(?i)JobID|JobIDRaw|(Alloc|Req)(TRES|GRES|CPUS)|ReqMem|Elapsed|Submit");

  private AlignedSacct() {}

  static boolean is(String text) {
    List<String> first = text.lines().filter(line -> !line.isBlank()).limit(2).toList();
    return first.size() == 2
        && first.get(1).matches(" *+-[- ]*+")
        && SacctLog.is(first.get(0).strip().replaceAll(" ++", "|"));
  }

  /** The same lines as {@code sacct -P} would print them. */
  static String withBars(Path file, String text) {
    List<String> first = text.lines().filter(line -> !line.isBlank()).limit(2).toList();
    List<MatchResult> columns = DASHES.matcher(first.get(1)).results().limit(200).toList();
    List<String> header = cells(first.get(0), columns);
    StringBuilder bars = new StringBuilder();
    long number = 1;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); number++) {
      String line = lines.next();
      if (!line.isBlank() && !line.strip().equals(first.get(1).strip())) {
        List<String> cells = cells(line, columns);
        boolean step = cells.get(0).contains(".");
        for (int at = 0; at < cells.size() && !step; at++) {
          if (cells.get(at).endsWith("+") && NEEDED.matcher(header.get(at)).matches()) {
            throw new InputException(
                file, number, "sacct cut " + header.get(at) + " short; " + SacctLog.ADVICE);
          }
        }
        bars.append(String.join("|", cells));
      }
      bars.append('\n');
    }
    return bars.toString();
  }

  private static List<String> cells(String line, List<MatchResult> columns) {
    return columns.stream()
        .map(
            column ->
                line.substring(
                        Math.min(column.start(), line.length()),
                        Math.min(column.end(), line.length()))
                    .strip()
                    .replace('|', ' '))
        .toList();
  }
}
