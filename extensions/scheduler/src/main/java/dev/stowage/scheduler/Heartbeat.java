package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.core.Measurements;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A machine's whole state at one moment. Immutable. */
public final class Heartbeat {
  private record Measured(
      Map<ContainerId, Resources> containers,
      @Nullable Resources machine,
      Map<String, Double> metrics) {
    static final Measured NOTHING = new Measured(Map.of(), null, Map.of());
  }

  private final Machine machine;
  private final long sequence;
  private final List<ContainerId> running;
  private final List<ContainerId> finished;
  private final Measured measured;
  private final Map<ContainerId, Work> work;
  private final long epoch;

  private Heartbeat(
      Machine machine,
      long sequence,
      List<ContainerId> running,
      List<ContainerId> finished,
      Measured measured,
      Map<ContainerId, Work> work,
      long epoch) {
    this.work = work;
    this.epoch = epoch;
    this.machine = requireNonNull(machine, "machine");
    this.sequence = sequence;
    this.running = running;
    this.finished = finished;
    this.measured = measured;
  }

  /**
   * A report.
   *
   * @param sequence rises with each report, across restarts too, so that a late one is known; the
   *     machine's clock will do
   * @param running every container that it runs
   * @param finished those that ended by themselves since the last report that was answered
   */
  public static Heartbeat of(
      Machine machine,
      long sequence,
      Collection<ContainerId> running,
      Collection<ContainerId> finished) {
    return new Heartbeat(
        machine,
        sequence,
        List.copyOf(running),
        List.copyOf(finished),
        Measured.NOTHING,
        Map.of(),
        0);
  }

  /**
   * A copy that also says what containers really use, for policies, {@link WorkStatus#measuredUse}
   * and a rebalancer.
   */
  public Heartbeat withMeasuredUse(Map<ContainerId, Resources> use) {
    use.forEach(
        (id, each) ->
            checkArgument(!each.anyNegative(), "%s: a use cannot be negative", id.name()));
    return with(new Measured(Map.copyOf(use), measured.machine, measured.metrics));
  }

  /**
   * A copy that also says what the whole machine uses, for its {@linkplain MachineView#load load}.
   */
  public Heartbeat withMachineUse(Resources use) {
    checkArgument(!use.anyNegative(), "%s: a use cannot be negative", machine.id());
    return with(new Measured(measured.containers, use, measured.metrics));
  }

  /**
   * A copy with finite {@linkplain MachineView#metric metrics} of the host's own, such as free
   * disk.
   */
  public Heartbeat withMetrics(Map<String, Double> metrics) {
    // Checked now, as a bad one would otherwise fail a batch of heartbeats half way.
    Measurements.Builder checked = Measurements.builder(machine.id(), Instant.EPOCH);
    metrics.forEach(checked::metric);
    return with(new Measured(measured.containers, measured.machine, checked.build().metrics()));
  }

  private Heartbeat with(Measured other) {
    return new Heartbeat(machine, sequence, running, finished, other, work, epoch);
  }

  /**
   * A copy that also says what containers are, so that unknown ones {@linkplain
   * Scheduler.Builder#adoptUnknown can be adopted}. Each has its work's name.
   */
  public Heartbeat withWork(Map<ContainerId, Work> work) {
    work.forEach(
        (id, each) ->
            checkArgument(
                id.name().equals(each.name()), "%s is described as %s", id.name(), each.name()));
    return new Heartbeat(machine, sequence, running, finished, measured, Map.copyOf(work), epoch);
  }

  /**
   * A copy with the highest {@link Orders#epoch} that the machine has seen. If the scheduler's is
   * another, only what has finished counts.
   */
  public Heartbeat withEpoch(long epoch) {
    return new Heartbeat(machine, sequence, running, finished, measured, work, epoch);
  }

  /** What containers are, where described. */
  public Map<ContainerId, Work> work() {
    return work;
  }

  /** The highest epoch that the machine has seen; 0 if none. */
  public long epoch() {
    return epoch;
  }

  /** How the machine describes itself. */
  public Machine machine() {
    return machine;
  }

  /** Its place among the machine's reports. */
  public long sequence() {
    return sequence;
  }

  /** Every container that the machine runs. */
  public List<ContainerId> running() {
    return running;
  }

  /** The containers that have ended. */
  public List<ContainerId> finished() {
    return finished;
  }

  /** What containers use, where measured. */
  public Map<ContainerId, Resources> measuredUse() {
    return measured.containers;
  }

  /** What the whole machine uses, if that is measured. */
  public Optional<Resources> machineUse() {
    return Optional.ofNullable(measured.machine);
  }

  /** The host's own metrics of the machine. */
  public Map<String, Double> metrics() {
    return measured.metrics;
  }
}
