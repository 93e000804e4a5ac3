package dev.stowage.workloads.internal.runtime;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.WorkloadStatus;
import dev.stowage.workloads.internal.records.WorkloadRecords.Applied;
import dev.stowage.workloads.internal.records.WorkloadRecords.Counters;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one workload's containers as it wants them. */
public abstract class Controller {
  /** When its containers may be moved. */
  public enum Mobility {
    ALWAYS,
    TO_DRAIN,
    BY_RESTART
  }

  /** How a job's tasks have ended. */
  public static final class Tally {
    public long succeeded;
    public long failed;
    public long cancelled;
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

  public final String name;
  public final MemberLifecycle lifecycle;
  public final Agenda agenda;
  public final Outbox outbox;
  public final DirtyRecords records;
  public final Tally tally = new Tally();
  public final Set<Member> members = new LinkedHashSet<>();

  /** How many of its members have a successor. */
  public int moving;

  public @Nullable String lastProblem;
  public boolean deleted;
  private long numbered;

  protected Controller(
      String name, MemberLifecycle lifecycle, Agenda agenda, Outbox outbox, DirtyRecords records) {
    this.lifecycle = lifecycle;
    this.agenda = agenda;
    this.outbox = outbox;
    this.records = records;
    this.name = name;
  }

  public abstract Workload workload();

  /**
   * Takes on a workload of the same kind, or throws {@link IllegalArgumentException} and changes
   * nothing.
   */
  public abstract void change(Workload workload);

  /**
   * Acts, or else adds what it would do to the proposals, which are committed once all have
   * decided.
   */
  public abstract void reconcile(List<Runnable> proposals);

  /** A member's state has changed, and it has not ended. */
  public void changed(Member member) {}

  /** A member's container has ended, other than at the controller's wish. */
  public abstract void ended(Member member, boolean success);

  public abstract int wanted();

  public abstract boolean isSettled();

  public void load(double load) {
    throw new IllegalArgumentException(workload() + " does not scale on load");
  }

  public void progress(Member member, long tasks, Duration busy) {}

  public Mobility mobility(Member member) {
    return Mobility.BY_RESTART;
  }

  /** How many members may have a successor at once. */
  public int mostMoving() {
    return Integer.MAX_VALUE;
  }

  /** How many may be restarted at once when all is well. */
  public int disruptionBudget() {
    return Integer.MAX_VALUE;
  }

  /** Whether a member is of an earlier workload, where its work does not show that. */
  public boolean isOutdated(Member member) {
    return false;
  }

  /** The one number, such as its size, that it must remember beside its workload. */
  public long position() {
    return 0;
  }

  /** Goes on from its records, before its members are restored. */
  public abstract void resume(OfController saved);

  /** Takes back a restored member, which is already among the members. */
  public abstract void takeBack(Member member, MemberRecord saved);

  public final void restore(OfController saved) {
    numbered = saved.counters().numbered();
    tally.succeeded = saved.counters().succeeded();
    tally.failed = saved.counters().failed();
    tally.cancelled = saved.counters().cancelled();
    resume(saved);
    for (MemberRecord record : saved.members()) {
      if (record.replaces() != null) {
        lifecycle.abandon(record);
      } else {
        Member member = new Member(this, record.task(), record.number(), record.work());
        member.failures = record.failures();
        members.add(member);
        takeBack(member, record);
        lifecycle.resume(member, record.down());
      }
    }
    touch();
  }

  public final void saveCounters() {
    records.mark(
        Counters.class,
        name,
        () ->
            deleted
                ? null
                : new Counters(
                    name, numbered, tally.succeeded, tally.failed, tally.cancelled, position()));
  }

  public void delete() {
    deleted = true;
    records.delete(Applied.class, name);
    saveCounters();
    List.copyOf(members).forEach(this::remove);
  }

  public final void touch() {
    agenda.touch(this);
    if (!deleted) {
      saveCounters();
    }
  }

  /**
   * A member that is like a template, and is named by a number. It is not yet among the members.
   */
  public final Member numbered(String task, Work template) {
    String prefix = name + "/" + (task.isEmpty() ? "" : task + "-");
    Request request = template.request().named(prefix + ++numbered);
    saveCounters();
    return new Member(this, task, numbered, template.toBuilder(request).build());
  }

  public final void remove(Member member) {
    lifecycle.withdraw(member);
    members.remove(member);
  }

  public final WorkloadStatus status() {
    List<Run> runs =
        members.stream()
            .flatMap(member -> Stream.of(member, member.successor))
            .filter(member -> member != null && member.container != null)
            .map(lifecycle::present)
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
