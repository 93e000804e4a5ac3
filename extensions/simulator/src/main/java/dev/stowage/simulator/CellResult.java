package dev.stowage.simulator;

import dev.stowage.core.Machine;
import dev.stowage.scheduler.Figures;
import java.util.List;

/**
 * How one cell of a {@linkplain Simulation#federate federation} did. Only Stowage implements this.
 */
public interface CellResult {
  /** The value of the label that its machines have. */
  String id();

  /** Its machines. */
  List<Machine> machines();

  /** How many jobs came to it after waiting in another cell. */
  long movedIn();

  /** Its own scheduler's figures. Their waits begin when work came to this cell. */
  Figures figures();
}
