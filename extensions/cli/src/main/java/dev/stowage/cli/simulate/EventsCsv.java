package dev.stowage.cli.simulate;

import dev.stowage.cli.output.Csv;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.simulator.LogEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Arrays;

/** Writes a simulation's log. With several policies, a last column says whose run a row is from. */
final class EventsCsv {
  private final Writer out;
  private final int width;

  EventsCsv(Writer out, boolean severalPolicies) {
    this.out = out;
    this.width = severalPolicies ? 6 : 5;
    row("time_s", "event", "container", "machine", "detail", "policy");
  }

  void write(LogEntry entry, String policy) {
    row(
        Words.seconds(entry.time()).toPlainString(),
        Words.constant(entry.kind()),
        entry.container(),
        entry.machine(),
        entry.detail(),
        policy);
  }

  private void row(Object... cells) {
    try {
      Csv.row(out, Arrays.copyOf(cells, width));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
