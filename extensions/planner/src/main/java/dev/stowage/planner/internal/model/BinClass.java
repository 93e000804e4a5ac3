package dev.stowage.planner.internal.model;

import dev.stowage.core.MachineStatus;
import dev.stowage.planner.Buyable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bins that, while they have no items, could stand in for each other. */
public final class BinClass {
  final int index;
  public final @Nullable Buyable buyable;

  /** A machine of the what-if that the ledger can be asked about for any of them. */
  final MachineStatus example;

  final boolean open;
  public final long[] room;
  public final List<Bin> bins = new ArrayList<>();

  /** For each goal, what it costs to put anything on one. */
  public double[] costsOfUsing = {};

  BinClass(int index, @Nullable Buyable buyable, MachineStatus example, boolean open, long[] room) {
    this.index = index;
    this.buyable = buyable;
    this.example = example;
    this.open = open;
    this.room = room;
  }

  /** Those costs as one number, to steer by. It is 0 only if they all are. */
  public double price() {
    double price = 0;
    double weight = 1;
    for (double cost : costsOfUsing) {
      price += weight * cost;
      weight *= 1e-6;
    }
    return price;
  }

  /** How many bins it can have. */
  public long most() {
    return buyable == null ? bins.size() : buyable.max();
  }
}
