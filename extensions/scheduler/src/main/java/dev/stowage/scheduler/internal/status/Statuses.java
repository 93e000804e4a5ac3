package dev.stowage.scheduler.internal.status;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Exit;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.lifecycle.Bookings;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.preemption.FairShares;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.scheduler.internal.tier.Tier;
import dev.stowage.scheduler.internal.tier.Tiers;
import dev.stowage.scheduler.internal.waiting.ShapeBucket;
import dev.stowage.spi.Measurement;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Answers a host's questions about its work and its queues. */
public final class Statuses {
  private record Status(
      Work work,
      String queue,
      WorkState state,
      Optional<Container> container,
      int attempts,
      Optional<Exit> lastExit,
      Instant submitTime,
      Optional<Instant> evictionTime,
      int disruptionsAllowed,
      Optional<Resources> measuredUse,
      Optional<Wait> waiting)
      implements WorkStatus {
    @Override
    public Optional<String> waitCode() {
      return waiting.map(Wait::code);
    }

    @Override
    public String detail() {
      return waiting.map(Wait::message).orElse("");
    }

    @Override
    public Optional<Instant> endTime() {
      return Optional.empty();
    }
  }

  private record Waiting(
      String code,
      String message,
      int position,
      Instant since,
      Optional<Instant> expectedStart,
      String expectedStartCode)
      implements WorkStatus.Wait {}

  private record Entry(
      Kind kind,
      String name,
      String queue,
      Optional<Instant> start,
      Optional<Instant> end,
      Resources amounts,
      List<String> machineIds)
      implements CalendarEntry {}

  private final Cluster cluster;
  private final MonotonicClock clock;
  private final Tiers tiers;
  private final Tasks tasks;
  private final WaitReasons reasons;
  private final Forecast forecast;
  private final Demand demand;
  private final Bookings bookings;
  private final DecisionTimer timer;

  public Statuses(
      Cluster cluster,
      MonotonicClock clock,
      Tiers tiers,
      Tasks tasks,
      WaitReasons reasons,
      Forecast forecast,
      Bookings bookings,
      DecisionTimer timer) {
    this.forecast = forecast;
    this.demand = new Demand(tiers.firm.queues, tiers.firm.backlog);
    this.bookings = bookings;
    this.cluster = cluster;
    this.clock = clock;
    this.tiers = tiers;
    this.tasks = tasks;
    this.reasons = reasons;
    this.timer = timer;
  }

  public Optional<WorkStatus> of(String name) {
    return Optional.ofNullable(tasks.find(name)).map(this::of);
  }

  private WorkStatus of(Task task) {
    Job job = task.job;
    Optional<Task.Run> run = task.isRunning() ? Optional.of(task.run()) : Optional.empty();
    return new Status(
        task.work,
        job.app.queue,
        Listing.stateOf(task),
        run.map(Task.Run::placed),
        job.attempts(),
        Optional.ofNullable(task.exit()),
        Instant.ofEpochMilli(job.submittedAt()),
        job.isWarned()
            ? Optional.of(Instant.ofEpochMilli(job.warning().evictAt()))
            : Optional.empty(),
        job.app.disruptionsAllowed(),
        run.flatMap(unused -> cluster.measuredUse(task.name())).map(Measurement::value),
        run.isPresent() ? Optional.empty() : Optional.of(waiting(job)));
  }

  private WorkStatus.Wait waiting(Job job) {
    WaitReasons.Why why = reasons.of(job);
    Forecast.Expected expected = job.isRevocable() ? Forecast.Expected.REVOCABLE : forecast.of(job);
    return new Waiting(
        why.code(),
        why.message(),
        tiers.of(job).backlog.positionOf(job),
        Instant.ofEpochMilli(job.waitingSince()),
        ifKnown(expected.time()),
        expected.code());
  }

  private static Optional<Instant> ifKnown(long millis) {
    return millis == TimerQueue.NEVER
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(millis));
  }

  public List<CalendarEntry> calendar() {
    return bookings
        .all()
        .sorted(comparing(booking -> !booking.foreseen))
        .<CalendarEntry>map(
            booking ->
                new Entry(
                    booking.kind,
                    booking.window != null
                        ? booking.window.name()
                        : requireNonNullElse(booking.job.gang, booking.job.first().name()),
                    booking.job.app.queue,
                    ifKnown(booking.foreseen ? booking.start : TimerQueue.NEVER),
                    ifKnown(booking.endFrom(booking.start)),
                    booking.amounts,
                    List.copyOf(booking.machineIds())))
        .toList();
  }

  public List<List<Work>> firstOfEachShape() {
    return demand.firstOfEachShape();
  }

  public List<List<Work>> demand() {
    return demand.work();
  }

  public boolean ceilingsAllowAnother(Task task) {
    return demand.allowsAnother(task);
  }

  public Map<List<Work>, Resources> capacityForCeilings() {
    return demand.capacityForCeilings();
  }

  public Figures figures() {
    long now = clock.now();
    long earliest =
        tasks
            .all()
            .filter(task -> !task.isRunning())
            .mapToLong(task -> task.job.waitingSince())
            .min()
            .orElse(now);
    return FiguresSnapshot.of(
        tiers,
        new FairShares(tiers.firm.queues, tiers.firm.backlog),
        timer,
        countByReason(),
        Duration.ofMillis(now - earliest),
        now);
  }

  /** The jobs of a bucket all wait for one reason. */
  private Map<String, Integer> countByReason() {
    Map<String, Integer> counts = new TreeMap<>();
    int incomplete = 0;
    for (Tier tier : tiers.both) {
      incomplete += tier.queues.root.totals.waiting();
      for (ShapeBucket bucket :
          tier.queues.leaves().stream()
              .flatMap(leaf -> tier.backlog.bucketsOf(leaf).stream())
              .toList()) {
        int waiting = bucket.size() * bucket.head().job.tasks().size();
        counts.merge(reasons.of(bucket.head().job).code(), waiting, Integer::sum);
        incomplete -= waiting;
      }
    }
    if (incomplete > 0) {
      counts.put(WaitReasons.GANG_INCOMPLETE, incomplete);
    }
    return Collections.unmodifiableMap(counts);
  }
}
