package dev.stowage.workloads.internal;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.Collection;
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
  /** Rings run from 0, a machine itself, through its rack and its zone to this. */
  static final int ANYWHERE = 3;

  private final Options options;
  private final Usage usage;
  private final Inbox<List<Change>> inbox = new Inbox<>();
  private final Map<String, Machine> byId = new TreeMap<>();
  private final SetMultimap<String, String> racks = TreeMultimap.create();
  private final SetMultimap<String, String> zones = TreeMultimap.create();
  private final Set<Runnable> awaitingRoom = new LinkedHashSet<>();
  private Consumer<String> onChange = id -> {};

  /** Rises when room is freed, or a machine comes or is described anew. */
  long roomVersion;

  /** The capacity of the machine with the most CPU that there has been. */
  Resources largest = Resources.NONE;

  Machines(Cluster cluster, Options options, Usage usage) {
    this.options = options;
    this.usage = usage;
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
      case 1 -> racks.get(label(centre, options.rackLabel()));
      case 2 -> zones.get(label(centre, options.zoneLabel()));
      default -> byId.keySet();
    };
  }

  int ring(Machine centre, Machine other) {
    String zone = label(centre, options.zoneLabel());
    String rack = label(centre, options.rackLabel());
    if (centre.id().equals(other.id())) {
      return 0;
    }
    if (!zone.equals(label(other, options.zoneLabel()))) {
      return ANYWHERE;
    }
    if (!rack.isEmpty() && rack.equals(label(other, options.rackLabel()))) {
      return 1;
    }
    return zone.isEmpty() ? ANYWHERE : 2;
  }

  private static String label(Machine machine, String key) {
    return machine.labels().getOrDefault(key, "");
  }

  boolean isBehind() {
    return !inbox.isEmpty();
  }

  void catchUp() {
    long before = roomVersion;
    inbox.drain(changes -> changes.forEach(this::follow));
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
    if (!label(machine, options.rackLabel()).isEmpty()) {
      racks.put(label(machine, options.rackLabel()), machine.id());
    }
    if (!label(machine, options.zoneLabel()).isEmpty()) {
      zones.put(label(machine, options.zoneLabel()), machine.id());
    }
  }

  private void remove(Machine machine) {
    byId.remove(machine.id());
    racks.remove(label(machine, options.rackLabel()), machine.id());
    zones.remove(label(machine, options.zoneLabel()), machine.id());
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
