package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Work;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.TaskGraph;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** One run of a job: which tasks may start, and how each has ended. */
final class JobRun {
  private final Controller owner;
  private final BatchJob job;
  private final String prefix;
  private final TaskGraph graph;
  private final Map<String, Work> unstarted = new HashMap<>();
  private final Deque<String> free = new ArrayDeque<>();

  /** The tasks that wait, run or pause, each with how often it has failed. */
  private final Map<Member, Integer> active = new LinkedHashMap<>();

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

  boolean has(Member member) {
    return active.containsKey(member);
  }

  boolean isOver() {
    return active.isEmpty() && unstarted.isEmpty();
  }

  void submitFree() {
    while (!free.isEmpty() && active.size() < job.parallelism()) {
      Work task = requireNonNull(unstarted.remove(free.remove()));
      Member member =
          new Member(
              owner,
              task.name(),
              0,
              task.toBuilder(task.request().named(prefix + "/" + task.name())).build());
      active.put(member, 0);
      owner.members.add(member);
      owner.parts.members.submit(member);
    }
  }

  void ended(Member member, boolean success) {
    if (!success && active.merge(member, 1, Integer::sum) <= job.retries()) {
      owner.retry(member);
      return;
    }
    active.remove(member);
    owner.remove(member);
    if (success) {
      owner.tally.succeeded++;
      free.addAll(graph.succeeded(member.task));
    } else {
      owner.tally.failed++;
      failures++;
      for (String task : graph.failed(member.task)) {
        unstarted.remove(task);
        owner.tally.cancelled++;
        owner.parts.outbox.notice(
            Notice.Kind.CANCELLED, prefix + "/" + task, member.task + " failed");
      }
    }
    if (isOver()) {
      owner.parts.outbox.notice(
          Notice.Kind.COMPLETED, prefix, failures == 0 ? "all succeeded" : failures + " failed");
    }
  }

  void cancel() {
    owner.tally.cancelled += active.size() + unstarted.size();
    active.keySet().forEach(owner::remove);
    owner.parts.outbox.notice(Notice.Kind.COMPLETED, prefix, "replaced by the next run");
  }
}
