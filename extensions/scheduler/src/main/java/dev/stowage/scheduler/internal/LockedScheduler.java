package dev.stowage.scheduler.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Heartbeat;
import dev.stowage.scheduler.Orders;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.shared.Durable;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.scheduler.internal.shared.Steerable;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The way in: takes the lock, reads the clock, follows the ledger, and hands over to a concern. */
final class LockedScheduler implements Steerable, Durable {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Follower follower;
  private final Applications applications;
  private final Gate gate;
  private final Directions directions;
  private final Heartbeats heartbeats;
  private final Statuses statuses;
  private final Meter meter;
  private final Round round;
  private final Memos memos;

  /** Whether anything has been submitted since the last round, or that was cut short. */
  private boolean told;

  private long progressAtLastRound;

  LockedScheduler(
      Cluster cluster,
      InstantSource clock,
      Options options,
      List<QueueSpec> queues,
      List<Consumer<Event>> listeners,
      LongSupplier ticker,
      List<Memo> saved) {
    parts = new Parts(cluster, clock, options, listeners);
    lifecycle = new Lifecycle(parts);
    follower = new Follower(parts, lifecycle);
    applications = new Applications(parts.tree, lifecycle);
    gate = new Gate(parts, lifecycle, applications);
    directions = new Directions(parts, lifecycle, gate);
    heartbeats = new Heartbeats(parts, lifecycle, follower, gate);
    statuses = new Statuses(parts);
    meter = new Meter(ticker);
    round = new Round(parts, lifecycle, follower, heartbeats, meter);
    gate.checkPolicy(options.policy());
    memos = new Memos(parts, lifecycle, applications, heartbeats, round);
    Restoration restoration = new Restoration(parts, lifecycle, gate, saved);
    reconfigure(restoration.queues().orElse(queues));
    follower.start();
    restoration.restore(applications, heartbeats, round);
    told = !lifecycle.tasks().isEmpty();
    progressAtLastRound = parts.progress;
  }

  private void catchUp() {
    parts.time.advance();
    follower.catchUp();
  }

  @Override
  public synchronized Optional<Rejection> submit(List<Work> work) {
    catchUp();
    told = true;
    return gate.submit(work);
  }

  @Override
  public synchronized Optional<Rejection> adopt(Work work, String machineId) {
    catchUp();
    parts.progress++;
    return gate.adopt(work, machineId, OptionalLong.empty());
  }

  @Override
  public synchronized Optional<Rejection> start(Map<Work, String> machineIds) {
    catchUp();
    return directions.start(machineIds);
  }

  @Override
  public synchronized Optional<Rejection> move(ContainerId container, String machineId) {
    catchUp();
    return directions.move(container, machineId);
  }

  @Override
  public synchronized Optional<Rejection> resize(ContainerId container, Resources resources) {
    catchUp();
    return directions.resize(container, resources);
  }

  @Override
  public synchronized boolean cancel(String name) {
    catchUp();
    Task task = lifecycle.find(name);
    if (task != null) {
      lifecycle.end(task, Event.Kind.CANCELLED, "");
      parts.progress++;
    }
    return task != null;
  }

  @Override
  public synchronized boolean finish(ContainerId container) {
    catchUp();
    return lifecycle.finish(container, false);
  }

  @Override
  public synchronized Optional<Rejection> register(
      Application application, Consumer<Event> listener) {
    try {
      parts.unsaved.application(application.id());
      // A larger budget may let a search for victims succeed.
      parts.progress +=
          applications.register(application, requireNonNull(listener, "listener")) ? 1 : 0;
      return Optional.empty();
    } catch (Rejected rejected) {
      return Optional.of(rejected.of(application.id()));
    }
  }

  @Override
  public synchronized boolean unregister(String applicationId) {
    catchUp();
    parts.progress++;
    parts.unsaved.application(applicationId);
    return applications.unregister(applicationId);
  }

  @Override
  public synchronized List<Orders> heartbeats(List<Heartbeat> reports) {
    catchUp();
    List<Orders> orders = new ArrayList<>(reports.size());
    for (Heartbeat report : reports) {
      orders.add(heartbeats.receive(report));
    }
    return Collections.unmodifiableList(orders);
  }

  @Override
  public synchronized void reconfigure(List<QueueSpec> queues) {
    Set<String> leaves = QueueTree.leafPaths(queues);
    catchUp();
    Stream.concat(
            lifecycle.tasks().stream().map(task -> task.job.queue),
            applications.all().stream().map(app -> app.queue))
        .forEach(
            used ->
                checkArgument(
                    leaves.contains(used.path),
                    "queue %s has work or an application, so it must stay a leaf",
                    used.path));
    List<Job> filed =
        lifecycle.tasks().stream()
            .map(task -> task.job)
            .filter(job -> job.lane != null)
            .distinct()
            .toList();
    filed.forEach(parts.waiting::leave);
    parts.tree.configure(List.copyOf(queues));
    parts.unsaved.queues();
    for (Task task : lifecycle.tasks()) {
      if (task.run == null) {
        parts.books.countShape(task, 1);
      }
    }
    applications.all().forEach(parts.waiting::reshare);
    parts.tree.leaves().forEach(leaf -> parts.waiting.reshare(leaf.anonymous));
    filed.forEach(parts.waiting::enter);
    round.reviewReservations();
    parts.progress++;
  }

  @Override
  public synchronized void schedule(int starts) {
    checkArgument(starts >= 0, "the number of starts cannot be negative: %s", starts);
    if (starts == 0) {
      catchUp();
    } else {
      parts.time.advance();
      parts.unsaved.round();
      told = !round.run(starts);
      progressAtLastRound = parts.progress;
      parts.progress += lifecycle.restarts.forget() ? 1 : 0;
    }
    parts.events.tell();
  }

  @Override
  public synchronized Optional<Instant> nextWake() {
    boolean pending =
        told
            || progressAtLastRound != parts.progress
            || follower.isBehind()
            || parts.events.anyUntold();
    long due = pending ? parts.time.now() : round.nextDue();
    return due == Time.NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(due));
  }

  @Override
  public synchronized Optional<WorkStatus> status(String name) {
    catchUp();
    parts.wakeups.wake();
    return Optional.ofNullable(lifecycle.find(name)).map(statuses::of);
  }

  @Override
  public synchronized Figures figures() {
    catchUp();
    return new Reading(parts, meter, lifecycle.tasks(), statuses);
  }

  @Override
  public synchronized List<List<Work>> demand() {
    catchUp();
    return heartbeats.awaitsReports() ? List.of() : Demand.of(parts.tree);
  }

  @Override
  public synchronized void addListener(Consumer<Event> listener) {
    parts.events.addListener(requireNonNull(listener, "listener"));
  }

  @Override
  public synchronized List<Memo> takeMemos() {
    catchUp();
    return memos.take();
  }

  @Override
  public Cluster cluster() {
    return parts.cluster;
  }

  @Override
  public InstantSource clock() {
    return parts.time.clock;
  }

  @Override
  public synchronized void onMeasuredUse(BiConsumer<ContainerId, Resources> listener) {
    parts.onMeasuredUse = listener;
  }

  @Override
  public Topology topology() {
    return parts.options.topology();
  }

  @Override
  public String policy() {
    return parts.options.policy();
  }

  @Override
  public synchronized void checkPolicy(String policy) {
    gate.checkPolicy(policy);
  }
}
