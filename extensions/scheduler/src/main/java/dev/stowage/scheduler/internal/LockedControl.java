package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.core.Subscription;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.CopiedShares;
import dev.stowage.spi.Resources;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The controllers' way in, under the same lock as {@link LockedScheduler}. */
final class LockedControl implements Control {
  private final Engine engine;
  private final InstantSource clock;

  LockedControl(Engine engine, InstantSource clock) {
    this.engine = engine;
    this.clock = clock;
  }

  @Override
  public Optional<Rejection> start(Map<Work, String> machineIds) {
    return engine.lock.decide(() -> engine.start.direct.start(machineIds));
  }

  @Override
  public Optional<Rejection> move(ContainerId container, String machineId) {
    return engine.lock.decide(() -> engine.start.direct.move(container, machineId));
  }

  @Override
  public Optional<Rejection> resize(ContainerId container, Resources resources) {
    return engine.lock.decide(() -> engine.start.direct.resize(container, resources));
  }

  @Override
  public boolean confirmEviction(ContainerId container) {
    return engine.lock.change(
        () -> {
          Task task = engine.state.tasks.running(container);
          if (task != null) {
            engine.state.lifecycle.evict(task.job);
          }
          return task != null;
        });
  }

  @Override
  public List<List<Work>> demand() {
    return engine.lock.ask(
        () -> engine.state.heartbeats.awaitsReports() ? List.of() : engine.statuses.demand());
  }

  @Override
  public Map<List<Work>, Resources> capacityForCeilings() {
    return engine.lock.ask(
        () ->
            engine.state.heartbeats.awaitsReports()
                ? Map.of()
                : engine.statuses.capacityForCeilings());
  }

  @Override
  public Request requestOf(Work work) {
    return engine.lock.ask(() -> engine.state.admission.requestOf(work));
  }

  @Override
  public boolean ceilingsAllowAnother(ContainerId container) {
    return engine.lock.ask(
        () -> {
          Task task = engine.state.tasks.running(container);
          return task != null && engine.statuses.ceilingsAllowAnother(task);
        });
  }

  @Override
  public List<List<Work>> firstOfEachShape() {
    return engine.lock.ask(engine.statuses::firstOfEachShape);
  }

  @Override
  public boolean holdRoomFor(String name) {
    return engine.lock.decide(
        () -> {
          Task task = engine.state.tasks.find(name);
          return task != null && engine.start.guard.holdFor(task.job);
        });
  }

  @Override
  public List<QueueSpec> queues() {
    return engine.lock.ask(engine.state.queues::specs);
  }

  @Override
  public QueueShares shares() {
    return engine.lock.ask(() -> CopiedShares.of(engine.state.queues));
  }

  @Override
  public void putNote(Note note) {
    engine.lock.run(() -> engine.notes.put(note));
  }

  @Override
  public void removeNote(String key) {
    engine.lock.run(() -> engine.notes.remove(key));
  }

  @Override
  public List<Note> notes(String prefix) {
    return engine.lock.ask(() -> engine.notes.under(prefix));
  }

  /** A store makes each call a commit, this one included, and the calls within it join that. */
  @Override
  public void inOneCommit(Runnable calls) {
    calls.run();
  }

  @Override
  public boolean hasSpotMachines() {
    return engine.state.options.spotMachines();
  }

  @Override
  public Subscription subscribe(Consumer<Event> listener) {
    requireNonNull(listener, "listener");
    Runnable end = engine.lock.ask(() -> engine.state.announcer.subscribe(listener));
    return () ->
        engine.lock.peek(
            () -> {
              end.run();
              return true;
            });
  }

  @Override
  public InstantSource clock() {
    return clock;
  }

  @Override
  public String policy() {
    return engine.state.options.policy();
  }

  @Override
  public String rackLabel() {
    return engine.state.options.topology().rackLabel();
  }

  @Override
  public String zoneLabel() {
    return engine.state.options.topology().zoneLabel();
  }
}
