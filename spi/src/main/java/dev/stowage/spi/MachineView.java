package dev.stowage.spi;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A machine and what is on it. Containers here are those that take room: running, paused or held.
 */
public interface MachineView {
  /** As a selector key or topology key, stands for the machine's id. */
  String ID_KEY = "@machine";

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
}
