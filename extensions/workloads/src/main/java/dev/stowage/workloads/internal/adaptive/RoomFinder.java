package dev.stowage.workloads.internal.adaptive;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.runtime.LedgerWatcher;
import dev.stowage.workloads.internal.runtime.PolicyGuard;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where adaptive applications look for room. */
public final class RoomFinder {
  private final Cluster cluster;
  private final Control control;
  private final LedgerWatcher ledger;
  private final List<MachineType> types;

  public RoomFinder(
      Cluster cluster, Control control, LedgerWatcher ledger, List<MachineType> types) {
    this.cluster = cluster;
    this.control = control;
    this.ledger = ledger;
    this.types = types;
  }

  @Nullable Machine machine(String id) {
    return cluster.machine(id).map(MachineStatus::machine).orElse(null);
  }

  /**
   * @param avoided the machines that get no new container
   */
  CapacityScan scan(WorkerPool pool, Machine centre, Set<String> avoided) {
    return new CapacityScan(
        cluster,
        new Topology(control.rackLabel(), control.zoneLabel()),
        pool,
        leastOf(pool.application),
        centre,
        avoided);
  }

  /** With the constraints that its queue adds. */
  private Request leastOf(AdaptiveApplication application) {
    return control.requestOf(
        application.pallet().toBuilder(application.execution().named(application.name() + "/probe"))
            .build());
  }

  /**
   * Whether a machine would not take even the least container. A policy's veto does not show in a
   * scan.
   */
  boolean refuses(String machineId, AdaptiveApplication application) {
    Request least = leastOf(application);
    String policy = application.pallet().policy().orElse(control.policy());
    Plan plan = Plan.builder().placeAmong(least, policy, List.of(machineId)).build();
    return PolicyGuard.placed(() -> cluster.trial(plan).outcome()).isEmpty();
  }

  /** Those of the present machines, and of each type that may be ordered. */
  Stream<Resources> capacities() {
    return Stream.concat(
        ledger.capacities().stream(), types.stream().map(type -> type.model().capacity()));
  }

  /** Runs an action once. */
  void whenFreed(Runnable action) {
    ledger.whenRoomFrees(action);
  }
}
