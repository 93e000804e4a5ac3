package dev.stowage.spi;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The cluster during one decision. A <i>domain</i> is the machines that share a value of a topology
 * key, such as one zone. Counts are kept up to date, so asking does not walk the containers.
 */
public interface ClusterView {
  /** Every machine, in id order. */
  List<MachineView> machines();

  /** How many machines list this among their {@linkplain MachineView#images images}. */
  int machinesWithImage(String image);

  /** Counts the selected containers per domain. */
  default DomainCounts count(Selector containers, String topologyKey) {
    return count(containers, topologyKey, machine -> true);
  }

  /**
   * Counts, per domain, the selected containers that are on machines which pass the test. This asks
   * about each machine that has such a container.
   */
  DomainCounts count(
      Selector containers, String topologyKey, Predicate<MachineView> countedMachines);

  /**
   * Other containers' affinities that select this request, each with the count of the containers
   * that have it, per domain of its topology key.
   */
  Map<Affinity, DomainCounts> affinitiesTowards(RequestView request);

  /**
   * The sum of the machines' capacities. The engine keeps this total and the next three up to date,
   * so asking does not walk the machines. An amount that would overflow stops at {@link
   * Long#MAX_VALUE}.
   */
  default Resources totalCapacity() {
    return sum(MachineView::capacity);
  }

  /** The sum of what is {@linkplain MachineView#reserved reserved} on the machines. */
  default Resources totalReserved() {
    return sum(MachineView::reserved);
  }

  /** The sum of the machines' {@linkplain MachineView#load loads}. */
  default Resources totalLoad() {
    return sum(MachineView::load);
  }

  /** How many containers take room on the machines. */
  default long totalContainers() {
    return machines().stream().mapToLong(MachineView::containerCount).sum();
  }

  private Resources sum(Function<MachineView, Resources> amounts) {
    return machines().stream().map(amounts).reduce(Resources.NONE, Resources::saturatedPlus);
  }
}
