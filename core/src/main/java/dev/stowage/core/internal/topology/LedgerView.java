package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The ledger as policies see it during one decision. */
final class LedgerView implements ClusterView {
  private final Ledger ledger;
  private final Topology topology;
  private final FleetSum capacity;
  private final FleetSum reserved;
  private final FleetSum load;

  /** Counted in the place of CPU. */
  private final FleetSum containers;

  LedgerView(Ledger ledger, Topology topology) {
    this.ledger = ledger;
    this.topology = topology;
    capacity = new FleetSum(ledger.fleet(), MachineState::capacity);
    reserved = new FleetSum(ledger.fleet(), MachineState::reserved);
    load = new FleetSum(ledger.fleet(), MachineState::load);
    containers = new FleetSum(ledger.fleet(), machine -> Resources.of(machine.containerCount(), 0));
  }

  @Override
  public List<MachineView> machines() {
    return Collections.unmodifiableList(ledger.fleet().inIdOrder());
  }

  @Override
  public int machinesWithImage(String image) {
    return ledger.machinesWithImage(image);
  }

  @Override
  public DomainCounts count(Selector containers, String topologyKey) {
    return topology.count(containers, topologyKey, MachineFilter.ALL);
  }

  @Override
  public DomainCounts count(
      Selector containers, String topologyKey, Predicate<MachineView> countedMachines) {
    return topology.countWhere(containers, topologyKey, countedMachines);
  }

  @Override
  public Map<Affinity, DomainCounts> affinitiesTowards(RequestView request) {
    return topology.anyAffinityTowards(request.labels())
        ? new LinkedHashMap<>(topology.affinitiesTowards(request.labels(), affinity -> true))
        : new LinkedHashMap<>();
  }

  @Override
  public Resources totalCapacity() {
    return capacity.get();
  }

  @Override
  public Resources totalReserved() {
    return reserved.get();
  }

  @Override
  public Resources totalLoad() {
    return load.get();
  }

  @Override
  public long totalContainers() {
    return containers.get().milliCpu();
  }
}
