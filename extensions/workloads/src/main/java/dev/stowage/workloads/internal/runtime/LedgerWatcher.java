package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.shared.Steerable;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows the ledger: which machines share a rack or a zone, and where anything has changed. */
final class Machines {
  private final Steerable scheduler;
  private final Topology topology;
  private final Usage usage;
  private final Inbox<List<Change>> inbox = new Inbox<>();
  private final Map<ContainerId, Resources> useFromHeartbeats =
      Collections.synchronizedMap(new LinkedHashMap<>());
  private final Map<String, Machine> byId = new TreeMap<>();
  private final SetMultimap<String, String> racks = TreeMultimap.create();
  private final SetMultimap<String, String> zones = TreeMultimap.create();
  private final Set<Runnable> awaitingRoom = new LinkedHashSet<>();
  private Consumer<String> onChange = id -> {};

  /** Rises when room is freed, or a machine comes or is described anew. */
  long roomVersion;

  /** The capacity of the machine with the most CPU that there has been. */
  Resources largest = Resources.NONE;

  Machines(Steerable scheduler, Usage usage) {
    this.scheduler = scheduler;
    this.topology = scheduler.topology();
    this.usage = usage;
    scheduler.onMeasuredUse(useFromHeartbeats::put);
    Cluster cluster = scheduler.cluster();
    // The what-if holds the cluster's lock, so that no change falls between the two calls.
    Snapshot snapshot =
        cluster.whatIf(
            unused -> {
              cluster.addListener(inbox::add);
              return cluster.snapshot();
            });
    snapshot.machines().forEach(status -> add(status.machine()));
  }

  /** Tells of each machine that there is, and from now on of each that changes, comes or goes. */
  void watch(Consumer<String> watcher) {
    onChange = watcher;
    byId.keySet().forEach(watcher);
  }

  /** Runs an action once. */
  void whenRoomFrees(Runnable action) {
    awaitingRoom.add(action);
  }

  @Nullable Machine find(String id) {
    return byId.get(id);
  }

  Collection<Machine> all() {
    return byId.values();
  }

  /** The ids of the machines in a ring around one, and perhaps some of the inner rings. */
  Set<String> around(Machine centre, int ring) {
    return switch (ring) {
      case 0 -> Set.of(centre.id());
      case 1 -> racks.get(topology.rackOf(centre));
      case 2 -> zones.get(topology.zoneOf(centre));
      default -> byId.keySet();
    };
  }

  void reportUse(ContainerId container, Resources use) {
    Optional<Container> record =
        scheduler.cluster().container(container.name()).filter(each -> each.state().takesRoom());
    // A recovered run has another incarnation in the ledger than on its machine.
    if (record.isPresent()
        && (record.get().incarnation() == container.incarnation()
            || scheduler
                .status(container.name())
                .flatMap(WorkStatus::container)
                .map(ContainerId::of)
                .equals(Optional.of(container)))) {
      usage.report(record.get(), use);
    }
  }

  boolean isBehind() {
    return !inbox.isEmpty();
  }

  void catchUp() {
    long before = roomVersion;
    inbox.drain(changes -> changes.forEach(this::follow));
    // From a copy, as the scheduler's lock must not be awaited while the map's is held.
    List.copyOf(useFromHeartbeats.keySet())
        .forEach(id -> reportUse(id, requireNonNull(useFromHeartbeats.remove(id))));
    if (roomVersion != before && !awaitingRoom.isEmpty()) {
      List<Runnable> actions = List.copyOf(awaitingRoom);
      awaitingRoom.clear();
      actions.forEach(Runnable::run);
    }
  }

  private void follow(Change change) {
    if (change instanceof Change.OfMachine machine) {
      machine.before().ifPresent(this::remove);
      machine.after().ifPresent(this::add);
      roomVersion += machine.after().isPresent() ? 1 : 0;
      onChange.accept(machine.after().or(machine::before).orElseThrow().id());
    } else if (change instanceof Change.OfContainer container) {
      Optional<Container> was = container.before().filter(each -> each.state().takesRoom());
      Optional<Container> now = container.after().filter(each -> each.state().takesRoom());
      if (was.isPresent()) {
        roomVersion++;
        if (now.isEmpty()) {
          usage.forget(ContainerId.of(was.get()));
        }
      }
      now.or(() -> was).ifPresent(each -> onChange.accept(each.machineId()));
    }
  }

  private void add(Machine machine) {
    byId.put(machine.id(), machine);
    largest = machine.capacity().milliCpu() > largest.milliCpu() ? machine.capacity() : largest;
    if (!topology.rackOf(machine).isEmpty()) {
      racks.put(topology.rackOf(machine), machine.id());
    }
    if (!topology.zoneOf(machine).isEmpty()) {
      zones.put(topology.zoneOf(machine), machine.id());
    }
  }

  private void remove(Machine machine) {
    byId.remove(machine.id());
    racks.remove(topology.rackOf(machine), machine.id());
    zones.remove(topology.zoneOf(machine), machine.id());
  }

  /** The largest share of any resource that is reserved. */
  static double fullness(MachineView machine) {
    return share(machine.reserved(), machine.capacity());
  }

  static double share(Resources part, Resources whole) {
    double most = 0;
    for (String resource : whole.names()) {
      most = Math.max(most, (double) part.get(resource) / whole.get(resource));
    }
    return most;
  }
}
