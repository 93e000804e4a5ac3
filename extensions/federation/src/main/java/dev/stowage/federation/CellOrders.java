package dev.stowage.federation;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import java.time.Instant;
import java.util.List;

/**
 * All that a router wants of a cell and has not yet seen done. A transport only carries it.
 *
 * @param number higher than that of any earlier orders
 * @param identity that of the cell for which they are meant; any other only reports
 * @param acknowledged the number of the latest report that the router has taken in
 * @param leaseEnd on the cell's own clock, when it must stop the router's work unless it hears more
 * @param queues empty if they have not changed
 * @param assigned work to submit, by its ticket
 * @param recalled the tickets to give back if their work still waits
 * @param cancelled the tickets to give back, running or not
 * @param probes work that waits elsewhere
 */
public record CellOrders(
    long number,
    String identity,
    long acknowledged,
    Instant leaseEnd,
    List<QueueSpec> queues,
    List<Assignment> assigned,
    List<Long> recalled,
    List<Long> cancelled,
    List<Probe> probes) {
  /** One piece of work or a whole gang. Each time that it is sent to a cell it has a new ticket. */
  public record Assignment(long ticket, List<Work> work) {}

  /** Asks how many jobs like this one, up to a number, could start at once. */
  public record Probe(List<Work> work, int most) {}
}
