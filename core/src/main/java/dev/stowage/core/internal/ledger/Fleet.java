package dev.stowage.core.internal.ledger;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Every machine, by id and by <i>slot</i>: its position in the set of them all. */
public final class Fleet {
  private final Map<String, MachineState> byId = new HashMap<>();
  private final MachineSet all = new MachineSet();
  private final ChangeLog descriptions = new ChangeLog();
  private final IdOrder idOrder = new IdOrder(this::redescribed);

  private final List<MachineState> inIdOrder = new InIdOrder();

  public @Nullable MachineState find(String id) {
    return byId.get(id);
  }

  /** The machines by slot. Only the ledger may change the set. */
  public MachineSet all() {
    return all;
  }

  /** The slots whose machine came, went, or got another description or id rank. */
  public ChangeLog descriptions() {
    return descriptions;
  }

  /** Every machine in id order. The list follows the fleet, and sorts only when it is read. */
  public List<MachineState> inIdOrder() {
    return inIdOrder;
  }

  /** Those of the machines that exist, each once, in id order. */
  public List<MachineState> inIdOrder(Collection<String> ids) {
    List<MachineState> found = new ArrayList<>(ids.size());
    for (String id : ids.size() == 1 ? ids : new HashSet<>(ids)) {
      MachineState machine = find(id);
      if (machine != null) {
        found.add(machine);
      }
    }
    found.sort(MachineState.BY_ID);
    return found;
  }

  void add(MachineState machine) {
    byId.put(machine.id(), machine);
    idOrder.add(machine);
    machine.slot = all.add(machine);
    descriptions.record(machine.slot);
  }

  void remove(MachineState machine) {
    byId.remove(machine.id());
    idOrder.remove(machine);
    all.remove(machine.slot);
    descriptions.record(machine.slot);
  }

  void redescribed(MachineState machine) {
    all.redescribed(machine.slot);
    descriptions.record(machine.slot);
  }

  private final class InIdOrder extends AbstractList<MachineState> implements RandomAccess {
    @Override
    public MachineState get(int index) {
      return all.get(all.positionsInIdOrder()[index]);
    }

    @Override
    public int size() {
      return all.size();
    }
  }
}
