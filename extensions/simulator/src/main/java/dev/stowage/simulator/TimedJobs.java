package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * The timed work of a run: submits each piece when it is due and free, and ends it when its time is
 * up.
 */
final class TimedJobs {
  private record End(long millis, Container run) {}

  private record Cancelled(String code, String subject, String message) implements Rejection {}

  private record Blocked(String code, String message, int position, Instant since)
      implements WorkStatus.Wait {}

  private final Scheduler scheduler;
  private final Timeline time;
  private final Log log;
  private final TaskGraph graph;
  private final Deque<TimedWork> unsubmitted;

  /** Due, and waiting for other work to finish. */
  private final Map<String, TimedWork> blocked = new LinkedHashMap<>();

  private final Deque<TimedWork> unblocked = new ArrayDeque<>();

  /** For work that will not run, the rejected work that it was after. */
  private final Map<String, String> cancelledBy = new HashMap<>();

  /** What has been accepted and has not finished. */
  private final Map<String, TimedWork> live = new LinkedHashMap<>();

  private final Map<String, End> running = new HashMap<>();
  private final NavigableSet<End> ends =
      new TreeSet<>(comparingLong(End::millis).thenComparingLong(end -> end.run.incarnation()));

  final Map<String, Rejection> rejected = new LinkedHashMap<>();
  int finished;

  TimedJobs(Simulation plan, Scheduler scheduler, Timeline time, Log log) {
    this.scheduler = scheduler;
    this.time = time;
    this.log = log;
    this.graph = plan.graph;
    this.unsubmitted = new ArrayDeque<>(plan.work);
  }

  boolean has(String name) {
    return live.containsKey(name);
  }

  boolean anyWaiting() {
    return live.size() > running.size();
  }

  long next() {
    long next =
        !unblocked.isEmpty() ? time.now : ends.isEmpty() ? Timeline.NEVER : ends.first().millis;
    return Math.min(
        next, unsubmitted.isEmpty() ? Timeline.NEVER : unsubmitted.element().submitMillis);
  }

  void endWhatIsDue() {
    while (!ends.isEmpty() && ends.first().millis == time.now) {
      Container run = ends.first().run;
      forget(run);
      scheduler.finish(ContainerId.of(run));
    }
  }

  void submitWhatIsDue() {
    while (!unblocked.isEmpty()
        || (!unsubmitted.isEmpty() && unsubmitted.element().submitMillis == time.now)) {
      TimedWork timed = unblocked.isEmpty() ? unsubmitted.remove() : unblocked.remove();
      if (graph.waits(timed.work().name())) {
        blocked.put(timed.work().name(), timed);
      } else {
        submit(timed);
      }
    }
  }

  private void submit(TimedWork timed) {
    String name = timed.work().name();
    log.add(LogEntry.Kind.SUBMITTED, name, "", "");
    String cause = cancelledBy.remove(name);
    Optional<Rejection> rejection =
        cause == null
            ? scheduler.submit(timed.work())
            : Optional.of(
                new Cancelled(
                    "dependency-failed",
                    name,
                    name + ": it depends on " + cause + ", which was rejected"));
    if (rejection.isEmpty()) {
      live.put(name, timed);
      return;
    }
    rejected.put(name, rejection.get());
    log.add(
        LogEntry.Kind.REJECTED,
        name,
        "",
        rejection.get().code() + "; " + rejection.get().message());
    for (String dependent : graph.failed(name)) {
      cancelledBy.put(dependent, name);
      unblock(dependent);
    }
  }

  private void unblock(String name) {
    TimedWork timed = blocked.remove(name);
    if (timed != null) {
      unblocked.add(timed);
    }
  }

  /**
   * Logged as it is done, not when the scheduler tells of it, so that it comes before what follows.
   */
  private void forget(Container run) {
    log.add(LogEntry.Kind.FINISHED, run.name(), run.machineId(), "");
    ends.remove(running.remove(run.name()));
    live.remove(run.name());
    finished++;
    graph.succeeded(run.name()).forEach(this::unblock);
  }

  void hear(Event.Kind kind, Container run) {
    switch (kind) {
      case STARTED -> {
        End end = new End(time.now + requireNonNull(live.get(run.name())).durationMillis, run);
        running.put(run.name(), end);
        ends.add(end);
      }
      case EVICTED, LOST -> ends.remove(running.remove(run.name()));
      case FINISHED -> forget(run);
      default -> {}
    }
  }

  Map<String, WorkStatus.Wait> leftWaiting() {
    Map<String, WorkStatus.Wait> left = new LinkedHashMap<>();
    for (String name : live.keySet()) {
      if (!running.containsKey(name)) {
        scheduler.status(name).flatMap(WorkStatus::waiting).ifPresent(wait -> left.put(name, wait));
      }
    }
    blocked.forEach(
        (name, timed) ->
            left.put(
                name,
                new Blocked(
                    "after",
                    "not all of " + String.join(", ", timed.after()) + " finished",
                    left.size() + 1,
                    scheduler
                        .control()
                        .clock()
                        .instant()
                        .minusMillis(time.now - timed.submitMillis))));
    return left;
  }
}
