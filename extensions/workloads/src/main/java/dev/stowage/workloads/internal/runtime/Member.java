package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.Run;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One container that a controller wants. It outlives failures and moves. */
final class Member {
  /** From the least useful to the most. */
  enum State {
    DOWN,
    WAITING,
    STARTING,
    READY
  }

  private record Stay(ContainerId id, Container container, String workload, String task, long share)
      implements Run {
    @Override
    public String toString() {
      return container.toString();
    }
  }

  final Controller owner;
  final String task;
  final long number;
  final Backoff backoff = new Backoff();

  Work work;
  State state = State.DOWN;
  @Nullable Container container;
  long startedAt = Agenda.NEVER;
  long share;
  int failures;
  boolean warned;

  /** Whether it waits because it was evicted or lost. */
  boolean disrupted;

  /** What takes its place once ready. Its owner does not see that. */
  @Nullable Member successor;

  @Nullable Member predecessor;

  /** Ends its pause, or gives up on it as a successor. */
  Agenda.@Nullable Alarm alarm;

  Member(Controller owner, String task, long number, Work work) {
    this.owner = owner;
    this.task = task;
    this.number = number;
    this.work = work;
  }

  String name() {
    return work.name();
  }

  String machineId() {
    return requireNonNull(container).machineId();
  }

  ContainerId id() {
    return ContainerId.of(requireNonNull(container));
  }

  boolean isAvailable() {
    return state == State.READY && !warned;
  }

  Run run() {
    return run(requireNonNull(container));
  }

  /** The id is the scheduler's, which a recovered run keeps while the ledger's changes. */
  Run run(Container present) {
    return new Stay(id(), present, owner.name, task, share);
  }

  Map<String, ?> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("work", work);
    fields.put("task", task);
    fields.put("number", number);
    if (state == State.DOWN) {
      fields.put("down", 1L);
    }
    if (failures > 0) {
      fields.put("failures", (long) failures);
    }
    if (predecessor != null) {
      fields.put("replaces", predecessor.name());
    }
    owner.describe(this, fields);
    return fields;
  }

  void clearAlarm() {
    if (alarm != null) {
      alarm.clear();
      alarm = null;
    }
  }
}
