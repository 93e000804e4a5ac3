package dev.stowage.core;

import dev.stowage.spi.ContainerView;

/** The ledger's record of a container at one moment. */
public interface Container extends ContainerView {
  @Override
  Request request();

  /** Its request's name. */
  default String name() {
    return request().name();
  }

  /** Its state. */
  ContainerState state();

  /**
   * Tells this placement from others under the same name. It rises through the cluster's life, and
   * is new each time a container is placed, held, adopted or started.
   */
  long incarnation();
}
