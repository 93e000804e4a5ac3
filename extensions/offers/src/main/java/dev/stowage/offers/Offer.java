package dev.stowage.offers;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.time.Instant;

/** Room on one machine that is kept for one framework. It can be used once. Immutable. */
public final class Offer {
  private final long id;
  private final Machine machine;
  private final Resources resources;
  private final Instant expiry;

  final FrameworkState owner;

  /** What keeps its room in the ledger. */
  final Request hold;

  Offer(
      long id,
      FrameworkState owner,
      Machine machine,
      Resources resources,
      Instant expiry,
      Request hold) {
    this.id = id;
    this.owner = owner;
    this.machine = machine;
    this.resources = resources;
    this.expiry = expiry;
    this.hold = hold;
  }

  /** Rises with each offer that is made. */
  public long id() {
    return id;
  }

  /** The machine, with its labels and taints, as it was when the offer was made. */
  public Machine machine() {
    return machine;
  }

  /** The most that the tasks on it may take together. GPUs are in thousandths. */
  public Resources resources() {
    return resources;
  }

  /** When it is rescinded if there has been no answer. */
  public Instant expiry() {
    return expiry;
  }

  @Override
  public String toString() {
    return "offer " + id + " of " + resources + " on " + machine.id();
  }
}
