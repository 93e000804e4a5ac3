package dev.stowage.formats.internal.batch;

import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.table.BadRows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the Standard Workload Format of the Parallel Workloads Archive, in which -1 is unknown. */
final class SwfLog {
  private static final int FIELDS = 18;
  private static final Pattern SPACES = Pattern.compile("\\s+");
  private static final Pattern JOB =
      Pattern.compile("-?[\\d.]++(\\s++-?[\\d.]++){" + (FIELDS - 1) + "}");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,15}(\\.\\d*)?");
  private static final int CANCELLED = 5;

  /** The fields that are read, with their numbers in the standard. */
  private enum Field {
    JOB_NUMBER(1),
    SUBMIT_TIME(2),
    RUN_TIME(4),
    PROCESSORS(5),
    REQUESTED_PROCESSORS(8),
    REQUESTED_TIME(9),
    REQUESTED_MEMORY(10),
    STATUS(11);

    private final int number;

    Field(int number) {
      this.number = number;
    }
  }

  private final Path file;
  private final long line;
  private final String[] cells;

  private SwfLog(Path file, long line, String text) {
    this.file = file;
    this.line = line;
    this.cells = SPACES.split(text, -1);
  }

  static boolean is(Path file, String text) {
    return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT).matches(".*\\.swf(\\.gz)?")
        || text.lines()
            .map(String::strip)
            .filter(SwfLog::isJob)
            .findFirst()
            .filter(JOB.asMatchPredicate())
            .isPresent();
  }

  private static boolean isJob(String line) {
    return !line.isEmpty() && !line.startsWith(";");
  }

  static void read(Path file, String text, BatchLog log) {
    BadRows bad = new BadRows(file);
    long number = 1;
    for (Iterator<String> lines = text.lines().map(String::strip).iterator();
        lines.hasNext();
        number++) {
      String line = lines.next();
      if (isJob(line)) {
        SwfLog job = new SwfLog(file, number, line);
        bad.check(number, () -> job.addTo(log));
      }
    }
    bad.throwIfAny();
  }

  private void addTo(BatchLog log) {
    if (cells.length != FIELDS) {
      throw new InputException(
          file,
          line,
          "has "
              + cells.length
              + " fields, and a job of the Standard Workload Format has "
              + FIELDS);
    }
    long status = get(Field.STATUS);
    // These are the parts of a job that was swapped out, which also has a line of its own.
    if (status >= 2 && status <= 4) {
      return;
    }
    long processors =
        get(Field.PROCESSORS) > 0 ? get(Field.PROCESSORS) : get(Field.REQUESTED_PROCESSORS);
    long runTime = get(Field.RUN_TIME);
    if (processors <= 0 || runTime < 0 || (runTime == 0 && status == CANCELLED)) {
      log.neverRan(line);
      return;
    }
    if (get(Field.SUBMIT_TIME) < 0) {
      throw new InputException(file, line, "the job has no submit time");
    }
    try {
      // In kilobytes for each processor.
      long memory = Math.multiplyExact(Math.max(0, get(Field.REQUESTED_MEMORY)) * 1024, processors);
      log.add(
          line,
          Long.toString(get(Field.JOB_NUMBER)),
          get(Field.SUBMIT_TIME),
          Duration.ofSeconds(runTime),
          get(Field.REQUESTED_TIME) > 0 ? Duration.ofSeconds(get(Field.REQUESTED_TIME)) : null,
          new LoggedJob.Size(Math.toIntExact(processors), memory, 0));
    } catch (ArithmeticException e) {
      throw new InputException(file, line, "the job's processors or memory are too many to count");
    }
  }

  private long get(Field field) {
    String cell = cells[field.number - 1];
    if (!NUMBER.matcher(cell).matches()) {
      throw new InputException(
          file,
          line,
          "field %s, the %s, must be a number of up to 15 digits"
              .formatted(field.number, field.name().toLowerCase(Locale.ROOT).replace('_', ' ')));
    }
    return Math.round(Double.parseDouble(cell));
  }
}
