package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.ledger.MachineState;
import java.util.ArrayList;
import java.util.List;

/** The machines that share one value of a label. */
public final class Domain {
  private final String value;
  private final int id;

  /** In id order if {@link #sorted}. */
  final List<MachineState> members = new ArrayList<>(1);

  boolean sorted = true;

  Domain(String value, int id) {
    this.value = value;
    this.id = id;
  }

  public String value() {
    return value;
  }

  /** Its own for as long as it has a machine, after which another domain may get it. */
  public int id() {
    return id;
  }

  public int size() {
    return members.size();
  }
}
