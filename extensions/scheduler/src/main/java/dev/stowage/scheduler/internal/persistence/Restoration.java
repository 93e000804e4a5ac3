package dev.stowage.scheduler.internal.persistence;

import static java.util.Comparator.comparing;

import dev.stowage.scheduler.internal.holds.StarvationGuard;
import dev.stowage.scheduler.internal.lifecycle.Applications;
import dev.stowage.scheduler.internal.lifecycle.JobRestorer;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Rejected;
import dev.stowage.scheduler.internal.placement.Starter;
import dev.stowage.scheduler.internal.promises.WindowPlanner;
import dev.stowage.scheduler.internal.promises.Windows;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import dev.stowage.scheduler.internal.records.WorkRecord;
import dev.stowage.scheduler.internal.waiting.Backlog;
import dev.stowage.scheduler.internal.waiting.ParkedBuckets;
import dev.stowage.scheduler.internal.waiting.Shape;
import dev.stowage.scheduler.internal.waiting.ShapeBucket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Puts a scheduler back from its records, in the order in which they depend on each other. */
public final class Restoration {
  private final QueueTree queues;
  private final Backlog backlog;
  private final ParkedBuckets parked;
  private final Tasks tasks;
  private final Starter starter;
  private final StarvationGuard guard;

  public Restoration(
      QueueTree queues,
      Backlog backlog,
      ParkedBuckets parked,
      Tasks tasks,
      Starter starter,
      StarvationGuard guard) {
    this.queues = queues;
    this.backlog = backlog;
    this.parked = parked;
    this.tasks = tasks;
    this.starter = starter;
    this.guard = guard;
  }

  /** Before the work, which waits for them. */
  public static void restoreWindows(SavedRecords saved, Windows windows, WindowPlanner planner) {
    saved.of(SchedulerRecords.BookedWindow.class).stream()
        .sorted(comparing(SchedulerRecords.BookedWindow::name))
        .forEach(
            each -> windows.book(planner.bookingOn(each.window(), each.queue(), each.machines())));
  }

  /** Brings back the applications and the work, and begins to track changes. */
  public void restoreWork(
      SavedRecords saved,
      Applications applications,
      JobRestorer jobs,
      DirtyRecords records,
      Recorder recorder) {
    try {
      for (SchedulerRecords.Registration each : saved.of(SchedulerRecords.Registration.class)) {
        applications.register(each.application(), queues.leafFor(each.queue()).path, null);
      }
      List<String> amended = jobs.restore(saved.of(WorkRecord.class));
      records.startTracking();
      amended.forEach(recorder::taskChanged);
    } catch (Rejected rejected) {
      throw new IllegalArgumentException(
          "the stored records do not agree: " + rejected.getMessage(), rejected);
    }
  }

  /** Takes up where the last round left off, by finding out again which work is stuck. */
  public void resume(SchedulerRecords.NextInLine last) {
    Set<Shape> tried = new HashSet<>();
    for (ShapeBucket bucket :
        queues.leaves().stream().flatMap(leaf -> backlog.bucketsOf(leaf).stream()).toList()) {
      Job head = bucket.head().job;
      if (!bucket.shape.awaitsWindow()
          && !(head.reservation() == null && parked.parkIfAtCeiling(bucket))
          && head.claim() == null
          && tried.add(bucket.shape)) {
        starter.probe(head);
      }
    }
    guard.restore(last.passes(), tasks.find(last.overdue()));
  }
}
