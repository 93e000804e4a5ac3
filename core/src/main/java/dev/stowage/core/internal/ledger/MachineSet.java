package dev.stowage.core.internal.ledger;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Machines at positions that stay theirs for as long as they are members, so that an index can keep
 * them in arrays. A position that is given up is used again.
 */
public final class MachineSet {
  private final ChangeLog changes = new ChangeLog();
  private final BitSet vacant = new BitSet();
  private @Nullable MachineState[] members = {};

  /** Copied from the members, as breaking a tie should not have to visit them. */
  private long[] idRanks = {};

  private int limit;
  private int size;

  private int[] inIdOrder = {};

  /** The positions that were taken or given up since {@link #inIdOrder} was worked out. */
  private final BitSet unsorted = new BitSet();

  /** Adds a machine, and returns its position. */
  public int add(MachineState machine) {
    int position = size++ == limit ? limit++ : vacant.nextSetBit(0);
    if (position == members.length) {
      members = Arrays.copyOf(members, Math.max(16, 2 * position));
      idRanks = Arrays.copyOf(idRanks, members.length);
    }
    vacant.clear(position);
    unsorted.set(position);
    members[position] = machine;
    redescribed(position);
    return position;
  }

  public void remove(int position) {
    size--;
    members[position] = null;
    vacant.set(position);
    unsorted.set(position);
    changes.record(position);
  }

  /** Notes that a member's containers changed. */
  public void changed(int position) {
    changes.record(position);
  }

  /** Notes that a member's description or id rank changed. */
  public void redescribed(int position) {
    idRanks[position] = get(position).idRank();
    changes.record(position);
  }

  /** The positions whose machine came, went or changed in any way. */
  public ChangeLog changes() {
    return changes;
  }

  public int size() {
    return size;
  }

  /** One more than the highest position that was ever taken. */
  public int limit() {
    return limit;
  }

  /** The machine at a position below the limit, or null if it is vacant. */
  public @Nullable MachineState find(int position) {
    return members[position];
  }

  /** The machine at a position that is taken. */
  public MachineState get(int position) {
    return requireNonNull(members[position]);
  }

  /** See {@link MachineState#idRank}. */
  public long idRank(int position) {
    return idRanks[position];
  }

  /** The members' positions, in the order of their ids. Callers must not write to the array. */
  public int[] positionsInIdOrder() {
    if (!unsorted.isEmpty()) {
      int[] arrived =
          unsorted.stream()
              .filter(position -> !vacant.get(position))
              .boxed()
              .sorted(Comparator.comparingLong(this::idRank))
              .mapToInt(position -> position)
              .toArray();
      inIdOrder = mergedWith(arrived);
      unsorted.clear();
    }
    return inIdOrder;
  }

  private int[] mergedWith(int[] arrived) {
    int[] merged = new int[size];
    int count = 0;
    int next = 0;
    for (int stayed : inIdOrder) {
      if (!unsorted.get(stayed)) {
        while (next < arrived.length && idRanks[arrived[next]] < idRanks[stayed]) {
          merged[count++] = arrived[next++];
        }
        merged[count++] = stayed;
      }
    }
    System.arraycopy(arrived, next, merged, count, arrived.length - next);
    return merged;
  }
}
