package dev.stowage.workloads;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.stowage.scheduler.Work;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Replicas that are replaced when they fail. Applying it with another template updates them in a
 * rolling way.
 */
public final class Service implements Workload {
  private static final int MOST_REPLICAS = 1_000_000;

  private record Terms(
      Work template, int replicas, int min, int max, double targetLoad, int budget, int surge) {}

  private final Terms terms;

  private Service(Terms terms) {
    this.terms = terms;
  }

  /** Starts a service whose replicas are like this work, and which has its name. */
  public static Builder builder(Work template) {
    return new Builder(template);
  }

  @Override
  public String name() {
    return terms.template.name();
  }

  /** What each replica is like. */
  public Work template() {
    return terms.template;
  }

  /** How many replicas it has; if it scales on load, at first. */
  public int replicas() {
    return terms.replicas;
  }

  /** The fewest replicas that it may have. */
  public int minReplicas() {
    return terms.min;
  }

  /** The most replicas that it may have. */
  public int maxReplicas() {
    return terms.max;
  }

  /** The load that each replica should have, if it scales on load. */
  public OptionalDouble targetLoad() {
    return terms.targetLoad == 0 ? OptionalDouble.empty() : OptionalDouble.of(terms.targetLoad);
  }

  /** How many replicas may be unavailable before updates, moves and preemption take no more. */
  public int disruptionBudget() {
    return terms.budget;
  }

  /** How many replicas too many there may be during an update. */
  public int surge() {
    return terms.surge;
  }

  @Override
  public List<Work> templates() {
    return List.of(terms.template);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Service that && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return terms.hashCode();
  }

  @Override
  public String toString() {
    return "service " + name();
  }

  /** Builds a {@link Service}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Work template;
    private final String name;
    private int replicas = 1;
    private int min;
    private int max;
    private double targetLoad;
    private int budget = 1;
    private int surge = 1;

    private Builder(Work template) {
      this.template = Checks.template(template);
      this.name = Checks.name(template.name());
    }

    /** How many replicas; 1 unless set. */
    public Builder replicas(int replicas) {
      this.replicas = Checks.atLeast(0, replicas, name, "replicas");
      return this;
    }

    /**
     * Scales to ceil(ready replicas × load / target), unless the load is within 10% of the target.
     */
    public Builder scaleOnLoad(int min, int max, double targetLoad) {
      checkArgument(
          Checks.amount(targetLoad, name, "the target load") > 0, "%s: the target load is 0", name);
      this.min = Checks.atLeast(1, min, name, "the fewest replicas");
      this.max = Checks.atLeast(min, max, name, "the most replicas");
      this.targetLoad = targetLoad;
      return this;
    }

    /** See {@link Service#disruptionBudget}; 1 unless set. */
    public Builder disruptionBudget(int replicas) {
      budget = Checks.atLeast(0, replicas, name, "the disruption budget");
      return this;
    }

    /** See {@link Service#surge}; 1 unless set. */
    public Builder surge(int replicas) {
      surge = Checks.atLeast(0, replicas, name, "the surge");
      return this;
    }

    /** The service. */
    public Service build() {
      checkArgument(
          budget > 0 || surge > 0,
          "%s: with no disruption budget and no surge it could not be updated",
          name);
      int least = targetLoad == 0 ? replicas : min;
      int most = targetLoad == 0 ? replicas : max;
      checkArgument(most <= MOST_REPLICAS, "%s: there may be at most a million replicas", name);
      return new Service(
          new Terms(
              template,
              Ints.constrainToRange(replicas, least, most),
              least,
              most,
              targetLoad,
              budget,
              surge));
    }
  }
}
