package dev.stowage.cli.output;

import dev.stowage.reports.internal.shared.SafeText;

/** Shows on a terminal how far a long run has come. */
public final class ProgressBar {
  private static final int WIDTH = 30;
  private static final int REDRAWS = 200;

  private final Streams streams;
  private final String label;
  private final long total;
  private long drawn = -1;

  public ProgressBar(Streams streams, String label, long total) {
    this.streams = streams;
    this.label = SafeText.forTerminal(label);
    this.total = Math.max(1, total);
  }

  public void show(long done) {
    long step = REDRAWS * done / total;
    if (step != drawn) {
      drawn = step;
      int filled = (int) (WIDTH * done / total);
      draw(
          label
              + "["
              + "#".repeat(filled)
              + " ".repeat(WIDTH - filled)
              + "] "
              + done
              + "/"
              + total);
    }
  }

  public void clear() {
    draw("");
  }

  private void draw(String line) {
    if (streams.terminal()) {
      streams.err().append("\r\u001B[K").append(line).flush();
    }
  }
}
