package dev.stowage.workloads;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.internal.shared.TaskGraph;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that each run until they succeed, some only after others. A task that has used up its
 * retries cancels those that depend on it; the others go on.
 */
public final class BatchJob implements Workload {
  private record Terms(
      String name,
      List<Work> tasks,
      Map<String, List<String>> after,
      int retries,
      int parallelism) {}

  private final Terms terms;

  private BatchJob(Terms terms) {
    this.terms = terms;
  }

  /** Starts a job. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  @Override
  public String name() {
    return terms.name;
  }

  /** Its tasks, as they were added. */
  public List<Work> tasks() {
    return terms.tasks;
  }

  /** For each task's name, those that must succeed first. */
  public Map<String, List<String>> after() {
    return terms.after;
  }

  /** How often a task that fails is run again. An eviction or a lost machine does not count. */
  public int retries() {
    return terms.retries;
  }

  /** The most tasks that wait or run at once; {@link Integer#MAX_VALUE} for no limit. */
  public int parallelism() {
    return terms.parallelism;
  }

  @Override
  public List<Work> templates() {
    return terms.tasks;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BatchJob that && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return terms.hashCode();
  }

  @Override
  public String toString() {
    return "job " + name();
  }

  /** Builds a {@link BatchJob}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final String name;
    private final List<Work> tasks = new ArrayList<>();
    private final Map<String, List<String>> after = new LinkedHashMap<>();
    private int retries;
    private int parallelism = Integer.MAX_VALUE;

    private Builder(String name) {
      this.name = Checks.name(name);
    }

    /** Adds a task that waits for some others, which may be added later, to succeed. */
    public Builder task(Work task, Collection<String> after) {
      checkArgument(
          !this.after.containsKey(task.name()), "%s has two tasks named %s", name, task.name());
      tasks.add(Checks.template(task));
      this.after.put(task.name(), List.copyOf(after));
      return this;
    }

    /** Adds tasks that wait for none, such as those of {@link Work#copies}. */
    public Builder tasks(Collection<Work> independent) {
      independent.forEach(task -> task(task, List.of()));
      return this;
    }

    /** See {@link BatchJob#retries}; 0 unless set. */
    public Builder retries(int retries) {
      this.retries = Checks.atLeast(0, retries, name, "retries");
      return this;
    }

    /** See {@link BatchJob#parallelism}. */
    public Builder parallelism(int tasks) {
      parallelism = Checks.atLeast(1, tasks, name, "the parallelism");
      return this;
    }

    /**
     * The job.
     *
     * @throws IllegalArgumentException for a cycle or an unknown name
     */
    public BatchJob build() {
      TaskGraph.of(after);
      return new BatchJob(
          new Terms(name, List.copyOf(tasks), ImmutableMap.copyOf(after), retries, parallelism));
    }
  }
}
