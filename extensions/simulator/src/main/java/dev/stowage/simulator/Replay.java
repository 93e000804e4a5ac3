package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stowage.core.Change;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.PolicyException;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeSet;

/** One run of a simulation: the host that a scheduler would have, with a clock that jumps. */
final class Replay {
  private static final long NEVER = Long.MAX_VALUE;
  private static final int SAMPLES = 200;

  private record End(long millis, Container run) {}

  private record Entry(Duration time, Kind kind, String container, String machine, String detail)
      implements LogEntry {}

  private final Simulation plan;
  private final Deque<TimedWork> unsubmitted;
  private final Deque<Simulation.Action> actions;
  private final Allocation allocation = new Allocation();
  private final Map<String, Rejection> rejected = new LinkedHashMap<>();

  /** What has been accepted and has not finished. */
  private final Map<String, TimedWork> live = new LinkedHashMap<>();

  private final Map<String, End> running = new HashMap<>();
  private final NavigableSet<End> ends =
      new TreeSet<>(comparingLong(End::millis).thenComparingLong(end -> end.run.incarnation()));

  private long now;
  private long lastChange;
  private int finished;
  private long sampledAt;
  private long instantsUnseen;
  private long sampleStride;
  private long sampleGap;
  private int samples;

  Replay(Simulation plan) {
    this.plan = plan;
    long first = plan.work.isEmpty() ? 0 : plan.work.get(0).submitMillis;
    long last =
        plan.work.stream()
            .mapToLong(each -> each.submitMillis + each.durationMillis)
            .max()
            .orElse(0);
    sampleGap = 1 + Math.max(0, Math.min(plan.until, last) - first) / SAMPLES;
    sampleStride = 1 + 2L * plan.work.size() / SAMPLES;
    unsubmitted = new ArrayDeque<>(plan.work);
    actions =
        new ArrayDeque<>(
            plan.actions.stream().sorted(comparingLong(Simulation.Action::millis)).toList());
  }

  SimulationResult run() {
    Scheduler.Builder builder =
        Scheduler.builder(plan.cluster, () -> Instant.ofEpochMilli(now)).listener(this::hear);
    plan.options.accept(builder);
    Scheduler scheduler = builder.build();
    for (MachineStatus status : plan.cluster.snapshot().machines()) {
      allocation.countCapacity(status.machine(), 1);
      status.containers().forEach(container -> allocation.countUse(container, 1));
    }
    plan.cluster.addListener(changes -> changes.forEach(this::follow));
    for (long next = next(scheduler); next != NEVER && next <= plan.until; next = next(scheduler)) {
      sampleBefore(next, scheduler);
      now = next;
      endWhatIsDue(scheduler);
      while (!actions.isEmpty() && actions.element().millis() == now) {
        actions.remove().change().accept(plan.cluster);
      }
      while (!unsubmitted.isEmpty() && unsubmitted.element().submitMillis == now) {
        submit(scheduler, unsubmitted.remove());
      }
      scheduler.schedule();
      plan.progress.accept(finished + rejected.size());
    }
    if (next(scheduler) != NEVER) {
      sampleBefore(plan.until, scheduler);
      now = plan.until;
      countTimeToNow();
    }
    if (plan.sampler != null) {
      plan.sampler.accept(Duration.ofMillis(now), scheduler.figures());
    }
    return result(scheduler);
  }

  /**
   * Samples the state that lasts until a time, if much has happened or much time would pass unseen.
   */
  private void sampleBefore(long time, Scheduler scheduler) {
    instantsUnseen++;
    boolean begun = unsubmitted.size() < plan.work.size();
    if (plan.sampler == null || !begun || time == now) {
      return;
    }
    if (samples == 0 || instantsUnseen >= sampleStride || time - sampledAt >= sampleGap) {
      plan.sampler.accept(Duration.ofMillis(now), scheduler.figures());
      sampledAt = now;
      instantsUnseen = 0;
      // A run can be far longer than its workload suggests.
      if (++samples >= 2 * SAMPLES && samples % SAMPLES == 0) {
        sampleGap *= 2;
        sampleStride *= 2;
      }
    }
  }

  private long next(Scheduler scheduler) {
    long next = scheduler.nextWake().map(Instant::toEpochMilli).orElse(NEVER);
    next = Math.min(next, ends.isEmpty() ? NEVER : ends.first().millis);
    next = Math.min(next, actions.isEmpty() ? NEVER : actions.element().millis());
    return Math.min(next, unsubmitted.isEmpty() ? NEVER : unsubmitted.element().submitMillis);
  }

  private void endWhatIsDue(Scheduler scheduler) {
    while (!ends.isEmpty() && ends.first().millis == now) {
      Container run = ends.first().run;
      forget(run);
      scheduler.finish(ContainerId.of(run));
    }
  }

  private void submit(Scheduler scheduler, TimedWork timed) {
    String name = timed.work().name();
    log(LogEntry.Kind.SUBMITTED, name, "", "");
    Optional<Rejection> rejection = scheduler.submit(timed.work());
    if (rejection.isPresent()) {
      rejected.put(name, rejection.get());
      log(
          LogEntry.Kind.REJECTED,
          name,
          "",
          rejection.get().code() + "; " + rejection.get().message());
    } else {
      live.put(name, timed);
    }
  }

  /**
   * Logged as it is done, not when the scheduler tells of it, so that it comes before what follows.
   */
  private void forget(Container run) {
    log(LogEntry.Kind.FINISHED, run.name(), run.machineId(), "");
    ends.remove(running.remove(run.name()));
    live.remove(run.name());
    finished++;
  }

  private void hear(Event event) {
    Container run = event.container().orElse(null);
    if (event.kind() == Event.Kind.POLICY_FAILED) {
      throw new PolicyException(event.detail(), null);
    }
    if (run == null) {
      return;
    }
    switch (event.kind()) {
      case STARTED -> {
        log(LogEntry.Kind.STARTED, run.name(), run.machineId(), devices(run));
        End end = new End(now + requireNonNull(live.get(run.name())).durationMillis, run);
        running.put(run.name(), end);
        ends.add(end);
      }
      case WARNED -> log(LogEntry.Kind.WARNED, run.name(), run.machineId(), event.detail());
      case EVICTED, LOST -> {
        log(
            event.kind() == Event.Kind.LOST ? LogEntry.Kind.LOST : LogEntry.Kind.EVICTED,
            run.name(),
            run.machineId(),
            event.detail());
        ends.remove(running.remove(run.name()));
      }
      case FINISHED -> {
        if (running.containsKey(run.name())) {
          forget(run);
        }
      }
      default -> {}
    }
  }

  private static String devices(Container run) {
    return run.devices().isEmpty()
        ? ""
        : run.devices().stream().map(Object::toString).collect(joining("|", "devices ", ""));
  }

  private void follow(Change change) {
    countTimeToNow();
    if (change instanceof Change.OfContainer container) {
      container.before().ifPresent(each -> allocation.countUse(each, -1));
      container.after().ifPresent(each -> allocation.countUse(each, 1));
    } else if (change instanceof Change.OfMachine machine) {
      machine.before().ifPresent(each -> allocation.countCapacity(each, -1));
      machine.after().ifPresent(each -> allocation.countCapacity(each, 1));
      if (machine.before().isEmpty()) {
        log(LogEntry.Kind.MACHINE_ADDED, "", machine.after().orElseThrow().id(), "");
      } else if (machine.after().isEmpty()) {
        log(LogEntry.Kind.MACHINE_REMOVED, "", machine.before().get().id(), "");
      }
    }
  }

  private void log(LogEntry.Kind kind, String container, String machine, String detail) {
    countTimeToNow();
    plan.log.accept(new Entry(Duration.ofMillis(now), kind, container, machine, detail));
  }

  /**
   * Called before the first change of an instant. A wake at which nothing happens does not count.
   */
  private void countTimeToNow() {
    if (now != lastChange && !plan.work.isEmpty() && plan.work.get(0).submitMillis < now) {
      allocation.pass(now - lastChange, live.size() > running.size());
    }
    lastChange = now;
  }

  private SimulationResult result(Scheduler scheduler) {
    Map<String, WorkStatus.Wait> left = new LinkedHashMap<>();
    for (String name : live.keySet()) {
      if (!running.containsKey(name)) {
        scheduler.status(name).flatMap(WorkStatus::waiting).ifPresent(wait -> left.put(name, wait));
      }
    }
    return new Result(
        Duration.ofMillis(lastChange),
        finished,
        Collections.unmodifiableMap(rejected),
        Collections.unmodifiableMap(left),
        allocation,
        scheduler.figures());
  }

  private record Result(
      Duration endTime,
      int finished,
      Map<String, Rejection> rejected,
      Map<String, WorkStatus.Wait> leftWaiting,
      Allocation allocation,
      Figures figures)
      implements SimulationResult {
    @Override
    public OptionalDouble allocated(String resource) {
      return allocation.always.of(resource);
    }

    @Override
    public OptionalDouble allocatedWhileWaiting(String resource) {
      return allocation.whileWaiting.of(resource);
    }
  }
}
