package dev.stowage.scheduler.internal;

import dev.stowage.core.Container;
import dev.stowage.scheduler.Event;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps events until the scheduler's state is whole again, then tells the listeners. */
final class Events {
  private record Happened(
      Kind kind, long millis, String subject, @Nullable Container run, String detail)
      implements Event {
    @Override
    public Instant time() {
      return Instant.ofEpochMilli(millis);
    }

    @Override
    public Optional<Container> container() {
      return Optional.ofNullable(run);
    }

    @Override
    public String toString() {
      return kind
          + " "
          + subject
          + (run == null ? "" : " on " + run.machineId())
          + (detail.isEmpty() ? "" : ": " + detail);
    }
  }

  private record Delivery(Event event, Consumer<Event> listener) {}

  private final Time time;
  private final List<Consumer<Event>> listeners;
  private final Deque<Delivery> untold = new ArrayDeque<>();
  private boolean telling;

  Events(Time time, List<Consumer<Event>> listeners) {
    this.time = time;
    this.listeners = new ArrayList<>(listeners);
  }

  void addListener(Consumer<Event> listener) {
    listeners.add(listener);
  }

  void add(Event.Kind kind, Task task, String detail) {
    Container run =
        task.run != null ? task.run.placed : kind == Event.Kind.FINISHED ? task.lost : null;
    Event event = add(kind, task.name(), run, detail);
    if (task.job.app.listener != null) {
      untold.add(new Delivery(event, task.job.app.listener));
    }
  }

  void machineLost(String id, String detail) {
    add(Event.Kind.MACHINE_LOST, id, null, detail);
  }

  private Event add(Event.Kind kind, String subject, @Nullable Container run, String detail) {
    Event event = new Happened(kind, time.now(), subject, run, detail);
    for (Consumer<Event> listener : listeners) {
      untold.add(new Delivery(event, listener));
    }
    return event;
  }

  boolean anyUntold() {
    return !untold.isEmpty();
  }

  void tell() {
    if (telling) {
      return;
    }
    telling = true;
    try {
      for (Delivery next = untold.poll(); next != null; next = untold.poll()) {
        next.listener.accept(next.event);
      }
    } finally {
      telling = false;
    }
  }
}
