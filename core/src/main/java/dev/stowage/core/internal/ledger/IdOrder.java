package dev.stowage.core.internal.ledger;

import com.google.common.collect.Iterators;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Gives each machine an id rank: a number that orders machines as their ids do, so that a tie
 * compares two numbers.
 *
 * <p>Ranks are far apart, and a new machine takes one between its neighbours'. When none is left
 * there, the smallest range around them that is sparse enough is evened out. This is the list
 * labelling of Bender et al., "Two Simplified Algorithms for Maintaining Order in a List", which
 * moves O(log n) ranks for each addition, on average over any sequence.
 */
final class IdOrder {
  private static final int BITS = 62;

  /** A range of 2^i ranks is sparse enough with at most this to the power of i machines. */
  private static final double SPARSE = 1.25;

  /** What is left between machines that are added at either end. */
  private static final long STRIDE = 1L << 40;

  /**
   * Ids mostly come in ascending runs, so a machine that follows the last one added takes only this
   * share of the gap, and leaves the rest for the next.
   */
  private static final int RUN_SHARE = 256;

  private final NavigableMap<String, MachineState> byId = new TreeMap<>();
  private final Consumer<MachineState> onMoved;
  private String lastAdded = "";

  /** The consumer hears of each machine that is given another rank to make room. */
  IdOrder(Consumer<MachineState> onMoved) {
    this.onMoved = onMoved;
  }

  void add(MachineState machine) {
    Map.Entry<String, MachineState> before = byId.lowerEntry(machine.id());
    Map.Entry<String, MachineState> after = byId.higherEntry(machine.id());
    long low = before == null ? -1 : before.getValue().idRank;
    long high = after == null ? 1L << BITS : after.getValue().idRank;
    long half = (high - low) / 2;
    if (half == 0) {
      makeRoom(machine, Math.max(0, low));
    } else if (before == null) {
      machine.idRank = high - (after == null ? half : Math.min(half, STRIDE));
    } else if (after == null) {
      machine.idRank = low + Math.min(half, STRIDE);
    } else {
      boolean inRun = before.getKey().equals(lastAdded);
      machine.idRank = low + (inRun ? Math.max(1, (high - low) / RUN_SHARE) : half);
    }
    byId.put(machine.id(), machine);
    lastAdded = machine.id();
  }

  void remove(MachineState machine) {
    byId.remove(machine.id());
  }

  private void makeRoom(MachineState machine, long near) {
    Iterator<MachineState> down =
        byId.headMap(machine.id(), false).descendingMap().values().iterator();
    Iterator<MachineState> up = byId.tailMap(machine.id(), false).values().iterator();
    MachineState below = Iterators.getNext(down, null);
    MachineState above = Iterators.getNext(up, null);
    Deque<MachineState> range = new ArrayDeque<>(List.of(machine));
    int bits = 0;
    do {
      bits++;
      for (;
          below != null && below.idRank >> bits == near >> bits;
          below = Iterators.getNext(down, null)) {
        range.addFirst(below);
      }
      for (;
          above != null && above.idRank >> bits == near >> bits;
          above = Iterators.getNext(up, null)) {
        range.addLast(above);
      }
    } while (bits < BITS && range.size() > StrictMath.pow(SPARSE, bits));

    long step = (1L << bits) / range.size();
    long rank = (near >> bits << bits) + step / 2;
    for (MachineState each : range) {
      each.idRank = rank;
      rank += step;
      if (each != machine) {
        onMoved.accept(each);
      }
    }
  }
}
