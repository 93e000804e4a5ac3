package dev.stowage.scheduler.internal;

import dev.stowage.core.Container;
import dev.stowage.scheduler.Event;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps events until the scheduler's state is whole again, then tells the listeners. */
final class Events {
  private record Happened(
      Kind kind, Instant time, String subject, Optional<Container> container, String detail)
      implements Event {
    @Override
    public String toString() {
      return kind
          + " "
          + subject
          + container.map(run -> " on " + run.machineId()).orElse("")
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
    this.listeners = listeners;
  }

  void add(Event.Kind kind, Task task, String detail) {
    Optional<Container> run = Optional.ofNullable(task.run == null ? task.lost : task.run.placed);
    Event event = add(kind, task.name(), run, detail);
    if (task.job.app.listener != null) {
      untold.add(new Delivery(event, task.job.app.listener));
    }
  }

  void machineLost(String id, String detail) {
    add(Event.Kind.MACHINE_LOST, id, Optional.empty(), detail);
  }

  private Event add(Event.Kind kind, String subject, Optional<Container> run, String detail) {
    Event event = new Happened(kind, Instant.ofEpochMilli(time.now()), subject, run, detail);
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
