package dev.stowage.cli.rebalance;

import dev.stowage.planner.Goal;
import java.util.Locale;

/** The values of {@code --goal}. */
enum Aim {
  CONSOLIDATE("Machines in use"),
  EVEN("Deviation of load, in percentage points"),
  CHEAPEST("Price an hour of the machines in use");

  final String measure;

  Aim(String measure) {
    this.measure = measure;
  }

  Goal goal() {
    return switch (this) {
      case CONSOLIDATE -> Goal.fewestMachines();
      case EVEN -> Goal.evenLoad();
      case CHEAPEST -> Goal.lowestPrice();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
