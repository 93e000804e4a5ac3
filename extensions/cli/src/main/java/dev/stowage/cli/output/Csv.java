package dev.stowage.cli.output;

import dev.stowage.reports.internal.shared.SafeText;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import org.apache.commons.csv.CSVFormat;

/** Writes CSV rows. */
public final class Csv {
  private static final CSVFormat FORMAT =
      CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();

  private Csv() {}

  public static void row(Streams streams, Object... cells) throws IOException {
    row(streams.out(), cells);
  }

  public static void row(Writer out, Object... cells) throws IOException {
    FORMAT.printRecord(
        out, Arrays.stream(cells).map(cell -> SafeText.forCsv(cell.toString())).toArray());
  }
}
