package dev.stowage.simulator;

import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.workloads.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Workloads, their loads, and what befalls the machines, over a stretch of time. Immutable. */
public final class Scenario {
  /** Loads are reported each minute, so a run takes time in its length. */
  private static final Duration LONGEST = Duration.ofDays(366);

  record Step(long millis, Consumer<Stage> action) {}

  final long lengthMillis;
  final Instant start;
  final long seed;
  final List<Step> steps;
  final Map<String, NavigableMap<Long, Double>> loads;
  final long rebalanceMillis;
  final double consolidateBelow;
  private final List<Workload> workloads;

  private Scenario(Builder builder) {
    lengthMillis = builder.lengthMillis;
    start = builder.start;
    seed = builder.seed;
    steps = List.copyOf(builder.steps);
    loads = new TreeMap<>(builder.loads);
    rebalanceMillis = builder.rebalanceMillis;
    consolidateBelow = builder.consolidateBelow;
    workloads = List.copyOf(builder.workloads);
  }

  /** Starts a scenario of up to 366 days. */
  public static Builder builder(Duration length) {
    return new Builder(length);
  }

  /** Every workload that it applies. */
  public List<Workload> workloads() {
    return workloads;
  }

  /**
   * Builds a {@link Scenario}. Times run from its start. A bad argument throws {@link
   * IllegalArgumentException}.
   */
  public static final class Builder {
    private final long lengthMillis;
    private final List<Step> steps = new ArrayList<>();
    private final List<Workload> workloads = new ArrayList<>();
    private final Map<String, NavigableMap<Long, Double>> loads = new HashMap<>();
    private Instant start = Instant.EPOCH;
    private long seed;
    private long rebalanceMillis;
    private double consolidateBelow;

    private Builder(Duration length) {
      check(
          !length.isNegative() && length.compareTo(LONGEST) <= 0,
          "a scenario lasts from 0 to 366 days");
      lengthMillis = length.toMillis();
    }

    private static void check(boolean holds, String problem) {
      if (!holds) {
        throw new IllegalArgumentException(problem);
      }
    }

    private Builder at(Duration time, Consumer<Stage> action) {
      long millis = Durations.millis("a time in a scenario", time);
      check(millis < lengthMillis, "this is not before the scenario's end");
      steps.add(new Step(millis, action));
      return this;
    }

    /** The date and time of its start, for cron jobs; the start of 1970 in UTC unless set. */
    public Builder start(Instant start) {
      check(
          !start.isBefore(Instant.EPOCH) && start.isBefore(Instant.parse("3000-01-01T00:00:00Z")),
          "a scenario starts between 1970 and 3000");
      this.start = start;
      return this;
    }

    /** The seed of failures by chance; 0 unless set. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Adds a workload, or changes the one of its name. */
    public Builder apply(Duration time, Workload workload, Behaviour behaviour) {
      at(time, stage -> stage.apply(workload, behaviour));
      workloads.add(workload);
      return this;
    }

    /** Deletes a workload that is applied by an earlier call. */
    public Builder delete(Duration time, String workload) {
      check(
          workloads.stream().anyMatch(each -> each.name().equals(workload)),
          "there is no workload " + workload);
      return at(time, stage -> stage.delete(workload));
    }

    /**
     * Gives the load of a service or an adaptive application that is applied by an earlier call. It
     * runs straight from point to point, is level outside them, and is reported each minute. A
     * service's is shared by its ready replicas.
     */
    public Builder load(String workload, Map<Duration, Double> points) {
      check(
          workloads.stream()
              .anyMatch(each -> each.name().equals(workload) && Meter.takesLoad(each)),
          workload + " is not an adaptive application, or a service that scales on load");
      check(!points.isEmpty(), "the load of " + workload + " has no points");
      NavigableMap<Long, Double> curve = new TreeMap<>();
      points.forEach(
          (time, load) -> {
            check(load >= 0 && load <= 1e12, "a load must be from 0 to 1e12");
            curve.put(Durations.millis("the time of a load", time), load);
          });
      loads.put(workload, curve);
      return this;
    }

    /** Drops a machine, with all that is on it. */
    public Builder fail(Duration time, String machineId) {
      return at(time, stage -> stage.fail(machineId));
    }

    /** Brings back a machine that failed, as it first was, or opens one that was drained. */
    public Builder restore(Duration time, String machineId) {
      return at(time, stage -> stage.restore(machineId));
    }

    /**
     * Sets how fast a machine does an adaptive application's tasks, as a percentage of the
     * expected.
     */
    public Builder speed(Duration time, String machineId, double percent) {
      check(percent >= 1 && percent <= 10_000, "a speed must be from 1 to 10,000%");
      return at(time, stage -> stage.setSpeed(machineId, percent / 100));
    }

    /** Has the rebalancer drain a machine. */
    public Builder drain(Duration time, String machineId) {
      return at(time, stage -> stage.drain(machineId));
    }

    /**
     * Has the rebalancer relieve busy machines now and then, restore spreads, and empty the
     * machines that are under a percentage full.
     */
    public Builder rebalance(Duration every, double consolidateBelow) {
      check(
          Durations.millis("the time between rebalances", every) >= 60_000,
          "rebalance at most once a minute");
      check(consolidateBelow >= 0 && consolidateBelow <= 100, "a percentage must be from 0 to 100");
      this.rebalanceMillis = every.toMillis();
      this.consolidateBelow = consolidateBelow;
      return this;
    }

    /** The scenario. */
    public Scenario build() {
      return new Scenario(this);
    }
  }
}
