package dev.stowage.federation;

import dev.stowage.spi.Resources;

/** A cell as its router sees it. Only Stowage implements this. */
public interface CellStatus {
  /** How far it can be trusted. Later releases may add states. */
  enum State {
    /** It has not reported yet. */
    JOINING,
    /** It reports. */
    ACTIVE,
    /** It has stopped answering. It gets no more work, and keeps what it has. */
    SILENT,
    /**
     * Its lease has run out, and its work has gone to other cells. It is active again once it
     * answers.
     */
    FAILED
  }

  /** Its name. */
  String id();

  /** How far it can be trusted. */
  State state();

  /** Whether it is being drained. */
  boolean draining();

  /** Its weight. */
  double weight();

  /** The sum of its machines. */
  Resources capacity();

  /**
   * The sum of the work that it has been given and that has not ended, whether that waits or runs.
   */
  Resources assigned();

  /** Whether it has a machine. */
  boolean hasMachine(String machineId);

  /** How many jobs it has been given since the router was built. A gang is one. */
  long jobsAssigned();

  /** How many of those had been waiting in another cell. */
  long movedIn();

  /** The latest failure to reach it, or what it says that it could not do; empty if all is well. */
  String problem();
}
