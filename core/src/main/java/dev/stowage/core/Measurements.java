package dev.stowage.core;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one machine measured at one time, for {@link Cluster#report}. Immutable. Any part may be
 * left out, and what was last reported of that part then stands.
 *
 * <pre>{@code
 * Measurements.builder("m1", now).use(Resources.of(2500, 0)).metric("temperature", 71).build()
 * }</pre>
 */
public final class Measurements {
  private final String machineId;
  private final Instant time;
  private final @Nullable Resources use;
  private final Map<String, Resources> containers;
  private final Set<String> starting;
  private final Map<String, Double> metrics;

  private Measurements(Builder builder) {
    machineId = builder.machineId;
    time = builder.time;
    use = builder.use;
    containers = ImmutableMap.copyOf(builder.containers);
    starting = ImmutableSet.copyOf(builder.starting);
    metrics = ImmutableMap.copyOf(builder.metrics);
  }

  /**
   * Starts a report.
   *
   * @param time when it was measured, on one clock that the host uses for all of its machines
   */
  public static Builder builder(String machineId, Instant time) {
    return new Builder(machineId, time);
  }

  /** The machine. */
  public String machineId() {
    return machineId;
  }

  /** When it was measured. */
  public Instant time() {
    return time;
  }

  /** What the whole machine uses. */
  public Optional<Resources> use() {
    return Optional.ofNullable(use);
  }

  /** What containers use, by name. */
  public Map<String, Resources> containers() {
    return containers;
  }

  /** The containers that {@link #use} does not include yet. */
  public Set<String> starting() {
    return starting;
  }

  /** The host's own metrics, in name order. */
  public Map<String, Double> metrics() {
    return metrics;
  }

  /**
   * Builds {@link Measurements}. A bad argument throws {@link IllegalArgumentException} at once.
   */
  public static final class Builder {
    private final String machineId;
    private final Instant time;
    private @Nullable Resources use;
    private final Map<String, Resources> containers = new LinkedHashMap<>();
    private final Set<String> starting = new LinkedHashSet<>();
    private final Map<String, Double> metrics = new TreeMap<>();

    private Builder(String machineId, Instant time) {
      this.machineId = requireNonNull(machineId, "machineId");
      this.time = requireNonNull(time, "time");
    }

    /**
     * What the whole machine uses, which may be more than its capacity. A resource that is not
     * named counts as unused. It is taken to include each container that is running or paused there
     * when it is reported, unless that is {@link #starting}.
     */
    public Builder use(Resources use) {
      this.use = checked(machineId, use);
      return this;
    }

    /** What one of the machine's containers uses. */
    public Builder container(String name, Resources use) {
      containers.put(name, checked(name, use));
      return this;
    }

    /** Says that a container has been placed there, but had not started when it was measured. */
    public Builder starting(String name) {
      starting.add(name);
      return this;
    }

    /** A metric of the host's own, such as free disk or temperature. It must be finite. */
    public Builder metric(String name, double value) {
      metrics.put(name, Amounts.checkedMetric(machineId, name, value));
      return this;
    }

    private static Resources checked(String owner, Resources use) {
      checkArgument(!use.anyNegative(), "%s: a use cannot be negative", owner);
      return use;
    }

    /** The report. */
    public Measurements build() {
      return new Measurements(this);
    }
  }
}
