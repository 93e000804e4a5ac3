package dev.stowage.planner.internal.model;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.planner.MachineUse;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A machine's room, and the items that are in it. Only {@link Layout} changes it. */
public final class Bin implements MachineUse {
  public final int index;
  public final BinClass type;

  /** What is left of each dimension. */
  public final long[] room;

  public final List<Item> items = new ArrayList<>();

  /** What is left of each GPU device; empty unless the problem has to tell them apart. */
  final int[] devices;

  private final Machine machine;

  /** The containers that stay. */
  private final List<Container> fixed;

  long milliCpuLoad;
  long memoryLoad;
  int movedIn;

  /** How many items began here. */
  int residents;

  /** What each goal last made of it. */
  double[] costs = {};

  boolean costsAreStale;

  Bin(
      int index,
      BinClass type,
      Machine machine,
      List<Container> fixed,
      int[] devices,
      Resources fixedLoad) {
    this.index = index;
    this.type = type;
    this.machine = machine;
    this.fixed = fixed;
    this.devices = devices;
    room = type.room.clone();
    milliCpuLoad = fixedLoad.milliCpu();
    memoryLoad = fixedLoad.memoryBytes();
  }

  /** Whether it is just like any other such bin of its class. */
  public boolean isUntouched() {
    return items.isEmpty() && residents == 0;
  }

  /** Whether an item could go there without any goal counting one more machine. */
  public boolean isPaidFor() {
    return !items.isEmpty() || (type.buyable == null && type.price() == 0);
  }

  @Override
  public Machine machine() {
    return machine;
  }

  @Override
  public boolean isNew() {
    return type.buyable != null;
  }

  @Override
  public int containerCount() {
    return fixed.size() + items.size();
  }

  @Override
  public List<Request> containers() {
    return Stream.concat(
            fixed.stream().map(Container::request), items.stream().map(item -> item.request))
        .toList();
  }

  @Override
  public Resources load() {
    return Resources.of(milliCpuLoad, memoryLoad);
  }

  @Override
  public int movedIn() {
    return movedIn;
  }

  @Override
  public int hashCode() {
    return index;
  }
}
