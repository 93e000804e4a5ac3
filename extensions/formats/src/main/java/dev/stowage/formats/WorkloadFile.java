package dev.stowage.formats;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Work;
import dev.stowage.simulator.TimedWork;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads a file of timed work: the columns of a {@link ContainerFile}, with times and terms. */
public final class WorkloadFile {
  private static final Column SUBMIT = Column.decimal("submit_s", "submission_time");
  private static final Column DURATION = Column.decimal("duration_s", "duration");
  private static final Column QUEUE = Column.text("queue");
  private static final Column PRIORITY = Column.whole("priority");
  private static final Column PREEMPTIBLE = Column.text("preemptible");
  private static final Column TIME_LIMIT = Column.decimal("time_limit_s");
  private static final Column GANG = Column.text("gang");
  private static final Column PREFER = Column.text("prefer_machines");

  private static final Column AFTER = Column.text("after", "depends_on");
  private static final Layout LAYOUT =
      ContainerFile.LAYOUT.with(
          "containers",
          List.of(SUBMIT, DURATION),
          List.of(QUEUE, PRIORITY, PREEMPTIBLE, TIME_LIMIT, GANG, PREFER, AFTER));

  /** A row, whose gang's size is not known until all have been read. */
  private record Draft(
      Work.Builder work,
      String gang,
      Duration submitTime,
      Duration duration,
      List<String> after,
      long line) {}

  private WorkloadFile() {}

  /**
   * The work, in file order.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<TimedWork> read(Path file, Consumer<String> warnings) {
    List<Draft> drafts = Table.read(file, LAYOUT, warnings, WorkloadFile::draft);
    Map<String, Long> gangSizes =
        drafts.stream().collect(Collectors.groupingBy(Draft::gang, Collectors.counting()));
    List<TimedWork> work = new ArrayList<>();
    for (Draft draft : drafts) {
      if (!draft.gang.isEmpty()) {
        draft.work.gang(draft.gang, requireNonNull(gangSizes.get(draft.gang)).intValue());
      }
      work.add(
          TimedWork.of(draft.work.build(), draft.submitTime, draft.duration)
              .withAfter(draft.after));
    }
    checkGraph(file, work, drafts);
    return Collections.unmodifiableList(work);
  }

  private static void checkGraph(Path file, List<TimedWork> work, List<Draft> drafts) {
    Map<String, List<String>> after = new LinkedHashMap<>();
    work.forEach(each -> after.put(each.work().name(), each.after()));
    try {
      TaskGraph.of(after);
    } catch (TaskGraph.InvalidException e) {
      throw new InputException(
          file,
          drafts.get(List.copyOf(after.keySet()).indexOf(e.task())).line,
          String.valueOf(e.getMessage()));
    }
  }

  private static Draft draft(Row row) {
    // A request that is absurdly large is part of the workload, for the scheduler to reject.
    ContainerFile.Entry container = ContainerFile.entry(row.saturating());
    Work.Builder work =
        Work.builder(container.request())
            .priority(priority(row))
            .preemptible(preemptible(row))
            .preferMachines(row.list(PREFER));
    container.policy().ifPresent(work::policy);
    if (!row.text(QUEUE).isEmpty()) {
      work.queue(row.text(QUEUE));
    }
    if (!row.text(TIME_LIMIT).isEmpty()) {
      work.timeLimit(row.time(TIME_LIMIT));
    }
    return new Draft(
        work, row.text(GANG), row.time(SUBMIT), row.time(DURATION), row.list(AFTER), row.line());
  }

  private static int priority(Row row) {
    try {
      return row.number(PRIORITY).intValueExact();
    } catch (ArithmeticException e) {
      throw row.error(PRIORITY, "must be a whole number within 2,147,483,647 of zero");
    }
  }

  private static boolean preemptible(Row row) {
    return switch (row.text(PREEMPTIBLE).toLowerCase(Locale.ROOT)) {
      case "", "true", "yes", "1", "1.0" -> true;
      case "false", "no", "0", "0.0" -> false;
      default -> throw row.error(PREEMPTIBLE, "must be true or false");
    };
  }
}
