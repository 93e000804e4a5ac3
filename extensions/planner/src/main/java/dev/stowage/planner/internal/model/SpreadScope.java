package dev.stowage.planner.internal.model;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.spi.ContainerView;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The machines and the domains that a spread counts. Many spreads have the same, and share one. */
final class SpreadScope {
  final Domains domains;
  final Set<Integer> eligible = new HashSet<>();

  /** Whether another empty domain can always be bought. */
  final boolean endless;

  private final Spread spread;
  private final Request holder;
  private final List<String> keys;

  /**
   * @param keys those of all the holder's required spreads
   * @param buyable the classes on which the holder could run once they are bought
   */
  SpreadScope(
      Spread spread,
      Request holder,
      List<String> keys,
      Domains domains,
      List<MachineStatus> machines,
      List<BinClass> buyable) {
    this.spread = spread;
    this.holder = holder;
    this.keys = keys;
    this.domains = domains;
    machines.stream()
        .map(MachineStatus::machine)
        .filter(this::counts)
        .forEach(machine -> eligible.add(domains.of(machine)));
    List<BinClass> counted =
        buyable.stream().filter(type -> counts(type.example.machine())).toList();
    counted.forEach(type -> eligible.add(domains.of(type.example.machine())));
    endless = counted.stream().anyMatch(this::eachIsANewDomain);
  }

  /** Equal for spreads that count the same machines. */
  static Object keyOf(Spread spread, Request holder, List<String> keys, List<BinClass> buyable) {
    return List.of(
        spread.topologyKey(),
        keys,
        spread.ignoresMachineSelector() ? Selector.ALL : holder.machineSelector(),
        spread.honorsTaints(),
        spread.honorsTaints() ? holder.tolerations() : List.of(),
        buyable);
  }

  boolean counts(Machine machine) {
    return keys.stream().allMatch(key -> Domains.valueOf(machine, key) != null)
        && spread.counts(holder, new Bare(machine));
  }

  private boolean eachIsANewDomain(BinClass type) {
    Machine model = type.example.machine();
    Machine another = requireNonNull(type.buyable).machine(model.id() + "'");
    return !Objects.equals(
        Domains.valueOf(model, domains.key), Domains.valueOf(another, domains.key));
  }

  /** A machine with nothing on it, for a spread to look at its labels and taints. */
  private record Bare(Machine machine) implements MachineView {
    @Override
    public String id() {
      return machine.id();
    }

    @Override
    public Resources capacity() {
      return machine.capacity();
    }

    @Override
    public Resources free() {
      return machine.capacity();
    }

    @Override
    public Resources estimatedUse() {
      return Resources.NONE;
    }

    @Override
    public Map<String, String> labels() {
      return machine.labels();
    }

    @Override
    public List<Taint> taints() {
      return machine.taints();
    }

    @Override
    public boolean cordoned() {
      return machine.cordoned();
    }

    @Override
    public Map<String, Long> images() {
      return machine.images();
    }

    @Override
    public String gpuModel() {
      return machine.gpuModel();
    }

    @Override
    public int gpuCount() {
      return machine.gpuCount();
    }

    @Override
    public long freeMilliGpu(int device) {
      return GpuRequest.WHOLE;
    }

    @Override
    public int containerCount() {
      return 0;
    }

    @Override
    public List<ContainerView> containers() {
      return List.of();
    }
  }
}
