package dev.stowage.core.internal.ledger;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Snapshot;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A snapshot. Its look-up tables are built when first used, outside the cluster's lock. */
public final class FrozenCluster implements Snapshot {
  private final List<FrozenMachine> machines;
  private final long lastIncarnation;
  private final Supplier<ImmutableMap<String, FrozenMachine>> machinesById;
  private final Supplier<ImmutableMap<String, Container>> containersByName;

  FrozenCluster(List<FrozenMachine> machines, long lastIncarnation) {
    this.machines = machines;
    this.lastIncarnation = lastIncarnation;
    machinesById = Suppliers.memoize(() -> Maps.uniqueIndex(machines, FrozenMachine::id));
    containersByName =
        Suppliers.memoize(
            () ->
                Maps.uniqueIndex(
                    machines.stream()
                        .flatMap(machine -> machine.records().stream())
                        .sorted(Comparator.comparingLong(Container::incarnation))
                        .toList(),
                    Container::name));
  }

  long lastIncarnation() {
    return lastIncarnation;
  }

  @Override
  public List<MachineStatus> machines() {
    return Collections.unmodifiableList(machines);
  }

  @Override
  public Optional<MachineStatus> machine(String id) {
    return Optional.ofNullable(machinesById.get().get(id));
  }

  @Override
  public List<Container> containers() {
    return containersByName.get().values().asList();
  }

  @Override
  public Optional<Container> container(String name) {
    return Optional.ofNullable(containersByName.get().get(name));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FrozenCluster that && machines.equals(that.machines);
  }

  @Override
  public int hashCode() {
    return machines.hashCode();
  }

  @Override
  public String toString() {
    return machines.toString();
  }
}
