package dev.stowage.scheduler.internal.shared;

import dev.stowage.core.Machine;

/** The machine labels that name racks and zones. */
public record Topology(String rackLabel, String zoneLabel) {
  /** Rings run from 0, a machine itself, through its rack and its zone to this. */
  public static final int ANYWHERE = 3;

  /** Empty for a machine in no rack. */
  public String rackOf(Machine machine) {
    return machine.labels().getOrDefault(rackLabel, "");
  }

  /** Empty for a machine in no zone. */
  public String zoneOf(Machine machine) {
    return machine.labels().getOrDefault(zoneLabel, "");
  }

  /** The smallest ring around one machine that holds another. */
  public int ring(Machine centre, Machine other) {
    if (centre.id().equals(other.id())) {
      return 0;
    }
    if (!zoneOf(centre).equals(zoneOf(other))) {
      return ANYWHERE;
    }
    if (!rackOf(centre).isEmpty() && rackOf(centre).equals(rackOf(other))) {
      return 1;
    }
    return zoneOf(centre).isEmpty() ? ANYWHERE : 2;
  }
}
