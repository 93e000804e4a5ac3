package dev.stowage.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * A machine and what is on it. Containers here are those that take room: running, paused or held.
 */
public interface MachineView {
  /** As a selector key or topology key, stands for the machine's id. */
  String ID_KEY = "@machine";

  /**
   * The label of a machine that is being emptied. No required {@link Spread} counts such a machine,
   * or what is on it.
   */
  String DRAINING_KEY = "@draining";

  /** The machine's id. */
  String id();

  /** What the machine has in all. */
  Resources capacity();

  /**
   * Capacity less {@link #reserved}. An amount is negative when the machine is overcommitted, or
   * when a hold is waiting for room.
   */
  Resources free();

  /** The CPU of {@link #free}, without making a {@link Resources}. */
  default long freeMilliCpu() {
    return free().milliCpu();
  }

  /** The memory of {@link #free}, without making a {@link Resources}. */
  default long freeMemoryBytes() {
    return free().memoryBytes();
  }

  /** The sum of its containers' resources. */
  default Resources reserved() {
    return capacity().minus(free());
  }

  /** The sum of its containers' {@linkplain RequestView#estimatedUse estimated use}. */
  Resources estimatedUse();

  /** Its labels, in key order. */
  Map<String, String> labels();

  /** The value of a label or of {@link #ID_KEY}; null if the machine has none. */
  default @Nullable String label(String key) {
    return key.equals(ID_KEY) ? id() : labels().get(key);
  }

  /** Its taints. */
  List<Taint> taints();

  /** Whether it is closed to new containers. */
  boolean cordoned();

  /** The images that it is known to have, with their sizes in bytes. */
  Map<String, Long> images();

  /** The model of its GPUs; empty if it has none or the model is unknown. */
  String gpuModel();

  /** How many GPU devices it has. They are numbered from 0. */
  int gpuCount();

  /** The free thousandths of one device: 1,000 when idle. */
  long freeMilliGpu(int device);

  /** The size of {@link #containers}, without listing them. */
  int containerCount();

  /** Its containers, oldest first. */
  List<? extends ContainerView> containers();

  /** The host ports that its containers bind. */
  default List<HostPort> ports() {
    return containers().stream()
        .flatMap(container -> container.request().ports().stream())
        .toList();
  }

  /** What an hour of it costs, if its owner has said. It is finite, and may be zero. */
  default OptionalDouble pricePerHour() {
    return OptionalDouble.empty();
  }

  /**
   * What it is taken to be using now, which may be more than its capacity. That is its {@linkplain
   * #measuredUse() measured use}, plus each container that the measurement does not include, such
   * as one placed since. A container counts as what it was measured to use, or else as its
   * {@linkplain RequestView#estimatedUse estimate}. Stale figures are passed over, so with no fresh
   * one this is {@link #estimatedUse}. A sum that would overflow stops at {@link Long#MAX_VALUE}.
   */
  default Resources load() {
    return estimatedUse();
  }

  /**
   * The present value of one of the host's own metrics, such as {@code temperature}: the latest
   * measurement unless that is stale, or else the value in the machine's description, if it has
   * one. It is finite, and may be zero or negative.
   */
  default OptionalDouble metric(String name) {
    return OptionalDouble.empty();
  }

  /** The latest measurement of the whole machine's use, however old. */
  default Optional<Measurement<Resources>> measuredUse() {
    return Optional.empty();
  }

  /** The latest measurement of the use of one of its {@link #containers}, however old. */
  default Optional<Measurement<Resources>> measuredUse(ContainerView container) {
    return Optional.empty();
  }

  /** The latest measurement of each metric, however old, in name order. */
  default Map<String, Measurement<Double>> measuredMetrics() {
    return Map.of();
  }
}
