package dev.stowage.planner.internal.model;

import dev.stowage.spi.GpuRequest;
import java.util.ArrayList;
import java.util.List;

/** The items that could stand in for each other: those of one size and one profile. */
public final class Kind {
  /** One amount for each of the problem's dimensions. */
  public final long[] size;

  public final Profile profile;
  public final List<Item> items = new ArrayList<>();
  final GpuRequest gpus;

  /** Its size as one number, in which a scarce resource counts for more. */
  public double bulk;

  Kind(long[] size, Profile profile, GpuRequest gpus) {
    this.size = size;
    this.profile = profile;
    this.gpus = gpus;
  }
}
