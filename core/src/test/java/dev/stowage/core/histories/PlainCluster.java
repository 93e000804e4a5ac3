package dev.stowage.core.histories;

import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Subscription;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A copy of a cluster that follows it by subscription, and counts afresh for every question. Its
 * one shortcut is that containers are listed by their label {@code app}.
 */
final class PlainCluster implements ClusterView {
  private final List<PlainMachine> inIdOrder = new ArrayList<>();
  private final Map<String, PlainMachine> byId = new HashMap<>();
  private final Map<String, Set<Container>> byApp = new HashMap<>();
  private final Map<Affinity, Set<Container>> holders = new HashMap<>();

  /** The affinities that select each application, or under "" those that may select any. */
  private final Map<String, Set<Affinity>> towardsApp = new HashMap<>();

  PlainCluster(Cluster cluster) {
    Subscription unused =
        cluster.subscribe(
            snapshot -> {
              snapshot.machines().forEach(status -> put(status.machine()));
              snapshot.containers().forEach(container -> book(container, true));
            },
            changes -> changes.forEach(this::follow));
  }

  List<PlainMachine> all() {
    return inIdOrder;
  }

  private void follow(Change change) {
    if (change instanceof Change.OfContainer container) {
      container.before().ifPresent(before -> book(before, false));
      container.after().ifPresent(after -> book(after, true));
    } else if (change instanceof Change.OfMachine machine) {
      machine.after().ifPresentOrElse(this::put, () -> remove(machine.before().orElseThrow()));
    }
  }

  private void put(Machine machine) {
    PlainMachine known = byId.get(machine.id());
    if (known != null) {
      known.describe(machine);
    } else {
      PlainMachine added = new PlainMachine(machine);
      inIdOrder.add(-1 - indexOf(added), added);
      byId.put(machine.id(), added);
    }
  }

  private void remove(Machine machine) {
    inIdOrder.remove(indexOf(byId.remove(machine.id())));
  }

  private int indexOf(PlainMachine machine) {
    return Collections.binarySearch(inIdOrder, machine, Comparator.comparing(PlainMachine::id));
  }

  private void book(Container container, boolean on) {
    if (!container.state().takesRoom()) {
      return;
    }
    if (on) {
      byId.get(container.machineId()).add(container);
    } else {
      byId.get(container.machineId()).remove(container);
    }
    file(byApp, container.request().labels().getOrDefault("app", ""), container, on);
    for (Affinity affinity : container.request().affinities()) {
      file(holders, affinity, container, on);
      for (String app : appsOf(affinity.containers()).orElse(Set.of(""))) {
        file(towardsApp, app, affinity, holders.containsKey(affinity));
      }
    }
  }

  private static <K, V> void file(Map<K, Set<V>> sets, K key, V value, boolean in) {
    Set<V> set = sets.computeIfAbsent(key, unused -> new HashSet<>());
    if (in) {
      set.add(value);
    } else if (set.remove(value) && set.isEmpty()) {
      sets.remove(key);
    }
  }

  private static Optional<Set<String>> appsOf(Selector containers) {
    return Optional.ofNullable(containers.requiredValues().get("app"));
  }

  @Override
  public List<MachineView> machines() {
    return Collections.unmodifiableList(inIdOrder);
  }

  @Override
  public int machinesWithImage(String image) {
    return (int) inIdOrder.stream().filter(each -> each.images().containsKey(image)).count();
  }

  @Override
  public DomainCounts count(Selector containers, String key, Predicate<MachineView> counted) {
    Counts counts = new Counts(key);
    if (!containers.equals(Selector.NONE)) {
      for (String app : appsOf(containers).orElse(byApp.keySet())) {
        for (Container each : byApp.getOrDefault(app, Set.of())) {
          PlainMachine machine = byId.get(each.machineId());
          if (containers.matches(each.request().labels()) && counted.test(machine)) {
            counts.add(machine);
          }
        }
      }
    }
    return counts;
  }

  @Override
  public Map<Affinity, DomainCounts> affinitiesTowards(RequestView request) {
    Map<Affinity, DomainCounts> found = new HashMap<>();
    for (String app : List.of("", request.labels().getOrDefault("app", ""))) {
      for (Affinity affinity : towardsApp.getOrDefault(app, Set.of())) {
        if (affinity.containers().matches(request.labels())) {
          Counts counts = new Counts(affinity.topologyKey());
          holders.get(affinity).forEach(each -> counts.add(byId.get(each.machineId())));
          found.put(affinity, counts);
        }
      }
    }
    return found;
  }

  private static final class Counts implements DomainCounts {
    private final String key;
    private final Map<String, Integer> byValue = new HashMap<>();
    private final Map<String, Integer> numbers = new HashMap<>();

    Counts(String key) {
      this.key = key;
    }

    void add(MachineView machine) {
      if (machine.label(key) != null) {
        byValue.merge(machine.label(key), 1, Integer::sum);
      }
    }

    @Override
    public int domainOf(MachineView machine) {
      String value = machine.label(key);
      return value == null ? -1 : numbers.computeIfAbsent(value, unused -> numbers.size());
    }

    @Override
    public int countAround(MachineView machine) {
      return byValue.getOrDefault(machine.label(key), 0);
    }

    @Override
    public long total() {
      return byValue.values().stream().mapToLong(count -> count).sum();
    }
  }
}
