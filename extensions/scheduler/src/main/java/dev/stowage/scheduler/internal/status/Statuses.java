package dev.stowage.scheduler.internal.status;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.lifecycle.Tasks;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.waiting.Backlog;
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
      Optional<Container> container,
      Optional<Instant> evictionTime,
      int disruptionsAllowed,
      Optional<Resources> measuredUse,
      Optional<Wait> waiting)
      implements WorkStatus {}

  private record Waiting(String code, String message, int position, Instant since)
      implements WorkStatus.Wait {}

  private final Cluster cluster;
  private final MonotonicClock clock;
  private final QueueTree queues;
  private final Backlog backlog;
  private final Tasks tasks;
  private final WaitReasons reasons;
  private final DecisionTimer timer;

  public Statuses(
      Cluster cluster,
      MonotonicClock clock,
      QueueTree queues,
      Backlog backlog,
      Tasks tasks,
      WaitReasons reasons,
      DecisionTimer timer) {
    this.cluster = cluster;
    this.clock = clock;
    this.queues = queues;
    this.backlog = backlog;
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
        run.map(Task.Run::placed),
        job.isWarned()
            ? Optional.of(Instant.ofEpochMilli(job.warning().evictAt()))
            : Optional.empty(),
        job.app.disruptionsAllowed(),
        run.flatMap(unused -> cluster.measuredUse(task.name())).map(Measurement::value),
        run.isPresent() ? Optional.empty() : Optional.of(waiting(job)));
  }

  private WorkStatus.Wait waiting(Job job) {
    WaitReasons.Why why = reasons.of(job);
    return new Waiting(
        why.code(),
        why.message(),
        backlog.positionOf(job),
        Instant.ofEpochMilli(job.waitingSince()));
  }

  public List<List<Work>> demand() {
    return Demand.of(queues, backlog);
  }

  public boolean ceilingsAllowAnother(Task task) {
    return Demand.allowsAnother(queues.leafOf(task.job), task);
  }

  public Map<List<Work>, Resources> capacityForCeilings() {
    return Demand.capacityForCeilings(queues, backlog);
  }

  public Figures figures() {
    long now = clock.now();
    long earliest =
        tasks.all().stream()
            .filter(task -> !task.isRunning())
            .mapToLong(task -> task.job.waitingSince())
            .min()
            .orElse(now);
    return FiguresSnapshot.of(
        queues,
        new FairShares(queues, backlog),
        timer,
        countByReason(),
        Duration.ofMillis(now - earliest),
        now);
  }

  /** The jobs of a bucket all wait for one reason. */
  private Map<String, Integer> countByReason() {
    Map<String, Integer> counts = new TreeMap<>();
    int incomplete = queues.root.totals.waiting();
    for (QueueNode leaf : queues.leaves()) {
      for (ShapeBucket bucket : backlog.bucketsOf(leaf)) {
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
