package dev.stowage.federation;

import dev.stowage.core.Machine;
import dev.stowage.scheduler.WorkState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A cell's answer, with all that has changed since a report that its router has heard. A transport
 * only carries it.
 *
 * @param number that of the orders
 * @param identity a word for this life of the cell, which differs if it has lost its store
 * @param time by its own clock
 * @param machines all of them, if they have changed
 * @param room the answer to each probe, if those before it were given their room
 * @param problem what it could not do, for people; or empty
 */
public record CellReport(
    long number,
    String identity,
    Instant time,
    Optional<List<Machine>> machines,
    List<TicketStatus> tickets,
    List<Integer> room,
    String problem) {
  /** Where the work of a ticket stands. The last three are final. */
  public enum Stage {
    WAITING,
    RUNNING,
    /** All of it has ended. */
    ENDED,
    /** What had not ended is no longer in the cell. */
    RETURNED,
    /** The cell's scheduler would not take it. */
    REJECTED
  }

  /**
   * One ticket.
   *
   * @param ended how each member that has ended did so, by its name
   * @param code that of a rejection, with its message; otherwise both are empty
   */
  public record TicketStatus(
      long ticket, Stage stage, Map<String, WorkState> ended, String code, String message) {}
}
