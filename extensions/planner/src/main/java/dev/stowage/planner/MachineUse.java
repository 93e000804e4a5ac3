package dev.stowage.planner;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.List;

/** A machine as a plan would leave it. Valid only during the call that it is passed to. */
public interface MachineUse {
  /** Its description. */
  Machine machine();

  /** Whether it would have to be bought. Until it has a container it is not, and costs nothing. */
  boolean isNew();

  /** The size of {@link #containers}, without listing them. */
  int containerCount();

  /** Its containers, less its daemons. */
  List<Request> containers();

  /**
   * The CPU and memory that it would use: by {@linkplain MachineView#load measurements}, or else by
   * estimates.
   */
  Resources load();

  /** How many of its containers would have moved there from another machine. */
  int movedIn();
}
