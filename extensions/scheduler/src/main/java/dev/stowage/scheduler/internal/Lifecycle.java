package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves work between waiting, running and gone. Where the ledger changes too it goes first, so that
 * a journal that throws leaves the two in step.
 */
final class Lifecycle {
  private final Cluster cluster;
  private final Time time;
  private final Fleet fleet;
  private final WaitingRoom waiting;
  private final Locality locality;
  private final Reservations reservations;
  private final Warnings warnings;
  private final Books books;
  private final Events events;
  private final Unsaved unsaved;

  private final Map<String, Task> tasks = new LinkedHashMap<>();
  private final Map<String, Job> gangs = new HashMap<>();

  /** Tasks on machines with heartbeats, until one shows them running. */
  final Deadlines<Task> unconfirmed;

  final Restarts restarts = new Restarts();
  private long arrivals;
  private long starts;
  private long submissions;

  Lifecycle(Parts parts) {
    cluster = parts.cluster;
    time = parts.time;
    fleet = parts.fleet;
    waiting = parts.waiting;
    locality = parts.locality;
    reservations = parts.reservations;
    warnings = parts.warnings;
    books = parts.books;
    events = parts.events;
    unsaved = parts.unsaved;
    unconfirmed = new Deadlines<>(time, parts.options.startTimeout());
  }

  @Nullable Task find(String name) {
    return tasks.get(name);
  }

  @Nullable Job findGang(String name) {
    return gangs.get(name);
  }

  /** In the order of submission. */
  Collection<Task> tasks() {
    return tasks.values();
  }

  /** How many jobs have started. */
  long starts() {
    return starts;
  }

  void add(Task task) {
    Job job = task.job;
    enrol(task);
    if (job.tasks.size() == job.size) {
      arrive(job);
      enqueue(job);
    }
  }

  private void arrive(Job job) {
    job.arrival = ++arrivals;
    job.arrivedAt = time.now();
  }

  void enrol(Task task) {
    Job job = task.job;
    task.number = ++submissions;
    unsaved.task(task);
    if (job.tasks.isEmpty()) {
      job.waitingSince = time.now();
    }
    tasks.put(task.name(), task);
    job.add(task);
    if (job.gang != null) {
      gangs.put(job.gang, job);
    }
    if (job.app.spec != null) {
      job.app.tasks.add(task);
      job.app.hasMaster |= job.master;
    }
    books.countWaiting(task, 1);
  }

  void enqueue(Job job) {
    unsaved.job(job);
    job.state = Job.State.WAITING;
    job.settleTerms();
    job.waitingSince = time.now();
    locality.begin(job);
    waiting.enter(job);
  }

  private void dequeue(Job job, Job.State next) {
    waiting.leave(job);
    locality.end(job);
    job.state = next;
  }

  /** A job's containers, given by name, have been placed, and any holds of its own are gone. */
  void started(Job job, Function<String, Container> placed) {
    dequeue(job, Job.State.RUNNING);
    if (job.reservation != null) {
      reservations.forget(job.reservation, job.name() + " found room");
    }
    for (Task task : job.tasks) {
      grant(task, placed.apply(task.name()));
    }
    numberStart(job);
  }

  private void grant(Task task, Container container) {
    run(task, container, container);
    if (task.run().node.sendsHeartbeats) {
      unconfirmed.set(task);
    }
    task.job.queue.totals.waits.record(time.now() - task.job.waitingSince);
    events.add(Event.Kind.STARTED, task, "");
  }

  /** A lone task's container has been stopped, and another placed for it. */
  void moved(Task task, Container placed) {
    Job job = task.job;
    events.add(Event.Kind.EVICTED, task, "moved to " + placed.machineId());
    job.queue.lineage.forEach(queue -> queue.totals.evictions++);
    stopped(task);
    books.countWaiting(task, 1);
    allStopped(job);
    job.waitingSince = time.now();
    grant(task, placed);
    numberStart(job);
  }

  /** Takes back a lone task that was lost, and says whether the ledger agreed. */
  boolean recover(Task task) {
    Container lost = requireNonNull(task.lost);
    dropReservation(task.job, " was found running");
    if (!(cluster.adopt(task.booked, lost.machineId(), lost.devices())
        instanceof Accepted adopted)) {
      return false;
    }
    dequeue(task.job, Job.State.RUNNING);
    run(task, lost, adopted.container());
    numberStart(task.job);
    events.add(Event.Kind.RECOVERED, task, "");
    return true;
  }

  /** Takes in a task that is seen to run, in place of any of its name, if the ledger agrees. */
  Outcome adopt(Task task, String machineId, OptionalLong knownAs) {
    Task known = tasks.get(task.name());
    Plan.Builder plan = Plan.builder();
    if (known != null) {
      dropReservation(known.job, " was found running");
      dropClaimsOn(known.job);
      if (known.run != null && !known.run.node.id.equals(machineId)) {
        plan.stop(task.name());
      }
    }
    Job job = task.job;
    dropClaimsOn(job);
    Outcome outcome = cluster.commit(plan.adopt(task.booked, machineId).build());
    if (outcome instanceof Accepted accepted) {
      if (known != null) {
        forget(known);
      }
      if (job.state == Job.State.RUNNING) {
        job.queue.evictable.remove(job);
      } else {
        arrive(job);
      }
      enrol(task);
      job.size = job.tasks.size();
      job.state = Job.State.RUNNING;
      job.settleTerms();
      Container record = accepted.containers().get(accepted.containers().size() - 1);
      run(task, knownAs.isPresent() ? Known.as(record, knownAs.getAsLong()) : record, record);
      task.run().confirmed = true;
      numberStart(job);
      events.add(Event.Kind.RECOVERED, task, "");
    }
    return outcome;
  }

  private void dropClaimsOn(Job victim) {
    for (Reservation claim : List.copyOf(victim.neededBy)) {
      reservations.release(claim, victim.name() + " has new terms");
    }
  }

  private void run(Task task, Container placed, Container record) {
    run(
        task,
        placed,
        record,
        task.work.timeLimit().map(limit -> time.now() + limit.toMillis()).orElse(Time.NEVER));
  }

  void run(Task task, Container placed, Container record, long endsBy) {
    task.run = new Task.Run(placed, record, fleet.get(record.machineId()), endsBy);
    task.lost = null;
    task.evicted = false;
    if (task.isDisrupted()) {
      restarts.count(task.job.app);
    }
    task.setDisrupted(false);
    books.countWaiting(task, -1);
    books.addRunning(task);
  }

  /** Goes on counting from restored work. */
  void countFrom(long submission, long arrival, long start) {
    submissions = submission;
    arrivals = arrival;
    starts = start;
  }

  private void numberStart(Job job) {
    unsaved.job(job);
    job.startNumber = ++starts;
    if (job.preemptible) {
      job.queue.evictable.add(job);
    }
  }

  /**
   * Frees the room of a run that has ended; false if the report is of another run.
   *
   * @param unprompted whether it is known not to have been stopped, so that it counts even if
   *     evicted
   */
  boolean finish(ContainerId id, boolean unprompted) {
    Task task = tasks.get(id.name());
    Container run = task == null ? null : task.run == null ? task.lost : task.run.placed;
    if (task == null
        || run == null
        || run.incarnation() != id.incarnation()
        || (task.evicted && !unprompted)) {
      return false;
    }
    end(task, Event.Kind.FINISHED, "");
    return true;
  }

  /** Stops a task if it runs, and forgets it. */
  void end(Task task, Event.Kind kind, String detail) {
    if (task.run != null) {
      cluster.commit(stopping(task));
    }
    ended(task, kind, detail);
  }

  /** Forgets a task whose container, if it had one, has left the ledger. */
  void ended(Task task, Event.Kind kind, String detail) {
    dropReservation(task.job, " no longer waits");
    events.add(kind, task, detail);
    forget(task);
  }

  void forget(Task task) {
    Job job = task.job;
    unsaved.task(task);
    if (task.run != null) {
      stopped(task);
      job.size--;
      if (job.size == 0) {
        allStopped(job);
      }
    } else {
      books.countWaiting(task, -1);
      if (job.state == Job.State.WAITING) {
        waiting.retryWithout(job);
        dequeue(job, Job.State.GATHERING);
      }
    }
    task.setDisrupted(false);
    job.remove(task);
    tasks.remove(task.name());
    job.app.tasks.remove(task);
    job.app.hasMaster &= !job.master;
    if (job.gang != null && job.tasks.isEmpty()) {
      gangs.remove(job.gang);
    }
  }

  private void dropReservation(Job job, String why) {
    if (job.reservation != null) {
      reservations.release(job.reservation, job.name() + why);
    }
  }

  void evict(Job job) {
    Reservation claim = job.neededBy.get(0);
    Container placed = job.first().run().placed;
    requeue(job, Event.Kind.EVICTED, task -> Warnings.reason(claim));
    job.first().lost = job.gang == null ? placed : null;
    job.first().evicted = true;
    job.reclaims += claim.job.queue == job.queue ? 0 : 1;
    job.queue.lineage.forEach(queue -> queue.totals.evictions += job.tasks.size());
    enqueue(job);
  }

  /**
   * Makes a running task wait again, and the rest of its gang with it.
   *
   * @param elsewhere whether it should keep off its machine for a while
   */
  void lose(Task task, String why, boolean elsewhere) {
    Job job = task.job;
    Container placed = task.run().placed;
    requeue(job, Event.Kind.LOST, each -> each.equals(task) ? why : "its gang lost " + task.name());
    task.lost = job.gang == null ? placed : null;
    if (elsewhere) {
      locality.avoid(task, placed.machineId());
    }
    enqueue(job);
  }

  private void requeue(Job job, Event.Kind kind, Function<Task, String> why) {
    // One plan each, since a container may have gone with its machine.
    cluster.commitAll(job.tasks.stream().map(Lifecycle::stopping).toList());
    for (Task task : job.tasks) {
      events.add(kind, task, why.apply(task));
      stopped(task);
      job.resize(task, Dimension.only(task.booked.resources()));
      task.setDisrupted(true);
      books.countWaiting(task, 1);
    }
    allStopped(job);
  }

  private static Plan stopping(Task task) {
    return Plan.builder()
        .expect(task.name(), task.run().record.incarnation())
        .stop(task.name())
        .remove(task.name())
        .build();
  }

  private void stopped(Task task) {
    if (task.job.warned()) {
      warnings.count(task, -1);
      task.job.neededBy.forEach(reservations::markDue);
    }
    unconfirmed.clear(task);
    books.removeRunning(task);
    reservations.retryStalled();
    task.run = null;
  }

  private void allStopped(Job job) {
    if (job.warned()) {
      warnings.gone(job);
    } else if (job.preemptible) {
      job.queue.evictable.remove(job);
    }
  }

  /** The host has resized a running container on the cluster. */
  void resized(Task task, Container record) {
    boolean warned = task.job.warned();
    if (warned) {
      warnings.count(task, -1);
    }
    books.removeRunning(task);
    task.job.resize(task, books.countable(record.request().resources()));
    task.run().record = record;
    books.addRunning(task);
    if (warned) {
      warnings.count(task, 1);
    }
  }
}
