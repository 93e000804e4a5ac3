package dev.stowage.formats;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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

  /** One message, or where several rows are bad, one for each of the first. */
  public List<String> problems() {
    Stream<String> further =
        Stream.of(getSuppressed())
            .filter(InputException.class::isInstance)
            .map(each -> String.valueOf(each.getMessage()));
    return Stream.concat(Stream.of(String.valueOf(super.getMessage())), further).toList();
  }

  /** The {@linkplain #problems problems}, each on its own line. */
  @Override
  public String getMessage() {
    return String.join("\n", problems());
  }
}
