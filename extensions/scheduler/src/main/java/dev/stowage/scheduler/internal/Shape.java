package dev.stowage.scheduler.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Waiting jobs that the cluster would answer alike, so that one refusal stands for them all. */
final class Shape {
  enum State {
    /** Worth trying. */
    OPEN,
    /** Refused, and nothing that could help has happened since. */
    BLOCKED,
    /** No present machine could take it. */
    NEVER
  }

  /**
   * @param counts how many tasks have each need
   * @param near the machines that it must be on or near, unless it may go anywhere
   * @param claiming whether room is being freed for it
   * @param holder the job, if what it holds makes its answer its own
   */
  record Key(
      List<Task.Need> needs,
      List<Integer> counts,
      boolean master,
      boolean mayPreempt,
      Job.Reach reach,
      List<String> near,
      boolean claiming,
      @Nullable Job holder) {
    static Key of(Job job) {
      boolean claiming = job.claim() != null;
      boolean alone = job.tasks.size() == 1;
      return new Key(
          alone
              ? List.of(job.first().need())
              : job.kinds().stream().map(kind -> kind.get(0).need()).toList(),
          alone ? List.of(1) : job.kinds().stream().map(List::size).toList(),
          job.master,
          job.mayPreempt,
          job.reach,
          job.reach == Job.Reach.ANYWHERE ? List.of() : job.first().work.preferredMachines(),
          claiming,
          job.reservation != null && !(claiming && alone) ? job : null);
    }
  }

  final Key key;
  final Map<QueueNode, Group> groups = new LinkedHashMap<>();
  final Retry holdRetry = new Retry();

  State state = State.OPEN;

  /** What its policy threw when it was last tried. */
  @Nullable String failure;

  @Nullable Job failedFor;

  /** Whether its policy has vetoed a machine that could have taken it. */
  boolean vetoed;

  /** The {@link Fleet#version} at which a gang was found small enough for the cluster. */
  long sizedAt = -1;

  // Kept by Wakeups.
  final List<Runnable> unwatch = new ArrayList<>();
  long logEpoch = -1;
  int logCursor;

  Shape(Key key) {
    this.key = key;
  }

  boolean contends() {
    return state != State.NEVER
        && failure == null
        && key.reach == Job.Reach.ANYWHERE
        && !key.claiming;
  }

  void setState(State next) {
    state = next;
    for (Group group : groups.values()) {
      group.queue.line.file(group);
    }
  }
}
