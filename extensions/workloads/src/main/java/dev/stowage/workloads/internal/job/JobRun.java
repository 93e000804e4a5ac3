package dev.stowage.workloads.internal.job;

import dev.stowage.scheduler.Work;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.internal.records.WorkloadRecords.CronRun;
import dev.stowage.workloads.internal.records.WorkloadRecords.TaskOutcome;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run of a job: which tasks may start, and how each has ended. */
final class JobRun {
  private final Controller owner;
  private final BatchJob job;
  private final String prefix;
  private final TaskGraph graph;
  private final Map<String, Work> unstarted = new HashMap<>();
  private final Deque<String> free = new ArrayDeque<>();

  /** The tasks that wait, run or pause. */
  private final Set<Member> active = new LinkedHashSet<>();

  private final List<String> concluded = new ArrayList<>();
  private int failures;

  JobRun(Controller owner, BatchJob job, String prefix) {
    this.owner = owner;
    this.job = job;
    this.prefix = prefix;
    this.graph = TaskGraph.of(job.after());
    for (Work task : job.tasks()) {
      unstarted.put(task.name(), task);
      if (!graph.waits(task.name())) {
        free.add(task.name());
      }
    }
  }

  boolean owns(String name) {
    return name.startsWith(prefix + "/");
  }

  /** Plays the saved outcomes again, in the order in which they came. */
  void restore(List<TaskOutcome> outcomes) {
    for (TaskOutcome outcome : outcomes) {
      if (owns(outcome.name())) {
        unstarted.remove(outcome.task());
        conclude(outcome.task(), outcome.success());
      }
    }
  }

  void takeBack(Member member) {
    unstarted.remove(member.task);
    active.add(member);
  }

  /** Gives the tasks that are cancelled. */
  private List<String> conclude(String task, boolean success) {
    concluded.add(task);
    if (success) {
      free.addAll(graph.succeeded(task));
      return List.of();
    }
    failures++;
    List<String> cancelled = graph.failed(task);
    cancelled.forEach(unstarted::remove);
    return cancelled;
  }

  void forget() {
    owner.records.delete(CronRun.class, prefix);
    concluded.forEach(task -> owner.records.delete(TaskOutcome.class, prefix + "/" + task));
  }

  boolean isOver() {
    return active.isEmpty() && unstarted.isEmpty();
  }

  void submitFree() {
    while (!free.isEmpty() && active.size() < job.parallelism()) {
      Work task = unstarted.remove(free.remove());
      if (task == null) {
        // It began before a restart.
        continue;
      }
      Member member =
          new Member(
              owner,
              task.name(),
              0,
              task.toBuilder(task.request().named(prefix + "/" + task.name())).build());
      active.add(member);
      owner.members.add(member);
      owner.lifecycle.submit(member);
    }
  }

  void ended(Member member, boolean success) {
    if (!success && ++member.failures <= job.retries()) {

      owner.lifecycle.retry(member);
      return;
    }
    active.remove(member);
    owner.remove(member);
    owner.records.put(new TaskOutcome(member.name(), member.task, concluded.size(), success));
    owner.tally.succeeded += success ? 1 : 0;
    owner.tally.failed += success ? 0 : 1;
    for (String task : conclude(member.task, success)) {
      owner.tally.cancelled++;
      owner.outbox.notice(Notice.Kind.CANCELLED, prefix + "/" + task, member.task + " failed");
    }
    if (isOver()) {
      owner.outbox.notice(
          Notice.Kind.COMPLETED, prefix, failures == 0 ? "all succeeded" : failures + " failed");
    }
  }

  void cancel() {
    owner.tally.cancelled += active.size() + unstarted.size();
    active.forEach(owner::remove);
    forget();
    owner.outbox.notice(Notice.Kind.COMPLETED, prefix, "replaced by the next run");
  }
}
