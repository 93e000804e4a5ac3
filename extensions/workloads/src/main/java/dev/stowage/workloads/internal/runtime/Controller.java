package dev.stowage.workloads.internal;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.ImmutableMap;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.WorkloadStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one workload's containers as it wants them. */
abstract class Controller {
  /** When its containers may be moved. */
  enum Mobility {
    ALWAYS,
    TO_DRAIN,
    BY_RESTART
  }

  /** How a job's tasks have ended. */
  static final class Tally {
    long succeeded;
    long failed;
    long cancelled;
  }

  private record Status(
      Workload workload,
      int wanted,
      int ready,
      List<Run> runs,
      long succeeded,
      long failed,
      long cancelled,
      boolean settled,
      Optional<String> lastProblem)
      implements WorkloadStatus {}

  final Parts parts;
  final String name;
  final Tally tally = new Tally();
  final Set<Member> members = new LinkedHashSet<>();

  /** How many of its members have a successor. */
  int moving;

  @Nullable String lastProblem;
  boolean deleted;
  private long numbered;

  Controller(Parts parts, String name) {
    this.parts = parts;
    this.name = name;
  }

  abstract Workload workload();

  /**
   * Takes on a workload of the same kind, or throws {@link IllegalArgumentException} and changes
   * nothing.
   */
  abstract void change(Workload workload);

  /**
   * Acts, or else adds what it would do to the proposals, which are committed once all have
   * decided.
   */
  abstract void reconcile(List<Runnable> proposals);

  /** A member's state has changed, and it has not ended. */
  void changed(Member member) {}

  /** A member's container has ended, other than at the controller's wish. */
  abstract void ended(Member member, boolean success);

  abstract int wanted();

  abstract boolean isSettled();

  void load(double load) {
    throw new IllegalArgumentException(workload() + " does not scale on load");
  }

  void progress(Member member, long tasks, Duration busy) {}

  Mobility mobility(Member member) {
    return Mobility.BY_RESTART;
  }

  /** How many members may have a successor at once. */
  int mostMoving() {
    return Integer.MAX_VALUE;
  }

  /** How many may be restarted at once when all is well. */
  int disruptionBudget() {
    return Integer.MAX_VALUE;
  }

  /** Adds what only it knows of a member to that member's memo. */
  void describe(Member member, Map<String, Object> fields) {}

  /** The one number, such as its size, that it must remember beside its workload. */
  long position() {
    return 0;
  }

  /** Goes on from a {@link #position}, before its members are restored. */
  void resume(long position) {}

  /** Takes back a restored member, which is already among the members. */
  abstract void takeBack(Member member, Memo memo);

  final void restore() {
    Memo counters = parts.memory.restoredCounters(name);
    numbered = counters.number("numbered", 0);
    tally.succeeded = counters.number("succeeded", 0);
    tally.failed = counters.number("failed", 0);
    tally.cancelled = counters.number("cancelled", 0);
    resume(counters.number("position", 0));
    List<Memo> memos = new ArrayList<>(parts.memory.restored(Memory.MEMBER, name + "/").values());
    memos.sort(comparingLong(memo -> memo.number("number", 0)));
    for (Memo memo : memos) {
      Member member =
          new Member(
              this,
              memo.get("task", String.class),
              memo.number("number", 0),
              memo.get("work", Work.class));
      member.failures = (int) memo.number("failures", 0);
      if (memo.fields().containsKey("replaces")) {
        // Its move is not made; the original stays.
        parts.scheduler.cancel(member.name());
        parts.memory.forget(Memory.MEMBER, member.name());
      } else {
        members.add(member);
        takeBack(member, memo);
        parts.members.resume(member, memo.number("down", 0) == 1);
      }
    }
    touch();
  }

  final void saveCounters() {
    parts.memory.note(
        Memory.COUNTERS,
        name,
        () ->
            deleted
                ? Map.of()
                : ImmutableMap.of(
                    "numbered",
                    numbered,
                    "succeeded",
                    tally.succeeded,
                    "failed",
                    tally.failed,
                    "cancelled",
                    tally.cancelled,
                    "position",
                    position()));
  }

  void delete() {
    deleted = true;
    parts.memory.forget(Memory.WORKLOAD, name);
    saveCounters();
    List.copyOf(members).forEach(this::remove);
  }

  final void touch() {
    parts.agenda.touch(this);
    if (!deleted) {
      saveCounters();
    }
  }

  /**
   * A member that is like a template, and is named by a number. It is not yet among the members.
   */
  final Member numbered(String task, Work template) {
    String prefix = name + "/" + (task.isEmpty() ? "" : task + "-");
    Request request = template.request().named(prefix + ++numbered);
    saveCounters();
    return new Member(this, task, numbered, template.toBuilder(request).build());
  }

  final void remove(Member member) {
    parts.members.withdraw(member);
    members.remove(member);
  }

  /** Submits a member again after its pause. */
  final void retry(Member member) {
    parts.members.submitIn(member, member.backoff.afterFailureOf(member, parts));
  }

  /**
   * Registers it as an application in a work's queue, or throws {@link IllegalArgumentException}.
   */
  final void register(Work work, int budget) {
    Application application =
        work.queue().map(queue -> Application.of(name, queue)).orElse(Application.of(name));
    Optional<Rejection> rejection =
        parts.scheduler.register(application.withDisruptionBudget(budget), event -> {});
    if (rejection.isPresent()) {
      throw new IllegalArgumentException(rejection.get().message());
    }
  }

  final WorkloadStatus status() {
    List<Run> runs =
        members.stream()
            .flatMap(member -> Stream.of(member, member.successor))
            .filter(member -> member != null && member.container != null)
            .map(parts.members::present)
            .toList();
    int ready = (int) members.stream().filter(member -> member.state == Member.State.READY).count();
    return new Status(
        workload(),
        wanted(),
        ready,
        runs,
        tally.succeeded,
        tally.failed,
        tally.cancelled,
        isSettled(),
        Optional.ofNullable(lastProblem));
  }
}
