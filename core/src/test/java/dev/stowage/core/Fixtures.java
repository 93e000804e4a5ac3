package dev.stowage.core;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import java.util.List;
import java.util.function.Supplier;

/** Short names for what most tests need. */
final class Fixtures {
  private Fixtures() {}

  static Machine machine(String id, int cpu, int memoryMb) {
    return Machine.of(id, Resources.ofUnits(cpu, memoryMb));
  }

  static Request request(String name, int cpu, int memoryMb) {
    return Request.of(name, Resources.ofUnits(cpu, memoryMb));
  }

  static Request.Builder small(String name) {
    return Request.builder(name, Resources.ofUnits(1, 1));
  }

  static Cluster cluster(Machine... machines) {
    return Cluster.of(List.of(machines));
  }

  static Cluster cluster(Supplier<PlacementPolicy> policy, Machine... machines) {
    return Cluster.builder()
        .machines(List.of(machines))
        .policies(Policies.discover().with(policy))
        .build();
  }

  static long freeMilliCpu(Cluster cluster, String machine) {
    return cluster.machine(machine).orElseThrow().free().milliCpu();
  }

  static String machineOf(Outcome outcome) {
    return outcome.orThrow().container().machineId();
  }

  static List<String> codes(Outcome outcome) {
    return ((Refusal) outcome).reasons().stream().map(Reason::code).toList();
  }

  /** A policy with id 100, named "custom". */
  static class Custom implements PlacementPolicy {
    private final ScoreScope scope;
    private final Scorer scorer;

    Custom(ScoreScope scope, Scorer scorer) {
      this.scope = scope;
      this.scorer = scorer;
    }

    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "custom";
    }

    @Override
    public ScoreScope scope() {
      return scope;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return scorer.score(request, machine);
    }
  }
}
