package dev.stowage.formats;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gathers the faults of a file's rows, so that one error lists the first several. */
final class BadRows {
  private static final int LISTED = 5;

  private final Path file;
  private final List<String> problems = new ArrayList<>();

  BadRows(Path file) {
    this.file = file;
  }

  /** Reads a row. An {@link IllegalArgumentException} is reported with its line. */
  void check(long line, Runnable reading) {
    try {
      reading.run();
    } catch (InputException e) {
      add(e);
    } catch (IllegalArgumentException e) {
      add(new InputException(file, line, String.valueOf(e.getMessage())));
    }
  }

  private void add(InputException fault) {
    String problem = fault.problems().get(0);
    if (problems.contains(problem)) {
      return;
    }
    boolean enough = problems.size() == LISTED;
    problems.add(enough ? file + ": more rows are bad" : problem);
    if (enough) {
      throwIfAny();
    }
  }

  void throwIfAny() {
    if (!problems.isEmpty()) {
      throw new InputException(problems);
    }
  }
}
