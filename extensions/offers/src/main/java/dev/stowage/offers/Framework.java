package dev.stowage.offers;

import dev.stowage.scheduler.Event;
import java.util.List;

/**
 * A part of the host that chooses its own machines. It is told at the end of {@link
 * Offers#allocate}, and may answer at once or later, through its {@link Registration}.
 */
@FunctionalInterface
public interface Framework {
  /** Takes new offers. Each is kept for it until it is accepted, declined or rescinded. */
  void offered(List<Offer> offers);

  /**
   * An offer is no longer valid: it has expired, its machine has gone, or a guarantee needs the
   * room.
   */
  default void rescinded(Offer offer) {}

  /** Something has happened to one of its tasks. */
  default void onEvent(Event event) {}
}
