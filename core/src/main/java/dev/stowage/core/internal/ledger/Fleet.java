package dev.stowage.core.internal.ledger;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The machines in id order, and a log of which ones changed.
 *
 * <p>A machine's slot is its rank by id, so ties compare two ints. Adding or removing a machine
 * starts a new layout, which is worked out when next needed and makes every reader start again.
 */
public final class Fleet {
  private final Map<String, MachineState> byId = new TreeMap<>();
  private MachineState @Nullable [] inOrder;
  private long layout;

  /** A ring of the slots that changed, indexed by the clock. Its length is a power of two. */
  private int[] log = new int[1];

  private long clock;

  public @Nullable MachineState find(String id) {
    return byId.get(id);
  }

  void add(MachineState machine) {
    byId.put(machine.id(), machine);
    inOrder = null;
  }

  void remove(String id) {
    byId.remove(id);
    inOrder = null;
  }

  void changed(MachineState machine) {

    machine.changedAt = clock;
    log[(int) clock++ & (log.length - 1)] = machine.slot;
  }

  /** The machines by slot. Callers must not write to the array. */
  public MachineState[] inOrder() {
    if (inOrder == null) {
      inOrder = byId.values().toArray(new MachineState[0]);
      for (int slot = 0; slot < inOrder.length; slot++) {
        inOrder[slot].slot = slot;
      }
      log = new int[Integer.highestOneBit(Math.max(1, inOrder.length)) * 2];
      layout++;
    }
    return inOrder;
  }

  /**
   * Something derived from the machines that is brought up to date only when it is used. So an
   * unused index costs nothing, and a broken policy cannot fail a stop.
   */
  public abstract static class Follower {
    private long layoutSeen = -1;
    private long clockSeen;

    /** Forgets everything, and gets ready to be told of each of this many machines. */
    protected abstract void reset(int machineCount);

    /** Takes in a machine's present state. It may be told twice, if an earlier pass threw. */
    protected abstract void refresh(MachineState machine);

    /** Makes the next {@link #catchUp} start from nothing. */
    public final void invalidate() {
      layoutSeen = -1;
    }

    /**
     * Refreshes each machine that changed since the last call, and returns the machines by slot.
     */
    protected final MachineState[] catchUp(Fleet fleet) {
      MachineState[] machines = fleet.inOrder();
      int[] log = fleet.log;
      if (layoutSeen != fleet.layout) {
        reset(machines.length);
        refreshChangedSince(0, machines);
      } else if (fleet.clock - clockSeen > log.length) {
        refreshChangedSince(clockSeen, machines);
      } else {
        for (long time = clockSeen; time < fleet.clock; time++) {
          MachineState machine = machines[log[(int) time & (log.length - 1)]];
          if (machine.changedAt == time) {
            refresh(machine);
          }
        }
      }
      layoutSeen = fleet.layout;
      clockSeen = fleet.clock;
      return machines;
    }

    private void refreshChangedSince(long time, MachineState[] machines) {
      for (MachineState machine : machines) {
        if (machine.changedAt >= time) {
          refresh(machine);
        }
      }
    }
  }

  /** Those of the machines that exist, each once, in id order and with their slots up to date. */
  public List<MachineState> inOrder(Collection<String> ids) {
    inOrder();
    List<MachineState> found = new ArrayList<>(ids.size());
    for (String id : ids.size() == 1 ? ids : new TreeSet<>(ids)) {
      MachineState machine = find(id);
      if (machine != null) {
        found.add(machine);
      }
    }
    return found;
  }
}
