package dev.stowage.scheduler.internal.model;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the calendar: room that a job will need from some time on. Times are in milliseconds.
 * Immutable.
 *
 * <p>A promise and a window are <i>firm</i>, and nothing may delay them. A hold is planned around
 * what is firm.
 */
public final class Booking {
  public final CalendarEntry.Kind kind;

  /** For a window, a job that stands for its containers and is never submitted. */
  public final Job job;

  public final List<Assignment> assignments;
  public final ListMultimap<String, Assignment> byMachine;
  public final Resources amounts;

  /** For one that is not foreseen, the earliest that it could be. */
  public final long start;

  /** Whether the time limits say when its room will be free. */
  public final boolean foreseen;

  /** The paths of the queues whose ceilings it holds, from the leaf up, if it is a ceiling hold. */
  public final List<String> ceilings;

  public final @Nullable Window window;
  public final boolean reachesOtherMachines;

  private Booking(
      CalendarEntry.Kind kind,
      Job job,
      List<Assignment> assignments,
      long start,
      boolean foreseen,
      List<String> ceilings,
      @Nullable Window window) {
    this.kind = kind;
    this.job = job;
    this.assignments = assignments;
    this.byMachine = Multimaps.index(assignments, Assignment::machineId);
    this.amounts = job.amounts();
    this.start = start;
    this.foreseen = foreseen;
    this.ceilings = ceilings;
    this.window = window;
    this.reachesOtherMachines = !assignments.isEmpty() && job.reachesOtherMachines();
  }

  public static Booking hold(Job job, List<Assignment> assignments, long start, boolean foreseen) {
    return new Booking(CalendarEntry.Kind.HOLD, job, assignments, start, foreseen, List.of(), null);
  }

  public static Booking ceilingHold(Job job, List<String> ceilings, long start, boolean foreseen) {
    return new Booking(
        CalendarEntry.Kind.CEILING_HOLD, job, List.of(), start, foreseen, ceilings, null);
  }

  public static Booking promise(Job job, List<Assignment> assignments, long start) {
    return new Booking(CalendarEntry.Kind.PROMISE, job, assignments, start, true, List.of(), null);
  }

  public static Booking window(Window window, Job containers, List<Assignment> assignments) {
    return new Booking(
        CalendarEntry.Kind.WINDOW,
        containers,
        assignments,
        window.start().toEpochMilli(),
        true,
        List.of(),
        window);
  }

  public boolean isFirm() {
    return kind == CalendarEntry.Kind.PROMISE || kind == CalendarEntry.Kind.WINDOW;
  }

  public boolean isCeilingHold() {
    return kind == CalendarEntry.Kind.CEILING_HOLD;
  }

  public Set<String> machineIds() {
    return byMachine.keySet();
  }

  public Resources amountsOn(String machineId) {
    return byMachine.get(machineId).stream()
        .map(each -> each.task().amounts())
        .reduce(Resources.NONE, Resources::plus);
  }

  /** When its room is given back, if it is taken at some time. */
  public long endFrom(long time) {
    return window != null
        ? window.end().toEpochMilli()
        : foreseen ? job.endFrom(time) : TimerQueue.NEVER;
  }

  /** For messages. */
  public String name() {
    return window != null ? "window " + window.name() : job.name();
  }
}
