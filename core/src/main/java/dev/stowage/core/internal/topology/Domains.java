package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The domains of one label key. A machine joins or leaves its domain in constant time. */
public final class Domains {
  /** In place of a domain's id, for a machine without the key. */
  public static final int NONE = -1;

  private final String key;
  private final Map<String, Domain> byValue = new HashMap<>();
  private final List<Domain> all = new ArrayList<>();
  private final List<Domain> byId = new ArrayList<>();
  private final Deque<Integer> spareIds = new ArrayDeque<>();

  // By slot: the id of the machine's domain, and its index among that domain's members.
  private int[] ids = {};
  private int[] indexes = {};

  /** By id, a domain's index in {@link #all}. */
  private int[] numbers = {};

  private int machineCount;

  Domains(String key, Fleet fleet) {
    this.key = key;
    fleet.inIdOrder().forEach(this::add);
  }

  public String key() {
    return key;
  }

  /** The id of the machine's domain, or {@link #NONE}. */
  public int of(MachineState machine) {
    return ids[machine.slot()];
  }

  /** Those that have a machine, in no meaningful order. */
  public List<Domain> all() {
    return Collections.unmodifiableList(all);
  }

  /** How many machines have the key. */
  public int machineCount() {
    return machineCount;
  }

  /** A domain's machines, in id order. */
  public List<MachineState> machinesOf(Domain domain) {
    if (!domain.sorted) {
      domain.members.sort(MachineState.BY_ID);
      for (int index = 0; index < domain.size(); index++) {
        indexes[domain.members.get(index).slot()] = index;
      }
      domain.sorted = true;
    }
    return Collections.unmodifiableList(domain.members);
  }

  @Nullable Domain find(String value) {
    return byValue.get(value);
  }

  Domain withId(int id) {
    return byId.get(id);
  }

  /** Unlike an id, always below the number of domains, as policies may use it to index an array. */
  int numberOf(MachineState machine) {
    int id = of(machine);
    return id == NONE ? NONE : numbers[id];
  }

  void add(MachineState machine) {
    int slot = machine.slot();
    if (slot >= ids.length) {
      ids = Arrays.copyOf(ids, Math.max(slot + 1, 2 * ids.length));
      indexes = Arrays.copyOf(indexes, ids.length);
    }
    String value = machine.label(key);
    if (value == null) {
      ids[slot] = NONE;
      return;
    }
    Domain domain = byValue.computeIfAbsent(value, this::open);
    ids[slot] = domain.id();
    indexes[slot] = domain.size();
    domain.sorted = domain.members.isEmpty();
    domain.members.add(machine);
    machineCount++;
  }

  void remove(MachineState machine) {
    if (of(machine) == NONE) {
      return;
    }
    Domain domain = withId(of(machine));
    MachineState last = domain.members.remove(domain.size() - 1);
    if (last != machine) {
      indexes[last.slot()] = indexes[machine.slot()];
      domain.members.set(indexes[last.slot()], last);
      domain.sorted = false;
    }
    machineCount--;
    if (domain.members.isEmpty()) {
      close(domain);
    }
  }

  private Domain open(String value) {
    Domain domain = new Domain(value, spareIds.isEmpty() ? byId.size() : spareIds.pop());
    if (domain.id() == byId.size()) {
      byId.add(domain);
    } else {
      byId.set(domain.id(), domain);
    }
    if (domain.id() == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * numbers.length + 1);
    }
    numbers[domain.id()] = all.size();
    all.add(domain);
    return domain;
  }

  private void close(Domain domain) {
    byValue.remove(domain.value());
    spareIds.push(domain.id());
    Domain last = all.remove(all.size() - 1);
    if (last != domain) {
      numbers[last.id()] = numbers[domain.id()];
      all.set(numbers[last.id()], last);
    }
  }
}
