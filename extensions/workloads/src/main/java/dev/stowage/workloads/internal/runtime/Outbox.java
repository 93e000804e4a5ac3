package dev.stowage.workloads.internal.runtime;

import dev.stowage.scheduler.internal.shared.Mailbox;
import dev.stowage.workloads.Notice;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Keeps calls to the host until the controllers' state is whole, so that it may call back. */
public final class Outbox {
  private record Noticed(Kind kind, Instant time, String subject, String detail) implements Notice {
    @Override
    public String toString() {
      return kind + " " + subject + ": " + detail;
    }
  }

  private final Agenda agenda;
  private final List<Consumer<Notice>> listeners;
  private final Mailbox<Runnable> calls = new Mailbox<>();

  public Outbox(Agenda agenda, List<Consumer<Notice>> listeners) {
    this.agenda = agenda;
    this.listeners = listeners;
  }

  public void post(Runnable call) {
    calls.add(call);
  }

  public void notice(Notice.Kind kind, String subject, String detail) {
    Notice notice = new Noticed(kind, Instant.ofEpochMilli(agenda.now()), subject, detail);
    listeners.forEach(listener -> post(() -> listener.accept(notice)));
  }

  public boolean isEmpty() {
    return calls.isEmpty();
  }

  public void deliver() {
    calls.drain(Runnable::run);
  }
}
