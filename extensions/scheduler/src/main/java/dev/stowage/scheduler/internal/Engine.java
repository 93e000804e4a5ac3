package dev.stowage.scheduler.internal;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.health.TimeLimits;
import dev.stowage.scheduler.internal.lifecycle.VetoFollower;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.persistence.Amendments;
import dev.stowage.scheduler.internal.persistence.Notes;
import dev.stowage.scheduler.internal.persistence.Recorder;
import dev.stowage.scheduler.internal.persistence.Restoration;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import dev.stowage.scheduler.internal.status.DecisionTimer;
import dev.stowage.scheduler.internal.status.EndedWork;
import dev.stowage.scheduler.internal.status.Forecast;
import dev.stowage.scheduler.internal.status.Listing;
import dev.stowage.scheduler.internal.status.Statuses;
import dev.stowage.scheduler.internal.status.WaitReasons;
import dev.stowage.scheduler.internal.waiting.Ageing;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a scheduler together from its parts, and lists the phases of a round. Only the two ways in,
 * {@link LockedScheduler} and {@link LockedControl}, see this class.
 */
final class Engine {
  final CallLock lock;
  final StateParts state;
  final StartParts start;
  final Statuses statuses;
  final Listing listing;
  final Recorder recorder;
  final Notes notes;
  private final PreemptionParts preempt;
  private final RevocableParts revocable;
  private final EndedWork ended;
  private final Amendments amendments;
  private final Round round;

  /**
   * The revision at the end of the last round; -1 if that was cut short, or work has come since.
   */
  private long settledAt;

  /**
   * @param saved null without a store
   */
  Engine(
      Cluster cluster,
      InstantSource source,
      Options options,
      List<QueueSpec> specs,
      List<Consumer<Event>> listeners,
      LongSupplier ticker,
      @Nullable SavedRecords saved) {
    cluster.policy(options.policy());
    StateParts s = new StateParts(cluster, source, options);
    state = s;
    start = new StartParts(s);
    preempt = new PreemptionParts(s, start);
    revocable = new RevocableParts(s, start);
    DecisionTimer timer = new DecisionTimer(ticker);
    WaitReasons reasons =
        new WaitReasons(
            s.tiers,
            s.capacity,
            s.locality,
            preempt.claimants,
            preempt.victims,
            preempt.displacements,
            s.bookings,
            s.heartbeats);
    Forecast forecast =
        new Forecast(
            cluster,
            s.clock,
            options,
            s.queues,
            s.backlog,
            s.blocked,
            s.tasks,
            s.bookings,
            start.calendar,
            s.announcer);
    statuses =
        new Statuses(cluster, s.clock, s.tiers, s.tasks, reasons, forecast, s.bookings, timer);
    ended = new EndedWork(s.clock, options, s.records);
    listing = new Listing(s.queues, s.tasks, ended, reasons);
    recorder =
        new Recorder(
            s.records, s.tasks, s.applications, start.guard, s.bookings, preempt.displacements);
    amendments =
        new Amendments(s.tasks, s.admission, s.lifecycle, s.reservations, recorder, s.restorer);
    notes = new Notes(s.records, saved);
    round = new Round(phases(), timer);
    lock = new CallLock(cluster, this::catchUp);

    s.announcer.addListener(ended);
    listeners.forEach(s.announcer::subscribe);
    List<SchedulerRecords.Queues> stored =
        saved == null ? List.of() : saved.of(SchedulerRecords.Queues.class);
    s.queueChanges.reconfigure(
        stored.isEmpty() ? specs : stored.get(0).queues(), List.of(), List.of());
    s.follower.follow(cluster, s.subscriptions);
    if (saved != null) {
      restore(saved);
    }
    settledAt =
        s.tasks.all().findAny().isEmpty() && s.bookings.isEmpty()
            ? s.announcer.revisionOfBothTiers()
            : -1;
  }

  private List<Phase> phases() {
    VetoFollower vetoes =
        new VetoFollower(
            state.cluster,
            state.clock,
            state.backlog,
            state.blocked,
            state.announcer,
            state.subscriptions);
    List<Phase> first =
        List.of(
            state::followLedger, // Decides nothing: later phases then see all that has changed.
            vetoes, // Parts the jobs of a shape that a veto tells apart.
            state.heartbeats, // Drops a silent machine.
            state.runs, // Takes back a start that was not confirmed.
            new TimeLimits(state.clock, state.options, state.tiers.firm.runs, state.lifecycle),
            new TimeLimits(state.clock, state.options, state.tiers.revocable.runs, state.lifecycle),
            revocable.ceilings,
            state.locality, // Lets a job go farther from its preferred machines.
            new Ageing(state.clock, state.backlog),
            start.repairs, // Plans again for what was promised or reserved, if its room has gone.
            start.recalls::evict,
            start.windows, // What is firm starts before all else.
            start.promises,
            start.holds, // Finds that the hold's time has come.
            this::useReservedRoom,
            start.guard::yieldToEarlierTurn,
            start.ceilingHolds::replan,
            start.nextJob, // Finds whose turn it is, and sets aside a job that cannot start.
            preempt.preemption::stepBeforeStarts,
            start.guard, // Holds room for a refused job that the next one would pass.
            start.ceilingHolds, // The same for one that is at a ceiling.
            start.starter, // Starts the next job.
            start.backfill,
            start.recalls, // Warns the work that is in room which will soon be due.
            preempt
                .claims, // Evicts late, so that a claimant that has found room spares its victims.
            preempt.preemption, // Searches again, as the starts may have made borrowers.
            vetoes); // A search that failed may have met a veto.
    return Stream.concat(first.stream(), revocable.phases.stream()).toList();
  }

  private void restore(SavedRecords saved) {
    state.announcer.addListener(recorder);
    Restoration restoration = new Restoration(saved, state.queues, state.tasks);
    restoration.restoreWindows(start.windows, start.windowPlanner);
    restoration.restoreWork(state.applications, state.restorer, state.records, recorder);
    restoration.restoreDisplacements(preempt.displacements);
    restoration.restoreEnded(ended, state.endings, state.clock.now());
    recorder.queuesChanged(state.queues.specs());
    recorder.settingsChanged(state.options);
    state.heartbeats.restore(saved.of(SchedulerRecords.WatchedMachine.class));
    state.followLedger();
    restoration.resume(state.backlog, state.parked, start.starter, start.guard);
    start.holds.resume();
    start.repairs.doubtAll();
  }

  /** Comes before each of a host's calls. */
  private void catchUp() {
    state.clock.advance();
    state.follower.catchUp();
    ended.expire();
  }

  /** Looks at one claim or hold whose room may have come free. */
  private boolean useReservedRoom() {
    Reservation due = state.reservations.takeDue();
    if (due == null) {
      return false;
    }
    try {
      if (due.isClaim) {
        preempt.claims.startOrGiveUp(due);
      } else {
        start.holds.startOrReplan(due);
      }
    } catch (RuntimeException fromAJournal) {
      Optional.ofNullable(due.job.reservation()).ifPresent(state.reservations::markDue);
      throw fromAJournal;
    }
    return true;
  }

  /** For a call that adds or changes waiting work, or books room. */
  private Optional<Rejection> admit(Supplier<Optional<Rejection>> call) {
    settledAt = -1;
    start.windows.followTheClock();
    return call.get().map(state.heartbeats::unlessAwaitingReports);
  }

  Optional<Rejection> submit(List<Work> work) {
    return admit(() -> start.promises.submit(work));
  }

  Optional<Rejection> reserve(Window window) {
    return admit(() -> start.windows.reserve(window));
  }

  Optional<Rejection> amend(String name, UnaryOperator<Work.Builder> change) {
    return admit(() -> amendments.change(name, change));
  }

  void reconfigure(List<QueueSpec> specs) {
    state.queueChanges.reconfigure(
        specs,
        state.applications.all(),
        state.bookings.windows().stream().map(window -> window.job).toList());
    recorder.queuesChanged(specs);
    state.reservations.claims().forEach(preempt.claims::review);
    Optional.ofNullable(state.reservations.hold()).ifPresent(start.holds::releaseIfAtCeiling);
  }

  void runRound(int mostStarts) {
    long enough = state.states.starts() + mostStarts;
    recorder.roundBegins();
    state.cluster.setTime(Instant.ofEpochMilli(state.clock.now()));
    settledAt = -1;
    state.roundStarts.begin();
    try {
      if (round.run(() -> state.states.starts() >= enough)) {
        settledAt = state.announcer.revisionOfBothTiers();
      }
    } finally {
      state.roundStarts.end();
    }
  }

  long nextDue() {
    boolean pending =
        settledAt != state.announcer.revisionOfBothTiers()
            || state.follower.isBehind()
            || state.announcer.anyUntold();
    return pending ? state.clock.now() : round.nextDue();
  }

  void close() {
    Stream.concat(
            state.reservations.claims().stream(), Stream.ofNullable(state.reservations.hold()))
        .toList()
        .forEach(each -> state.reservations.release(each, ""));
    state.subscriptions.close();
    state.announcer.forgetUntold();
  }
}
