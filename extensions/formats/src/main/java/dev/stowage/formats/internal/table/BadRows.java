package dev.stowage.formats.internal.table;

import dev.stowage.formats.InputException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Gathers the faults of a file's rows, so that one error lists the first several. */
public final class BadRows {
  private static final int LISTED = 5;

  private final Path file;
  private @Nullable InputException first;

  public BadRows(Path file) {
    this.file = file;
  }

  /** Reads a row. An {@link IllegalArgumentException} is reported with its line. */
  public void check(long line, Runnable reading) {
    try {
      reading.run();
    } catch (InputException e) {
      add(e);
    } catch (IllegalArgumentException e) {
      add(new InputException(file, line, String.valueOf(e.getMessage())));
    }
  }

  private void add(InputException fault) {
    if (first == null) {
      first = fault;
    } else if (!first.problems().contains(fault.getMessage())) {
      if (first.problems().size() == LISTED) {
        first.addSuppressed(new InputException(file, "more rows are bad"));
        throw first;
      }
      first.addSuppressed(fault);
    }
  }

  public void throwIfAny() {
    if (first != null) {
      throw first;
    }
  }
}
