package dev.stowage.scheduler;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A machine's whole state at one moment. Immutable. */
public final class Heartbeat {
  private final Machine machine;
  private final long sequence;
  private final List<ContainerId> running;
  private final List<ContainerId> finished;
  private final Map<ContainerId, Resources> measuredUse;

  private Heartbeat(
      Machine machine,
      long sequence,
      List<ContainerId> running,
      List<ContainerId> finished,
      Map<ContainerId, Resources> measuredUse) {
    this.machine = requireNonNull(machine, "machine");
    this.sequence = sequence;
    this.running = running;
    this.finished = finished;
    this.measuredUse = measuredUse;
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
    return new Heartbeat(machine, sequence, List.copyOf(running), List.copyOf(finished), Map.of());
  }

  /** A copy that also says what containers really use, for {@link WorkStatus#measuredUse}. */
  public Heartbeat withMeasuredUse(Map<ContainerId, Resources> use) {
    return new Heartbeat(machine, sequence, running, finished, Map.copyOf(use));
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
    return measuredUse;
  }
}
