package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Container;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * The timed work of a run: submits each piece when it is due and free, and ends it when its time is
 * up.
 */
final class TimedJobs {
  private record End(long started, long millis, Container run) {}

  private final Dispatch dispatch;
  private final Timeline time;
  private final TimeZero zero;
  private final Log log;
  private final TaskGraph graph;
  private final Deque<TimedWork> unsubmitted;

  /** Due, and waiting for other work to finish. */
  private final Map<String, TimedWork> blocked = new LinkedHashMap<>();

  private final Deque<TimedWork> unblocked = new ArrayDeque<>();

  /** For work that will not run, what became of the work that it was after. */
  private final Map<String, String> cancelledBy = new HashMap<>();

  /** What has been accepted and has not finished. */
  private final Map<String, TimedWork> live = new LinkedHashMap<>();

  private final Map<String, End> running = new HashMap<>();
  private final NavigableSet<End> ends =
      new TreeSet<>(
          comparingLong(End::millis)
              .thenComparingLong(end -> end.run.incarnation())
              .thenComparing(end -> end.run.name()));

  final Map<String, Rejection> rejected = new LinkedHashMap<>();
  final TimingMeter timing = new TimingMeter();
  int finished;

  /** Told of each revocable run that finishes, with how long it was lent its room. */
  BiConsumer<Resources, Long> onLoanUsed = (asked, millis) -> {};

  private final Map<String, Long> madeFirmAt = new HashMap<>();

  TimedJobs(Simulation plan, Dispatch dispatch, Timeline time, TimeZero zero, Log log) {
    this.zero = zero;
    this.dispatch = dispatch;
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
      dispatch.finish(run);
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
            ? dispatch.submit(zero.onClock(timed.work())).map(zero::fromClock)
            : Optional.of(
                new Dispatch.Refused("dependency-failed", name, name + ": it depends on " + cause));
    if (rejection.isEmpty()) {
      live.put(name, timed);
      timing.accepted(timed.work(), time.now);
      return;
    }
    reject(name, rejection.get());
    if (rejection.get().code().equals("deadline-infeasible") && timed.work().gang().isPresent()) {
      rejectTheRestOf(timed.work(), rejection.get());
    }
  }

  /** A gang's deadline is judged when its last member comes. */
  private void rejectTheRestOf(Work last, Rejection why) {
    timing.withdrawn(last);
    for (TimedWork member :
        live.values().stream().filter(each -> each.work().gang().equals(last.gang())).toList()) {
      dispatch.cancel(member.work().name());
      live.remove(member.work().name());
      reject(member.work().name(), why);
    }
  }

  /** Cancels a piece of work, and the rest of its gang. */
  void giveUp(String name, String code, String why) {
    TimedWork timed = live.get(name);
    if (timed == null) {
      return;
    }
    timing.withdrawn(timed.work());
    for (String member :
        timed.work().gang().isEmpty()
            ? List.of(name)
            : live.values().stream()
                .map(TimedWork::work)
                .filter(each -> each.gang().equals(timed.work().gang()))
                .map(Work::name)
                .toList()) {
      live.remove(member);
      Optional.ofNullable(running.remove(member)).ifPresent(ends::remove);
      dispatch.cancel(member);
      reject(member, new Dispatch.Refused(code, name, name + ": " + why));
    }
  }

  private void reject(String name, Rejection why) {
    rejected.put(name, why);
    log.add(LogEntry.Kind.REJECTED, name, "", why.code() + "; " + why.message());
    failed(name, "was rejected");
  }

  private void failed(String name, String how) {
    for (String dependent : graph.failed(name)) {
      cancelledBy.put(dependent, name + ", which " + how);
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
    if (requireNonNull(live.get(run.name())).work().request().revocable()) {
      long started = requireNonNull(running.get(run.name())).started;
      onLoanUsed.accept(
          run.request().resources(),
          requireNonNullElse(madeFirmAt.remove(run.name()), time.now) - started);
    }
    end(run, false);
    finished++;
    graph.succeeded(run.name()).forEach(this::unblock);
  }

  private void end(Container run, boolean atItsLimit) {
    End end = requireNonNull(running.remove(run.name()));
    ends.remove(end);
    timing.ended(requireNonNull(live.remove(run.name())).work(), end.started, time.now, atItsLimit);
  }

  void hear(Event.Kind kind, Container run) {
    switch (kind) {
      case STARTED -> {
        End end =
            new End(time.now, time.now + requireNonNull(live.get(run.name())).durationMillis, run);
        running.put(run.name(), end);
        ends.add(end);
        madeFirmAt.remove(run.name());
      }
      case MADE_FIRM -> madeFirmAt.put(run.name(), time.now);
      case EVICTED, LOST -> ends.remove(running.remove(run.name()));
      case FINISHED -> forget(run);
      case TIMED_OUT -> {
        end(run, true);
        failed(run.name(), "timed out");
      }
      case FAILED -> {
        ends.remove(running.remove(run.name()));
        timing.withdrawn(requireNonNull(live.remove(run.name())).work());
        failed(run.name(), "had no attempt left");
      }
      default -> {}
    }
  }

  Map<String, WorkStatus.Wait> leftWaiting() {
    Map<String, WorkStatus.Wait> left = new LinkedHashMap<>();
    for (String name : live.keySet()) {
      if (!running.containsKey(name)) {
        dispatch.waitOf(name).ifPresent(wait -> left.put(name, wait));
      }
    }
    blocked.forEach(
        (name, timed) ->
            left.put(
                name,
                new Dispatch.Outside(
                    "after",
                    "not all of " + String.join(", ", timed.after()) + " finished",
                    left.size() + 1,
                    zero.instantOf(timed.submitMillis))));
    return left;
  }
}
