package dev.stowage.planner.internal.model;

import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import org.jspecify.annotations.Nullable;

/** A container that the search may put anywhere. Only {@link Layout} moves it. */
public final class Item {
  static final int[] NO_DEVICES = {};

  public final int index;
  public final Request request;
  public final @Nullable String policy;
  public final Kind kind;

  /** Its kind's, kept here to spare the inner loops a step. */
  public final long[] size;

  /** The CPU and memory that it is taken to use. */
  final Resources load;

  /** Where it runs now; null if it is to be placed. */
  @Nullable Bin home;

  int[] homeDevices = NO_DEVICES;

  @Nullable Bin bin;
  int[] devices = NO_DEVICES;

  /** Its place among its bin's items. */
  int slot;

  /** The last transaction in which it moved. */
  int touchedIn = -1;

  Item(int index, Request request, @Nullable String policy, Kind kind, Resources load) {
    this.index = index;
    this.request = request;
    this.policy = policy;
    this.kind = kind;
    this.size = kind.size;
    this.load = load;
  }

  public @Nullable Bin bin() {
    return bin;
  }

  public @Nullable Bin home() {
    return home;
  }

  public boolean hasLoadOf(Item that) {
    return load.equals(that.load);
  }

  /** Where it is. */
  public Spot spot() {
    return new Spot(bin, devices);
  }

  /** Where it began. */
  public Spot start() {
    return new Spot(home, homeDevices);
  }

  @Override
  public int hashCode() {
    return index;
  }
}
