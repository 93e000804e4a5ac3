package dev.stowage.core;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.internal.ledger.ContainerRecord;
import dev.stowage.spi.ContainerView;
import java.util.List;

/** The ledger's record of a container at one moment. */
public interface Container extends ContainerView {
  /** A record as a {@link Journal} stored it, for {@link Cluster.Builder#restore}. */
  static Container of(
      Request request,
      String machineId,
      List<Integer> devices,
      ContainerState state,
      long incarnation) {
    return new ContainerRecord(
        requireNonNull(request, "request"),
        requireNonNull(machineId, "machineId"),
        List.copyOf(devices),
        requireNonNull(state, "state"),
        incarnation);
  }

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
