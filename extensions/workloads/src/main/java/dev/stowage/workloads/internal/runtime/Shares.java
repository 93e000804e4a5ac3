package dev.stowage.workloads.internal.runtime;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;

/** How much of a machine some amounts are, by the resource of which they take most. */
public final class Shares {
  private Shares() {}

  public static double reserved(MachineView machine) {
    return of(machine.reserved(), machine.capacity());
  }

  public static double of(Resources part, Resources whole) {
    double most = 0;
    for (String resource : whole.names()) {
      most = Math.max(most, (double) part.get(resource) / whole.get(resource));
    }
    return most;
  }

  /** Throws {@link IllegalArgumentException} unless it is from 0 to 100. */
  public static double ofPercent(double percent) {
    checkArgument(
        percent >= 0 && percent <= 100, "a percentage must be from 0 to 100, not %s", percent);
    return percent / 100;
  }
}
