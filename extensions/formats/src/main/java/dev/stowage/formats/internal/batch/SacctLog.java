package dev.stowage.formats.internal.batch;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.formats.InputException;
import dev.stowage.formats.internal.table.BadRows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what Slurm's {@code sacct -P} or {@code sacct -p} prints. Time zero is the first
 * submission.
 */
public final class SacctLog {
  public static final String ADVICE =
      "run it with -P -o JobID,Submit,Start,Elapsed,Timelimit,AllocCPUS,ReqMem,NNodes,AllocTRES";

  private static final Set<String> NO_TIME = Set.of("", "none", "unknown");
  private static final Set<String> NO_LIMIT = Set.of("", "unlimited", "partition_limit", "invalid");
  private static final Pattern DURATION =
      Pattern.compile("(?:(\\d{1,9})-)?(?:(\\d{1,9}):)?(\\d{1,9}):(\\d{2})(?:\\.\\d+)?");

  /** Before Slurm 21.08 a last letter said whether it was for each CPU or each node. */
  private static final Pattern MEMORY =
      Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)([KMGTP]?)([cn?]?)");

  /** Before Slurm 20.11, such as {@code gpu:2} or {@code gpu:v100:2}. */
  private static final Pattern GPUS =
      Pattern.compile("(?:^|,)gpu(?::[^:,]*[^:,\\d][^:,]*)?(?::(\\d+))?(?=$|[,(])");

  private static final List<String> FREE_TEXT =
      List.of("jobname", "constraints", "comment", "submitline", "workdir");

  private final Path file;
  private final long line;
  private final List<String> header;
  private final List<String> cells;

  private SacctLog(Path file, long line, List<String> header, List<String> cells) {
    this.file = file;
    this.line = line;
    this.header = header;
    this.cells = cells;
  }

  static boolean is(String text) {
    List<String> header =
        lowerCase(split(text.lines().filter(line -> !line.isBlank()).findFirst().orElse("")));
    return header.size() > 1
        && (header.contains("jobid") || header.contains("jobidraw"))
        && !header.contains("submit_s");
  }

  /** Whether a text that is no table of work may be sacct's output in another form. */
  public static boolean resembles(String text) {
    return text.lines().limit(5).anyMatch(line -> line.matches("(?i)\\W*JobID(Raw)?\\b.*"));
  }

  private static List<String> split(String line) {
    return Arrays.stream(line.split("\\|", -1))
        .map(String::strip)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static List<String> lowerCase(List<String> cells) {
    return cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
  }

  public static void read(Path file, String text, BatchLog log) {
    BadRows bad = new BadRows(file);
    List<SacctLog> jobs = new ArrayList<>();
    List<String> header = List.of();
    long number = 1;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); number++) {
      String line = lines.next();
      List<String> cells = split(line);
      if (!line.isBlank() && is(line)) {
        header = lowerCase(cells);
        new SacctLog(file, number, header, cells).checkHeader();
      } else if (!line.isBlank()) {
        SacctLog row = new SacctLog(file, number, header, cells);
        bad.check(number, () -> row.withWholeCells().addIfJob(jobs));
      }
    }
    bad.throwIfAny();
    long first =
        jobs.stream().filter(SacctLog::ran).mapToLong(row -> row.time("submit")).min().orElse(0);
    for (SacctLog row : jobs) {
      if (row.ran()) {
        log.add(
            row.line,
            row.text("jobid", "jobidraw"),
            row.time("submit") - first,
            row.runTime(),
            row.timeLimit(),
            row.size());
      } else {
        log.neverRan(row.line);
      }
    }
  }

  private void addIfJob(List<SacctLog> jobs) {
    // A step is a part of its job.
    if (!text("jobid", "jobidraw").contains(".")) {
      if (ran()) {
        checkCells();
      }
      jobs.add(this);
    }
  }

  private void checkCells() {
    time("submit");
    runTime();
    timeLimit();
    size();
  }

  private void checkHeader() {
    List<String> missing = new ArrayList<>();
    Stream.of(
            List.of("Submit"),
            List.of("Elapsed", "ElapsedRaw"),
            List.of("AllocCPUS", "NCPUS", "ReqCPUS", "AllocTRES", "ReqTRES"))
        .filter(
            choice ->
                Collections.disjoint(header, lowerCase(choice))
                    && !(choice.contains("Elapsed") && header.containsAll(List.of("start", "end"))))
        .forEach(choice -> missing.add(choice.get(0)));
    if (!missing.isEmpty()) {
      throw new InputException(
          file,
          line,
          "this output of sacct lacks " + String.join(" and ", missing) + "; " + ADVICE);
    }
  }

  /**
   * Slurm does not quote a bar in a cell, so the cells that are too many belong to the one column
   * that leaves the rest readable.
   */
  private SacctLog withWholeCells() {
    int extra = cells.size() - header.size();
    if (extra == 0) {
      return this;
    }
    for (String column :
        extra < 0 ? List.<String>of() : FREE_TEXT.stream().filter(header::contains).toList()) {
      List<String> joined = new ArrayList<>(cells);
      joined.subList(header.indexOf(column) + 1, header.indexOf(column) + 1 + extra).clear();
      SacctLog row = new SacctLog(file, line, header, joined);
      if (row.isReadable()) {
        return row;
      }
    }
    throw new InputException(
        file, line, "has " + cells.size() + " cells for " + header.size() + " columns");
  }

  private boolean isReadable() {
    try {
      checkCells();
      return true;
    } catch (InputException misaligned) {
      return false;
    }
  }

  /** Of the first of these columns that has a value. */
  private String text(String... columns) {
    return Stream.of(columns)
        .filter(header::contains)
        .map(column -> cells.get(header.indexOf(column)))
        .filter(cell -> !cell.isEmpty())
        .findFirst()
        .orElse("");
  }

  private InputException error(String what, String cell, String example) {
    return new InputException(
        file,
        line,
        what + " '" + cell.substring(0, Math.min(80, cell.length())) + "' must be like " + example);
  }

  private boolean ran() {
    if (text("elapsed").equals("INVALID")) {
      return false;
    }
    boolean started =
        header.contains("start")
            ? !NO_TIME.contains(text("start").toLowerCase(Locale.ROOT))
            : !runTime().isZero();
    String state = text("state");
    return started
        && !state.startsWith("PENDING")
        && cpus() > 0
        && !(state.startsWith("CANCELLED") && runTime().isZero())
        && !(text("elapsedraw", "elapsed").isEmpty()
            && NO_TIME.contains(text("end").toLowerCase(Locale.ROOT)));
  }

  /** In seconds. A log has no zone, so an hour is gained or lost where the clocks changed. */
  private long time(String column) {
    String cell = text(column);
    try {
      return cell.matches("\\d{1,12}")
          ? Long.parseLong(cell)
          : LocalDateTime.parse(cell.replace(' ', 'T')).toEpochSecond(ZoneOffset.UTC);
    } catch (DateTimeParseException e) {
      throw error("the time", cell, "2026-03-02T09:00:00");
    }
  }

  private Duration runTime() {
    if (!text("elapsedraw").isEmpty()) {
      return Duration.ofSeconds(count("ElapsedRaw", text("elapsedraw")));
    }
    if (!text("elapsed").isEmpty()) {
      return duration("Elapsed", text("elapsed"));
    }
    return NO_TIME.contains(text("end").toLowerCase(Locale.ROOT))
        ? Duration.ZERO
        : Duration.ofSeconds(Math.max(0, time("end") - time("start")));
  }

  private @Nullable Duration timeLimit() {
    String cell = text("timelimit", "timelimitraw");
    return NO_LIMIT.contains(cell.toLowerCase(Locale.ROOT))
        ? null
        : text("timelimit").isEmpty()
            ? Duration.ofMinutes(count("TimelimitRaw", cell))
            : duration("Timelimit", cell);
  }

  private Duration duration(String what, String cell) {
    Matcher parts = DURATION.matcher(cell);
    if (!parts.matches()) {
      throw error(what, cell, "1-02:30:00");
    }
    IntToLongFunction part = i -> Long.parseLong(requireNonNullElse(parts.group(i), "0"));
    return Duration.ofDays(part.applyAsLong(1))
        .plusHours(part.applyAsLong(2))
        .plusMinutes(part.applyAsLong(3))
        .plusSeconds(part.applyAsLong(4));
  }

  /** Slurm writes 2,048 as 2K. */
  private int count(String what, String cell) {
    if (!cell.matches("\\d{1,9}|\\d{1,6}K")) {
      throw error(what, cell, "8");
    }
    return cell.endsWith("K")
        ? Integer.parseInt(cell.substring(0, cell.length() - 1)) * 1024
        : Integer.parseInt(cell);
  }

  /** One of the trackable resources, or empty. */
  private String tracked(String name) {
    return Stream.of(text("alloctres", "reqtres").split(","))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> pair.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }

  private int countOrZero(String what, String cell, String otherwise) {
    return cell.isEmpty() && otherwise.isEmpty()
        ? 0
        : count(what, cell.isEmpty() ? otherwise : cell);
  }

  private int cpus() {
    return countOrZero(
        "the CPUs",
        text("alloccpus", "ncpus"),
        tracked("cpu").isEmpty() ? text("reqcpus") : tracked("cpu"));
  }

  private LoggedJob.Size size() {
    return new LoggedJob.Size(
        cpus(),
        memory(),
        countOrZero(
            "the GPUs",
            tracked("gres/gpu"),
            GPUS.matcher(text("allocgres", "reqgres"))
                .results()
                .map(gpus -> requireNonNullElse(gpus.group(1), "1"))
                .findFirst()
                .orElse("")));
  }

  private long memory() {
    String cell = tracked("mem").isEmpty() ? text("reqmem") : tracked("mem");
    Matcher parts = MEMORY.matcher(cell.isEmpty() ? "0" : cell);
    if (!parts.matches()) {
      throw error("the memory", cell, "32G");
    }
    int times =
        switch (parts.group(3)) {
          case "c" -> cpus();
          case "n" ->
              Math.max(1, countOrZero("the nodes", text("nnodes", "allocnodes"), tracked("node")));
          default -> 1;
        };
    double bytes =
        Double.parseDouble(parts.group(1))
            * Math.pow(1024, parts.group(2).isEmpty() ? 2 : " KMGTP".indexOf(parts.group(2)))
            * times;
    return Math.round(bytes);
  }
}
