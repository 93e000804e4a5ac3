package dev.stowage.workloads.internal.shared;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Says which tasks may start as others end. One instance follows one run. Not thread-safe. */
public final class TaskGraph {
  private static final int LONGEST_CYCLE_SHOWN = 10;

  /** A task comes after an unknown one, or in the end after itself. */
  public static final class InvalidException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String task;

    private InvalidException(String task, String message) {
      super(message);
      this.task = task;
    }

    /** The name of a task at fault. */
    public String task() {
      return task;
    }
  }

  private final ListMultimap<String, String> dependents = ArrayListMultimap.create();

  /** For each task that is neither free to start nor cancelled, how many it still waits for. */
  private final Map<String, Integer> awaited = new LinkedHashMap<>();

  private TaskGraph(Map<String, ? extends Collection<String>> after) {
    after.forEach(
        (task, earlier) -> {
          for (String each : earlier) {
            if (!after.containsKey(each)) {
              throw new InvalidException(
                  task, task + " is after " + each + ", which does not exist");
            }
            dependents.put(each, task);
            awaited.merge(task, 1, Integer::sum);
          }
        });
  }

  /**
   * A graph in which nothing has ended.
   *
   * @param after for every task, those that must succeed first
   * @throws InvalidException for a cycle or an unknown name
   */
  public static TaskGraph of(Map<String, ? extends Collection<String>> after) {
    TaskGraph rehearsal = new TaskGraph(after);
    Deque<String> free =
        new ArrayDeque<>(Sets.difference(after.keySet(), rehearsal.awaited.keySet()));
    while (!free.isEmpty()) {
      free.addAll(rehearsal.succeeded(free.remove()));
    }
    if (!rehearsal.awaited.isEmpty()) {
      throw cycleAmong(rehearsal.awaited.keySet(), after);
    }
    return new TaskGraph(after);
  }

  /** Each stuck task waits for another, so following them must come round. */
  private static InvalidException cycleAmong(
      Set<String> stuck, Map<String, ? extends Collection<String>> after) {
    Set<String> visited = new LinkedHashSet<>();
    String task = stuck.iterator().next();
    while (visited.add(task)) {
      task =
          requireNonNull(after.get(task)).stream()
              .filter(stuck::contains)
              .findFirst()
              .orElseThrow();
    }
    List<String> path = List.copyOf(visited);
    List<String> cycle = path.subList(path.indexOf(task), path.size());
    return new InvalidException(
        task,
        "there is a cycle: "
            + cycle.stream().limit(LONGEST_CYCLE_SHOWN).collect(joining(" after "))
            + (cycle.size() > LONGEST_CYCLE_SHOWN ? " ... after " : " after ")
            + task);
  }

  /** Whether a task still waits for others. One that is cancelled does not. */
  public boolean waits(String task) {
    return awaited.containsKey(task);
  }

  /** Notes a success, and gives the tasks that it frees. */
  public List<String> succeeded(String task) {
    List<String> freed = new ArrayList<>();
    for (String next : dependents.removeAll(task)) {
      if (waits(next) && awaited.merge(next, -1, Integer::sum) == 0) {
        awaited.remove(next);
        freed.add(next);
      }
    }
    return freed;
  }

  /** Notes a failure, and gives the tasks that it cancels, directly or not. */
  public List<String> failed(String task) {
    List<String> fallen = new ArrayList<>(List.of(task));
    for (int i = 0; i < fallen.size(); i++) {
      for (String next : dependents.removeAll(fallen.get(i))) {
        if (awaited.remove(next) != null) {
          fallen.add(next);
        }
      }
    }
    return fallen.subList(1, fallen.size());
  }
}
