package dev.stowage.simulator;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.PolicyException;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a simulation: the host that a scheduler would have, with a clock that jumps. */
final class Replay {
  private record Entry(Duration time, Kind kind, String container, String machine, String detail)
      implements LogEntry {}

  private final Simulation plan;
  private final Timeline time = new Timeline();
  private final Allocation allocation = new Allocation();
  private final long origin;
  private final TimeZero zero;
  private final Map<String, Rejection> rejectedWindows = new LinkedHashMap<>();
  private final long begin;
  private final long until;
  private final Dispatch dispatch;

  /** Null in a federation, which has no workloads and no calendar. */
  private final @Nullable Scheduler scheduler;

  private final TimedJobs jobs;
  private final Cloud cloud;
  private final FleetOverTime fleet;
  private final Actors actors;
  private final @Nullable Sampler sampler;
  private final @Nullable UseReplay use;

  /** Null unless there is a scenario or an autoscaler. */
  private @Nullable Workloads workloads;

  /** Those that are yet to come, in order of time. */
  private final Deque<Simulation.Price> prices;

  private long lastChange;

  Replay(Simulation plan) {
    this.plan = plan;
    prices =
        new ArrayDeque<>(
            plan.prices.stream().sorted(comparingLong(Simulation.Price::millis)).toList());
    Scenario scenario = plan.scenario;
    origin = scenario == null ? 0 : scenario.start.toEpochMilli();
    zero = new TimeZero(origin);
    begin =
        scenario != null ? 0 : plan.work.isEmpty() ? Timeline.NEVER : plan.work.get(0).submitMillis;
    until = scenario == null ? plan.until : Math.min(plan.until, scenario.lengthMillis);
    Simulation.Federation federation = plan.federation;
    Dispatch.LateRejections late =
        (name, code, why) -> time.at(time.now, () -> giveUp(name, code, why));
    scheduler = federation == null ? schedulerOf(plan.cluster) : null;
    dispatch =
        federation != null
            ? new FederatedDispatch(plan.cluster, federation, this::schedulerOf, time, late)
            : plan.offers
                ? new OfferDispatch(scheduler(), time, late)
                : new Dispatch.Direct(scheduler());
    jobs = new TimedJobs(plan, dispatch, time, zero, this::log);
    cloud = new Cloud(plan.cluster, plan.machineTypes, time, this::log);
    fleet = new FleetOverTime(plan.cluster, plan.figures, cloud::isLeased);
    actors =
        new Actors(
            plan.cluster,
            time,
            scenario == null ? 0 : scenario.seed,
            () -> requireNonNull(workloads));
    use =
        plan.measuresUse() && begin != Timeline.NEVER
            ? new UseReplay(plan, time, origin, begin)
            : null;
    if (use != null) {
      jobs.onLoanUsed = use.meter::finished;
    }
    long last =
        scenario != null
            ? until
            : plan.work.stream()
                .mapToLong(each -> each.submitMillis + each.durationMillis)
                .max()
                .orElse(0);
    sampler =
        plan.sampler == null
            ? null
            : new Sampler(
                plan.sampler,
                dispatch::figures,
                Math.min(until, last) - begin,
                2L * plan.work.size() + (scenario == null ? 0 : until / 60_000));
  }

  private Scheduler schedulerOf(Cluster cluster) {
    Scheduler.Builder builder =
        Scheduler.builder(cluster, () -> zero.instantOf(time.now))
            .keepEnded(0, Duration.ZERO)
            .spotMachines(plan.machineTypes.stream().anyMatch(MachineType::isSpot));
    plan.options.accept(builder);
    return builder.build();
  }

  private Scheduler scheduler() {
    return requireNonNull(scheduler);
  }

  private void giveUp(String name, String code, String why) {
    jobs.giveUp(name, code, why);
  }

  SimulationResult run() {
    wire();
    for (long next = next(); next <= until && !isScenarioOver(next); next = next()) {
      passTo(next);
      jobs.endWhatIsDue();
      changePrices();
      time.runDue();
      jobs.submitWhatIsDue();
      if (use != null) {
        use.reportWhatIsDue();
      }
      if (workloads == null) {
        dispatch.schedule();
      } else {
        workloads.reconcile();
      }
      if (plan.calendarWatcher != null) {
        plan.calendarWatcher.accept(
            Duration.ofMillis(time.now),
            scheduler == null
                ? List.of()
                : scheduler.calendar().stream().map(zero::fromClock).toList());
      }
      plan.progress.accept(jobs.finished + jobs.rejected.size() + jobs.timing.timedOut());
    }
    if (next() != Timeline.NEVER || plan.scenario != null) {
      passTo(until);
      countTimeToNow();
    }
    if (sampler != null) {
      sampler.take(time.now);
    }
    return result();
  }

  /** What is due just at its end belongs to the next day. */
  private boolean isScenarioOver(long millis) {
    return plan.scenario != null && millis >= plan.scenario.lengthMillis;
  }

  private void wire() {
    for (MachineStatus status : plan.cluster.snapshot().machines()) {
      fleet.changed(status.id());
      allocation.countCapacity(status.machine(), 1);
      status.containers().forEach(container -> allocation.countUse(container, 1));
    }
    plan.cluster.addListener(changes -> changes.forEach(this::follow));
    plan.cluster.subscribeToMeasurements(ids -> ids.forEach(fleet::changed));
    dispatch.subscribe(this::hear);
    plan.actions.forEach(
        action -> time.at(action.millis(), () -> action.change().accept(plan.cluster)));
    plan.windows.forEach(window -> time.at(0, () -> reserve(window)));
    if (plan.scenario == null && plan.machineTypes.isEmpty()) {
      return;
    }
    Workloads.Builder builder = Workloads.builder(scheduler(), actors);
    if (!plan.machineTypes.isEmpty()) {
      builder.autoscaler(plan.machineTypes, cloud);
    }
    if (plan.scenario != null) {
      builder.listener(this::hear);
    }
    plan.controllers.accept(builder);
    workloads = builder.build();
    // So that machines which are idle from the start begin to cool down.
    time.at(0, () -> {});
    if (plan.scenario != null) {
      new Stage(plan.scenario, plan.cluster, workloads, actors, time, allocation::machines).begin();
    }
  }

  private void reserve(Window window) {
    Optional<Rejection> rejection = scheduler().reserve(zero.onClock(window));
    rejection.ifPresent(why -> rejectedWindows.put(window.name(), why));
    log(
        rejection.isEmpty() ? LogEntry.Kind.RESERVED : LogEntry.Kind.REJECTED,
        window.name(),
        "",
        rejection.map(why -> why.code() + "; " + why.message()).orElse(""));
  }

  private long next() {
    Optional<Instant> wake = workloads == null ? dispatch.nextWake() : workloads.nextWake();
    long next =
        Math.min(
            wake.map(each -> each.toEpochMilli() - origin).orElse(Timeline.NEVER),
            Math.min(time.next(), jobs.next()));
    next =
        use == null
            ? next
            : Math.min(
                next,
                use.next(plan.scenario == null ? next : Math.min(next, until), jobs.anyWaiting()));
    // Prices alone do not keep a run going.
    return prices.isEmpty() || (next == Timeline.NEVER && plan.scenario == null)
        ? next
        : Math.min(next, prices.element().millis());
  }

  private void changePrices() {
    while (!prices.isEmpty() && prices.element().millis() <= time.now) {
      Simulation.Price price = prices.remove();
      countTimeToNow();
      cloud.setPrice(price.type(), price.perHour());
      requireNonNull(workloads).reportPrice(price.type(), price.perHour());
    }
  }

  private void passTo(long next) {
    if (sampler != null && time.now >= begin) {
      sampler.consider(time.now, next);
    }
    for (Meter meter : actors.meters.values()) {
      if (meter.last == null && next > time.now) {
        meter.pass(next - time.now, scheduler(), actors::speedOf);
      }
    }
    if (time.now >= begin && next > time.now) {
      fleet.pass(next - time.now);
    }
    if (use != null) {
      use.meter.passTo(next);
    }
    time.passTo(next);
  }

  private void hear(Scheduler source, Event event) {
    if (event.kind() == Event.Kind.POLICY_FAILED) {
      throw new PolicyException(event.detail(), null);
    }
    if (event.kind() == Event.Kind.PROMISE_BROKEN || event.kind() == Event.Kind.WINDOW_BROKEN) {
      log(LogEntry.Kind.valueOf(event.kind().name()), event.subject(), "", event.detail());
    }
    Container run = event.container().orElse(null);
    if (run == null) {
      return;
    }
    if (event.kind() == Event.Kind.EVICTION_DUE) {
      // A simulated container stops at once.
      source.control().confirmEviction(ContainerId.of(run));
    }
    LogEntry.Kind kind =
        switch (event.kind()) {
          case STARTED -> LogEntry.Kind.STARTED;
          case MADE_FIRM -> LogEntry.Kind.MADE_FIRM;
          case WARNED -> LogEntry.Kind.WARNED;
          case EVICTED -> LogEntry.Kind.EVICTED;
          case LOST, FAILED -> LogEntry.Kind.LOST;
          case CANCELLED -> LogEntry.Kind.STOPPED;
          case TIMED_OUT -> LogEntry.Kind.TIMED_OUT;
          case FINISHED -> plan.names.contains(run.name()) ? null : LogEntry.Kind.FINISHED;
          default -> null;
        };
    if (kind != null) {
      log(
          kind,
          run.name(),
          run.machineId(),
          kind == LogEntry.Kind.STARTED ? devices(run) : event.detail());
    }
    if (jobs.has(run.name())) {
      jobs.hear(event.kind(), run);
      if (event.kind() == Event.Kind.EVICTED && use != null && use.isHopeless(run)) {
        time.at(
            time.now,
            () ->
                jobs.giveUp(
                    run.name(),
                    "overuse",
                    "it was revoked "
                        + UseReplay.MOST_OVERRUNS
                        + " times while it used more than it asks for"));
      }
    }
  }

  private void hear(Notice notice) {
    if (notice.kind() != Notice.Kind.ORDERED && notice.kind() != Notice.Kind.RELEASED) {
      log(
          LogEntry.Kind.NOTICE,
          notice.subject(),
          "",
          notice.kind().name().toLowerCase(Locale.ROOT).replace('_', '-') + "; " + notice.detail());
    }
  }

  private static String devices(Container run) {
    return run.devices().isEmpty()
        ? ""
        : run.devices().stream().map(Object::toString).collect(joining("|", "devices ", ""));
  }

  private void follow(Change change) {
    countTimeToNow();
    if (use != null) {
      use.follow(change);
    }
    if (change instanceof Change.OfContainer container) {
      container.before().ifPresent(each -> allocation.countUse(each, -1));
      container.after().ifPresent(each -> allocation.countUse(each, 1));
      Stream.of(container.before(), container.after())
          .flatMap(Optional::stream)
          .forEach(each -> fleet.changed(each.machineId()));
    } else if (change instanceof Change.OfMachine machine) {
      machine.before().ifPresent(each -> allocation.countCapacity(each, -1));
      machine.after().ifPresent(each -> allocation.countCapacity(each, 1));
      String id = machine.after().or(machine::before).orElseThrow().id();
      fleet.changed(id);
      if (machine.before().isEmpty() && !cloud.isBooting(id)) {
        log(LogEntry.Kind.MACHINE_ADDED, "", id, "");
      } else if (machine.after().isEmpty()) {
        log(LogEntry.Kind.MACHINE_REMOVED, "", id, "");
      }
    }
  }

  private void log(LogEntry.Kind kind, String container, String machine, String detail) {
    countTimeToNow();
    plan.log.accept(new Entry(Duration.ofMillis(time.now), kind, container, machine, detail));
  }

  /**
   * Called before the first change of an instant. A wake at which nothing happens does not count.
   */
  private void countTimeToNow() {
    if (time.now != lastChange && begin < time.now) {
      allocation.pass(time.now - lastChange, jobs.anyWaiting());
    }
    fleet.keep();
    if (use != null) {
      use.meter.keep();
    }
    lastChange = time.now;
  }

  private SimulationResult result() {
    return new Result(
        Duration.ofMillis(lastChange),
        plan.work.size(),
        jobs.finished,
        Collections.unmodifiableMap(jobs.rejected),
        Collections.unmodifiableMap(rejectedWindows),
        jobs.timing,
        Collections.unmodifiableMap(jobs.leftWaiting()),
        allocation,
        plan.machineTypes.isEmpty() || fleet.isCostUnknown()
            ? fleet.cost()
            : OptionalDouble.of(cloud.costUntil(lastChange) + fleet.cost().orElse(0)),
        fleet.imbalance(),
        fleet.ownFigures(),
        Collections.unmodifiableMap(cloud.ordered),
        actors.meters.values().stream()
            .map(meter -> meter.result(requireNonNull(workloads)))
            .toList(),
        Optional.ofNullable(use).map(UseReplay::result),
        dispatch.cells(),
        dispatch.figures());
  }

  private record Result(
      Duration endTime,
      int submitted,
      int finished,
      Map<String, Rejection> rejected,
      Map<String, Rejection> rejectedWindows,
      Timing timing,
      Map<String, WorkStatus.Wait> leftWaiting,
      Allocation allocation,
      OptionalDouble cost,
      OptionalDouble imbalance,
      Map<String, Double> ownFigures,
      Map<String, Integer> ordered,
      List<WorkloadResult> workloads,
      Optional<Lending> lending,
      List<CellResult> cells,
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

    @Override
    public List<Machine> machines() {
      return allocation.machines();
    }

    @Override
    public double allocatedOn(String machineId, String resource) {
      return allocation.meanOn(machineId, resource);
    }
  }
}
