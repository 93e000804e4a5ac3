package dev.stowage.formats;

import java.nio.file.Path;

/**
 * A file cannot be used. The message names the file, the line where there is one, and the cause.
 */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** For a fault of the file as a whole. */
  public InputException(Path file, String cause) {
    super(file + ": " + cause);
  }

  /** For a fault on one line, counting from 1. */
  public InputException(Path file, long line, String cause) {
    super(file + ", line " + line + ": " + cause);
  }
}
