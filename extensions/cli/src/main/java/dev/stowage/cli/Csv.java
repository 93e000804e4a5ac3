package dev.stowage.cli;

import java.io.IOException;
import java.util.Arrays;
import org.apache.commons.csv.CSVFormat;

/** Writes CSV rows. */
final class Csv {
  private static final CSVFormat FORMAT =
      CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();

  private Csv() {}

  static void row(Streams streams, Object... cells) throws IOException {
    FORMAT.printRecord(
        streams.out(),
        Arrays.stream(cells).map(cell -> SafeText.forCsv(cell.toString())).toArray());
  }
}
