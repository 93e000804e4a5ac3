package dev.stowage.scheduler.internal.promises;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.internal.calendar.Calendar;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.calendar.Projection;
import dev.stowage.scheduler.internal.lifecycle.Admission;
import dev.stowage.scheduler.internal.lifecycle.Loans;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.placement.SlotSearch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the machines for a window's containers. It books nothing. */
public final class WindowPlanner {
  private final Cluster cluster;
  private final Options options;
  private final Admission admission;
  private final Loans loans;
  private final Calendar calendar;

  public WindowPlanner(
      Cluster cluster, Options options, Admission admission, Loans loans, Calendar calendar) {
    this.cluster = cluster;
    this.options = options;
    this.admission = admission;
    this.loans = loans;
    this.calendar = calendar;
  }

  /** A booking with one container on each of these machines. */
  public Booking bookingOn(Window window, String queue, List<String> machineIds) {
    Job containers = admission.draft(window, queue, 0, machineIds.size());
    Iterator<String> ids = machineIds.iterator();
    return Booking.window(
        window,
        containers,
        containers.tasks().stream()
            .map(task -> new Assignment(task, ids.next(), List.of()))
            .toList());
  }

  /**
   * As many of a window's containers as fit beside some bookings, in place of any window of its
   * name.
   *
   * @param preferred the machines to keep containers on where they still fit, one for each
   * @throws dev.stowage.core.PolicyException if the scheduler's policy throws
   */
  Booking plan(Window window, String queue, List<String> preferred, Predicate<Booking> heeds) {

    List<String> machineIds = stillFitting(window, queue, preferred, heeds);
    // All that are missing at once, and failing that by halves.
    for (int step = window.count() - machineIds.size(); step > 0; ) {
      Outlook outlook = outlook(window, heeds).suppose(bookingOn(window, queue, machineIds));
      long start = Math.max(outlook.now(), window.start().toEpochMilli());
      SlotSearch.Slot slot =
          new SlotSearch(cluster, options)
              .earliest(
                  admission.draft(window, queue, machineIds.size(), step),
                  outlook,
                  start,
                  start,
                  unused -> window.end().toEpochMilli());
      if (slot != null) {
        slot.assignments().forEach(each -> machineIds.add(each.machineId()));
      }
      step = slot == null ? step / 2 : Math.min(step, window.count() - machineIds.size());
    }
    return bookingOn(window, queue, machineIds);
  }

  private Outlook outlook(Window window, Predicate<Booking> heeds) {
    Outlook outlook =
        calendar.forFirm(
            heeds.and(
                booking -> booking.window == null || !booking.window.name().equals(window.name())));
    // The work that runs in it takes no room beside its containers.
    return outlook.without(loans.inWindow(window.name()), outlook.now());
  }

  List<String> stillFitting(
      Window window, String queue, List<String> preferred, Predicate<Booking> heeds) {
    List<String> kept =
        new ArrayList<>(preferred.subList(0, Math.min(preferred.size(), window.count())));
    kept.removeIf(id -> cluster.free(id).isEmpty());
    while (!kept.isEmpty()) {
      Booking booking = bookingOn(window, queue, kept);
      Outlook outlook = outlook(window, heeds);
      long start = outlook.startOf(booking);
      long end = outlook.endOf(booking);
      int allowed = outlook.copiesUnderCeilings(booking.job.first(), start, end);
      if (allowed < kept.size()) {
        kept.subList(allowed, kept.size()).clear();
        continue;
      }
      outlook.suppose(booking);
      Projection.Conflict conflict =
          cluster
              .whatIf(
                  whatIf ->
                      Optional.ofNullable(
                          new Projection(outlook, whatIf)
                              .firstConflict(booking.machineIds(), start, end)))
              .orElse(null);
      if (conflict == null) {
        break;
      }
      int at = kept.lastIndexOf(conflict.machineId());
      kept.remove(at < 0 ? kept.size() - 1 : at);
    }
    return kept;
  }
}
