package dev.stowage.cli.output;

import dev.stowage.reports.internal.shared.SafeText;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;

/** The process's streams: results go to {@code out}, and everything else to {@code err}. */
public record Streams(InputStream in, Writer out, PrintWriter err, boolean terminal) {
  @SuppressWarnings("SystemConsoleNull")
  public static boolean onTerminal() {
    Console console = System.console();
    try {
      // JDK 22 to 24 give a console even without a terminal, and have this method to tell.
      return console != null && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJdk22) {
      return true;
    }
  }

  public void print(String line) throws IOException {
    out.append(SafeText.forTerminal(line)).append('\n');
  }

  public void warn(String message) {
    err.println("warning: " + SafeText.forTerminal(message));
  }

  public int fail(String message) {
    err.println("stowage: " + SafeText.forTerminal(SafeText.withoutPasswords(message)));
    return ExitStatus.BAD_INPUT;
  }
}
