package dev.stowage.workloads.internal;

import dev.stowage.workloads.Notice;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** Keeps calls to the host until the controllers' state is whole, so that it may call back. */
final class Outbox {
  private record Noticed(Kind kind, Instant time, String subject, String detail) implements Notice {
    @Override
    public String toString() {
      return kind + " " + subject + ": " + detail;
    }
  }

  private final Agenda agenda;
  private final List<Consumer<Notice>> listeners;
  private final Deque<Runnable> calls = new ArrayDeque<>();

  Outbox(Agenda agenda, List<Consumer<Notice>> listeners) {
    this.agenda = agenda;
    this.listeners = listeners;
  }

  void post(Runnable call) {
    calls.add(call);
  }

  void notice(Notice.Kind kind, String subject, String detail) {
    Notice notice = new Noticed(kind, Instant.ofEpochMilli(agenda.now()), subject, detail);
    listeners.forEach(listener -> post(() -> listener.accept(notice)));
  }

  boolean isEmpty() {
    return calls.isEmpty();
  }

  void deliver() {
    for (Runnable call = calls.poll(); call != null; call = calls.poll()) {
      call.run();
    }
  }
}
