package dev.stowage.workloads;

import java.util.Optional;

/**
 * Where machines come from. It is called from {@link Workloads#reconcile}, and should not block.
 */
public interface Provisioner {
  /**
   * Orders a machine. Once it has booted, the host adds it to the cluster, as {@link
   * MachineType#machine} describes it.
   *
   * @return the id that it will have, or empty if none can be had now. An exception counts as that
   */
  Optional<String> order(MachineType type);

  /**
   * Gives back a machine that has left the cluster or never came. After an exception or a restart
   * it may be called again.
   */
  void release(String machineId);
}
