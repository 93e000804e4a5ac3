package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Plan;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Memo;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts a scheduler back as its {@link Memos} have it. The ledger has the last word, since it may
 * have been changed with no scheduler there.
 */
final class Restoration {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Gate gate;
  private final ListMultimap<String, Memo> memosByKind;
  private final Map<Task, Memo> saved = new LinkedHashMap<>();

  /** What is not as it was saved. */
  private final List<Task> amended = new ArrayList<>();

  // Noted as each memo is enrolled, since every further pass would fetch them all from memory.
  private long latestWait = Long.MIN_VALUE;
  private long lastNumber;
  private long lastArrival;
  private long lastStart;

  Restoration(Parts parts, Lifecycle lifecycle, Gate gate, List<Memo> memos) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.gate = gate;
    this.memosByKind = Multimaps.index(memos, memo -> Unsaved.kindOf(memo.key()));
  }

  private Stream<Memo> of(String kind) {
    return memosByKind.get(kind).stream();
  }

  /** Each key is looked up once, as there can be very many. */
  private static <T> List<T> inOrderOf(Stream<T> things, ToLongFunction<T> key) {
    record Keyed<T>(long key, T thing) {}
    return things
        .map(thing -> new Keyed<>(key.applyAsLong(thing), thing))
        .sorted(comparingLong(Keyed::key))
        .map(Keyed::thing)
        .toList();
  }

  Optional<List<QueueSpec>> queues() {
    return of(Unsaved.QUEUES).findAny().map(memo -> memo.list("queues", QueueSpec.class));
  }

  void restore(Applications applications, Heartbeats heartbeats, Round round) {
    if (memosByKind.isEmpty()) {
      return;
    }
    parts.unsaved.suspend();
    try {
      for (Memo memo : of(Unsaved.APPLICATION).toList()) {
        applications.register(
            memo.get("application", Application.class),
            parts.tree.leafFor(memo.get("queue", String.class)),
            null);
      }
      for (Memo memo : inOrderOf(of(Unsaved.WORK), each -> each.number("number", 0))) {
        enrol(memo);
      }
    } catch (Rejected rejected) {
      throw new IllegalArgumentException(
          "the memos do not agree: " + rejected.getMessage(), rejected);
    }
    parts.time.reach(latestWait);
    lifecycle.countFrom(lastNumber, lastArrival, lastStart);
    List<Job> jobs =
        saved.keySet().stream()
            .filter(task -> task.equals(task.job.first()))
            .map(task -> task.job)
            .toList();
    // A machine lists its containers as they started.
    inOrderOf(jobs.stream(), job -> memoOf(job.first()).number("start", 0)).forEach(this::resume);
    restoreReservations(jobs);
    parts.unsaved.resume();
    amended.forEach(parts.unsaved::task);
    heartbeats.await(of(Unsaved.MACHINE).toList());
    of(Unsaved.ROUND).forEach(round::resume);
  }

  private Memo memoOf(Task task) {
    return requireNonNull(saved.get(task));
  }

  private void enrol(Memo memo) throws Rejected {
    Task task = gate.readmit(memo.get("work", Work.class), memo.get("queue", String.class));
    if (hasEnded(task, memo)) {
      amended.add(task);
      return;
    }
    lifecycle.enrol(task);
    task.number = memo.number("number", 0);
    saved.put(task, memo);
    latestWait = Math.max(latestWait, memo.number("waitingSince", latestWait));
    lastNumber = Math.max(lastNumber, task.number);
    lastArrival = Math.max(lastArrival, memo.number("arrival", 0));
    lastStart = Math.max(lastStart, memo.number("start", 0));
  }

  /** A record that has gone while its machine stays was stopped and removed. */
  private boolean hasEnded(Task task, Memo memo) {
    return memo.fields().containsKey("record")
        && recordOf(task, memo)
            .map(record -> !record.state().takesRoom())
            .orElseGet(() -> parts.fleet.find(memo.get("machine", String.class)) != null);
  }

  private Optional<Container> recordOf(Task task, Memo memo) {
    return parts
        .cluster
        .container(task.name())
        .filter(record -> record.incarnation() == memo.number("record", -1));
  }

  private void resume(Job job) {
    Memo first = memoOf(job.first());
    job.arrival = first.number("arrival", 0);
    job.arrivedAt = first.number("arrivedAt", 0);
    job.reclaims = (int) first.number("reclaims", 0);
    boolean ran = first.fields().containsKey("record");
    job.size = ran ? job.tasks.size() : (int) first.number("size", job.declaredSize);
    List<Container> records =
        ran
            ? job.tasks.stream().flatMap(task -> recordOf(task, memoOf(task)).stream()).toList()
            : List.of();
    if (records.size() == job.tasks.size()) {
      runAgain(job, records);
    } else if (job.tasks.size() == job.size) {
      if (ran) {
        // Some went with their machines.
        records.forEach(
            record ->
                parts.cluster.commit(
                    Plan.builder().stop(record.name()).remove(record.name()).build()));
        amended.addAll(job.tasks);
      }
      job.tasks.forEach(this::recallLoss);
      lifecycle.enqueue(job);
    }
    job.waitingSince = first.number("waitingSince", 0);
  }

  private void runAgain(Job job, List<Container> records) {
    job.state = Job.State.RUNNING;
    job.settleTerms();
    job.startNumber = memoOf(job.first()).number("start", 0);
    Iterator<Container> each = records.iterator();
    for (Task task : job.tasks) {
      Memo memo = memoOf(task);
      Container record = each.next();
      job.resize(task, parts.books.countable(record.request().resources()));
      lifecycle.run(
          task,
          Known.as(record, memo.number("knownAs", record.incarnation())),
          record,
          memo.number("endsBy", Time.NEVER));
      task.run().confirmed = memo.number("confirmed", 0) == 1;
    }
    if (job.preemptible) {
      job.queue.evictable.add(job);
    }
  }

  private void recallLoss(Task task) {
    Memo memo = memoOf(task);
    task.setDisrupted(memo.number("disrupted", 0) == 1);
    if (memo.fields().containsKey("lost")) {
      List<Integer> devices =
          memo.list("lostDevices", Long.class).stream().map(Long::intValue).toList();
      task.lost =
          new Known(task.booked, memo.get("lostOn", String.class), devices, memo.number("lost", 0));
      task.evicted = memo.number("evicted", 0) == 1;
    }
  }

  private void restoreReservations(List<Job> jobs) {
    Map<Job, List<Container>> holders = new LinkedHashMap<>();
    for (Job job : jobs) {
      Set<String> fields =
          job.state == Job.State.WAITING ? memoOf(job.first()).fields().keySet() : Set.of();
      if (fields.contains("victims") || fields.contains("expectedAt")) {
        holders.put(
            job,
            job.tasks.stream()
                .flatMap(task -> parts.cluster.container(task.name()).stream())
                .filter(each -> each.state() == ContainerState.HELD_AHEAD)
                .toList());
      }
    }
    holders.entrySet().stream()
        .sorted(
            comparingLong(
                each -> each.getValue().stream().mapToLong(Container::incarnation).min().orElse(0)))
        .forEach(each -> reserve(each.getKey(), each.getValue()));
    jobs.stream()
        .filter(Job::warned)
        .sorted(comparingLong(victim -> memoOf(victim.first()).number("warning", 0)))
        .forEach(this::restoreWarning);
  }

  private void restoreWarning(Job victim) {
    Memo memo = memoOf(victim.first());
    List<String> claimants = memo.list("neededBy", String.class);
    victim.neededBy.sort(comparingInt(claim -> claimants.indexOf(claim.job.first().name())));
    parts.warnings.restore(victim, memo.number("warning", 0), memo.number("evictAt", Time.NEVER));
  }

  private void reserve(Job job, List<Container> holds) {
    if (holds.size() < job.tasks.size()) {
      holds.forEach(hold -> parts.cluster.release(hold.name()));
      amended.addAll(job.tasks);
      return;
    }
    Memo memo = memoOf(job.first());
    List<Seat> seats =
        holds.stream()
            .map(
                hold ->
                    new Seat(
                        requireNonNull(lifecycle.find(hold.name())),
                        parts.fleet.get(hold.machineId()),
                        hold.devices()))
            .toList();
    Reservation reservation =
        parts.reservations.book(job, seats, holds, memo.fields().containsKey("victims"));
    reservation.madeAt = -1;
    reservation.expectedAt = memo.number("expectedAt", 0);
    reservation.openToBackfill =
        memo.list("openToBackfill", String.class).stream()
            .map(parts.fleet::find)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    for (String name : memo.list("victims", String.class)) {
      Task victim = lifecycle.find(name);
      if (victim != null && victim.run != null && !reservation.victims.contains(victim.job)) {
        parts.warnings.warn(reservation, victim.job);
      }
    }
    if (reservation.isClaim) {
      parts.reservations.markDue(reservation);
    }
  }
}
