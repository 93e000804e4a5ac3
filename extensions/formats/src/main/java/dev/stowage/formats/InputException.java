package dev.stowage.formats;

import java.nio.file.Path;
import java.util.List;

/**
 * A file cannot be used. The message names the file, the line where there is one, and the cause.
 */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String[] problems;

  /** For a fault of the file as a whole. */
  public InputException(Path file, String cause) {
    this(List.of(file + ": " + cause));
  }

  /** For a fault on one line, counting from 1. */
  public InputException(Path file, long line, String cause) {
    this(List.of(file + ", line " + line + ": " + cause));
  }

  InputException(List<String> problems) {
    super(String.join("\n", problems));
    this.problems = problems.toArray(String[]::new);
  }

  /** The parts of the message: one, or where several rows are bad, one for each of the first. */
  public List<String> problems() {
    return List.of(problems);
  }
}
