package dev.stowage.core;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.List;

/** A machine and what was on it at one moment. */
public interface MachineStatus extends MachineView {
  /** Its description. */
  Machine machine();

  @Override
  List<Container> containers();

  /**
   * Whether its containers, holds ahead aside, need more than it has. Only {@link
   * Operations#adopt}, {@link Operations#updateMachine} and {@link Cluster.Builder#restore} can
   * bring that about.
   */
  boolean overcommitted();

  /**
   * The sum of its containers' latest {@linkplain #measuredUse(ContainerView) measured uses},
   * however old.
   */
  Resources measuredUseOfContainers();
}
