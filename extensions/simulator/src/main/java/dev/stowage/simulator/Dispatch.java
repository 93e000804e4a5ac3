package dev.stowage.simulator;

import dev.stowage.core.Container;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The way by which timed work gets its machines: a scheduler's queues, offers, or a federation. */
interface Dispatch {
  Optional<Rejection> submit(Work work);

  void finish(Container run);

  void cancel(String name);

  Optional<WorkStatus.Wait> waitOf(String name);

  void schedule();

  Optional<Instant> nextWake();

  /** Adds a listener to each scheduler, which is told with that scheduler. */
  void subscribe(BiConsumer<Scheduler, Event> listener);

  Figures figures();

  default List<CellResult> cells() {
    return List.of();
  }

  /** Told of work that is turned away after it was taken. */
  interface LateRejections {
    void rejected(String name, String code, String why);

    default void rejected(String name, Rejection why) {
      rejected(name, why.code(), why.message().replace(name + ": ", ""));
    }
  }

  /** A rejection of the simulator's own. */
  record Refused(String code, String subject, String message) implements Rejection {}

  /** A wait outside any scheduler. */
  record Outside(String code, String message, int position, Instant since)
      implements WorkStatus.Wait {}

  /** Work is submitted to one scheduler. */
  record Direct(Scheduler scheduler) implements Dispatch {
    @Override
    public Optional<Rejection> submit(Work work) {
      return scheduler.submit(work);
    }

    @Override
    public void finish(Container run) {
      scheduler.finish(ContainerId.of(run));
    }

    @Override
    public void cancel(String name) {
      scheduler.cancel(name);
    }

    @Override
    public Optional<WorkStatus.Wait> waitOf(String name) {
      return scheduler.status(name).flatMap(WorkStatus::waiting);
    }

    @Override
    public void schedule() {
      scheduler.schedule();
    }

    @Override
    public Optional<Instant> nextWake() {
      return scheduler.nextWake();
    }

    @Override
    public void subscribe(BiConsumer<Scheduler, Event> listener) {
      scheduler.control().subscribe(event -> listener.accept(scheduler, event));
    }

    @Override
    public Figures figures() {
      return scheduler.figures();
    }
  }
}
