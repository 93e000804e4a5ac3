package dev.stowage.formats;

import static java.util.stream.Collectors.groupingBy;

import dev.stowage.core.Machine;
import dev.stowage.formats.internal.batch.BatchLog;
import dev.stowage.formats.internal.batch.SacctLog;
import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.formats.internal.text.TextFile;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads a file of timed work: the columns of a {@link ContainerFile}, with times and terms; or a
 * log in Standard Workload Format or from {@code sacct -P}. Time zero is {@link Instant#EPOCH}.
 */
public final class WorkloadFile {
  private static final Column SUBMIT =
      Column.seconds("submit_s", "submission_time")
          .or("submit submit_time submitted arrival arrival_time");
  private static final Column DURATION =
      Column.seconds("duration_s", "duration").or("duration runtime elapsed");
  private static final Column QUEUE = Column.text("queue");
  private static final Column PRIORITY = Column.whole("priority");
  private static final Column PREEMPTIBLE = Column.text("preemptible");
  private static final Column TIME_LIMIT = Column.seconds("time_limit_s").or("time_limit");
  private static final Column DEADLINE = Column.seconds("deadline_s").or("deadline");
  private static final Column WINDOW = Column.text("reservation", "window");
  private static final Column GANG = Column.text("gang");
  private static final Column GANG_WITHIN = Column.text("gang_within");
  private static final Column GANG_NEAR = Column.text("gang_near");
  private static final Column PREFER = Column.text("prefer_machines");

  /** A list or a pair taken for one label would match no machine, and scatter or stop the gang. */
  private static final Pattern OTHER_SEPARATOR = Pattern.compile("[,;=]");

  private static final Column AFTER = Column.text("after", "depends_on");
  private static final Layout LAYOUT =
      ContainerFile.LAYOUT.with(
          Layout.Kind.WORKLOAD,
          List.of(SUBMIT, DURATION),
          List.of(
              QUEUE,
              PRIORITY,
              PREEMPTIBLE,
              TIME_LIMIT,
              DEADLINE,
              WINDOW,
              GANG,
              GANG_WITHIN,
              GANG_NEAR,
              PREFER,
              AFTER,
              ContainerFile.REVOCABLE));

  /** A row, whose gang's size is not known until all have been read. */
  private record Draft(
      Work.Builder work,
      String gang,
      String within,
      List<String> near,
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
    return read(file, List.of(), List.of(), ColumnMapping.none(), warnings);
  }

  /**
   * The same, for a run on these machines and any that are ordered of these types. A logged job
   * that is wider than all of them becomes a gang of as few members as will fit. With a mapping of
   * columns, the file is read as a table and never as a log.
   */
  public static List<TimedWork> read(
      Path file,
      List<Machine> machines,
      List<MachineType> types,
      ColumnMapping columns,
      Consumer<String> warnings) {
    Map<Resources, Long> capacities = new LinkedHashMap<>();
    machines.forEach(machine -> capacities.merge(machine.capacity(), 1L, Long::sum));
    types.forEach(type -> capacities.merge(type.model().capacity(), (long) type.max(), Long::sum));
    String text = TextFile.read(file, TextFile.TABLE_MB, warnings);
    Optional<List<TimedWork>> log =
        columns.headers().isEmpty()
            ? BatchLog.read(file, text, capacities, warnings)
            : Optional.empty();
    try {
      return log.orElseGet(() -> table(file, text, columns, warnings));
    } catch (InputException e) {
      throw SacctLog.resembles(text) && columns.headers().isEmpty() && !text.contains("submit_s")
          ? new InputException(
              file,
              "this looks like the output of sacct, which is read as sacct prints it, with its header first; "
                  + SacctLog.ADVICE)
          : e;
    }
  }

  private static List<TimedWork> table(
      Path file, String text, ColumnMapping columns, Consumer<String> warnings) {
    List<Draft> drafts =
        new Table(file, text, LAYOUT, columns.headers(), warnings).read(WorkloadFile::draft);
    drafts.stream()
        .filter(draft -> !draft.gang.isEmpty())
        .collect(groupingBy(Draft::gang, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(members -> join(file, members));
    List<TimedWork> work = new ArrayList<>();
    for (Draft draft : drafts) {
      work.add(
          TimedWork.of(draft.work.build(), draft.submitTime, draft.duration)
              .withAfter(draft.after));
    }
    checkGraph(file, work, drafts);
    return Collections.unmodifiableList(work);
  }

  /** Where a gang must lie may be said on one of its rows or on all. */
  private static void join(Path file, List<Draft> members) {
    Optional<String> within = agreed(file, members, GANG_WITHIN, Draft::within, "");
    List<String> near =
        agreed(file, members, GANG_NEAR, Draft::near, List.<String>of()).orElse(List.of());
    for (Draft member : members) {
      within.ifPresent(member.work.gang(member.gang, members.size()).gangNear(near)::gangWithin);
    }
  }

  private static <T> Optional<T> agreed(
      Path file, List<Draft> members, Column column, Function<Draft, T> cell, T empty) {
    List<Draft> given =
        members.stream().filter(member -> !cell.apply(member).equals(empty)).toList();
    for (Draft member : given) {
      if (!cell.apply(member).equals(cell.apply(given.get(0)))) {
        throw new InputException(
            file,
            member.line,
            "gang %s has another %s on line %s"
                .formatted(member.gang, column.name(), given.get(0).line));
      }
    }
    return given.stream().findFirst().map(cell);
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
            .preemptible(row.truth(PREEMPTIBLE, true))
            .preferMachines(row.list(PREFER));
    container.policy().ifPresent(work::policy);
    if (!row.text(QUEUE).isEmpty()) {
      work.queue(row.text(QUEUE));
    }
    if (!row.text(TIME_LIMIT).isEmpty()) {
      work.timeLimit(row.time(TIME_LIMIT));
    }
    if (!row.text(DEADLINE).isEmpty()) {
      if (row.text(TIME_LIMIT).isEmpty() || !row.text(WINDOW).isEmpty()) {
        throw row.error(
            DEADLINE,
            row.text(WINDOW).isEmpty() ? "needs a time_limit_s" : "cannot go with a reservation");
      }
      work.deadline(Instant.EPOCH.plus(row.time(DEADLINE)));
    }
    if (!row.text(WINDOW).isEmpty()) {
      work.window(row.text(WINDOW));
    }
    for (Column column : List.of(GANG_WITHIN, GANG_NEAR)) {
      if (row.text(GANG).isEmpty() && !row.text(column).isEmpty()) {
        throw row.error(column, "is given, but the row has no gang");
      }
      if (OTHER_SEPARATOR.matcher(row.text(column)).find()) {
        throw row.error(column, "must name labels such as rack, or in gang_near rack|zone");
      }
    }
    if (row.list(GANG_WITHIN).size() > 1) {
      throw row.error(GANG_WITHIN, "must be one label; gang_near takes several");
    }
    return new Draft(
        work,
        row.text(GANG),
        row.text(GANG_WITHIN),
        row.list(GANG_NEAR),
        row.time(SUBMIT),
        row.time(DURATION),
        row.list(AFTER),
        row.line());
  }

  private static int priority(Row row) {
    try {
      return row.number(PRIORITY).intValueExact();
    } catch (ArithmeticException e) {
      throw row.error(PRIORITY, "must be a whole number within 2,147,483,647 of zero");
    }
  }
}
