package dev.stowage.core.internal.ledger;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Machine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one record of what is where. Its two writes keep everything derived in step, cannot fail, and
 * are undone by writing the earlier value again. Checking that a write is allowed is the caller's
 * job.
 */
public final class Ledger {
  private static final int SMALL_TABLE = 1024;

  private final Fleet fleet = new Fleet();
  private Map<String, Entry> entries = new HashMap<>();
  private int peakEntries;
  private final Topology topology = new Topology(fleet);
  private final Census census = new Census(() -> entries.values());
  private final Multiset<String> images = HashMultiset.create();
  private long lastIncarnation;

  /** Lists per machine are kept from when one is first needed; placing and stopping need none. */
  private boolean rostersKept;

  /** A ledger in the state of a snapshot. */
  public static Ledger from(FrozenCluster snapshot) {
    Ledger ledger = new Ledger();
    snapshot.machines().forEach(status -> ledger.putMachine(status.id(), status.machine()));
    snapshot
        .containers()
        .forEach(container -> ledger.putContainer(container.name(), (ContainerRecord) container));
    ledger.lastIncarnation = snapshot.lastIncarnation();
    return ledger;
  }

  public Fleet fleet() {
    return fleet;
  }

  public Topology topology() {
    return topology;
  }

  public Census census() {
    return census;
  }

  int machinesWithImage(String image) {
    return images.count(image);
  }

  public @Nullable Entry find(String name) {
    return entries.get(name);
  }

  public long lastIncarnation() {
    return lastIncarnation;
  }

  public void setLastIncarnation(long incarnation) {
    lastIncarnation = incarnation;
  }

  public FrozenCluster snapshot() {
    return new FrozenCluster(
        Arrays.stream(fleet.inOrder()).map(MachineState::freeze).toList(), lastIncarnation);
  }

  /** Adds or changes a machine, or with null removes one that has no records left. */
  public void putMachine(String id, @Nullable Machine machine) {
    MachineState state = fleet.find(id);
    if (state != null) {
      state.images().keySet().forEach(images::remove);
    }
    if (machine != null) {
      images.addAll(machine.images().keySet());
    }
    if (machine == null) {
      fleet.remove(id);
      topology.forget();
    } else if (state == null) {
      fleet.add(new MachineState(machine, this::startRosters));
      topology.forget();
    } else {
      if (!machine.labels().equals(state.labels())) {
        topology.forget();
      }
      state.describe(machine, state.reserved());
      fleet.changed(state);
    }
  }

  /** Sets a name's record, or with null forgets it. */
  public void putContainer(String name, @Nullable ContainerRecord container) {
    Entry entry = entries.get(name);
    if (container == null) {
      forget(name, requireNonNull(entry));
    } else {
      putContainer(entry, container, requireNonNull(fleet.find(container.machineId())));
    }
  }

  /** The same, for a caller that has already looked up the name and the machine. */
  public void putContainer(@Nullable Entry entry, ContainerRecord container, MachineState machine) {
    if (entry == null) {
      entry = new Entry(container, machine);
      entries.put(container.name(), entry);
      peakEntries = Math.max(peakEntries, entries.size());
    } else {
      book(entry, -1);
      entry.set(container, machine);
    }
    book(entry, 1);
  }

  private void startRosters() {
    if (!rostersKept) {
      rostersKept = true;
      entries.values().forEach(entry -> entry.machine.roster().add(entry));
    }
  }

  private void forget(String name, Entry entry) {
    book(entry, -1);
    entries.remove(name);
    // A HashMap never shrinks its table.
    if (peakEntries > SMALL_TABLE && entries.size() < peakEntries / 8) {
      entries = new HashMap<>(entries);
      peakEntries = entries.size();
    }
  }

  private void book(Entry entry, int sign) {
    MachineState machine = entry.machine;
    if (entry.takesRoom()) {
      machine.book(entry, sign);
      census.book(entry, sign);
      fleet.changed(machine);
    }
    if (rostersKept) {
      machine.thaw();
      if (sign > 0) {
        machine.roster().add(entry);
      } else {
        machine.roster().remove(entry);
      }
    }
  }
}
