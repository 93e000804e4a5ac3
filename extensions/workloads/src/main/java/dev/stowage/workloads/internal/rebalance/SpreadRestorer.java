package dev.stowage.workloads.internal.rebalance;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.MovePlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds like containers that lie unevenly, and moves them from the fullest domains. Its own counts
 * only say where to look; the ledger judges each move.
 */
final class SpreadRestorer {
  private final Snapshot snapshot;
  private final MoveFinder finder;
  private final MoveExecutor mover;

  /** How many containers one plan asks the scheduler about. */
  private static final int MOST_ASKED = 10_000;

  private record Like(Map<String, String> labels, List<Spread> spreads) {}

  /** One spread of some like containers, which are listed by domain. */
  private record Skew(
      Spread spread, Map<String, Integer> counts, ListMultimap<String, Movable> movable) {}

  private final Map<String, Long> domainCounts = new HashMap<>();
  private int asked;

  SpreadRestorer(Snapshot snapshot, MoveFinder finder, MoveExecutor mover) {
    this.snapshot = snapshot;
    this.finder = finder;
    this.mover = mover;
  }

  List<MovePlan.Move> even(Map<String, String> staying) {
    Map<Like, List<Container>> groups = new LinkedHashMap<>();
    for (MachineStatus machine : snapshot.machines()) {
      for (Container container : machine.containers()) {
        Request request = container.request();
        if (!request.spreads().isEmpty()) {
          groups
              .computeIfAbsent(
                  new Like(request.labels(), request.spreads()), key -> new ArrayList<>())
              .add(container);
        }
      }
    }
    List<Skew> skews = new ArrayList<>();
    groups.forEach(
        (like, containers) -> {
          if (asked < MOST_ASKED
              && containers.stream().noneMatch(each -> mover.isMoving(each.name()))) {
            like.spreads.stream()
                .flatMap(spread -> skewOf(spread, containers).stream())
                .forEach(skews::add);
          }
        });
    return finder.search(
        search -> {
          Set<String> touched = new HashSet<>();
          for (Skew skew : skews) {
            List<String> names = skew.movable.values().stream().map(Movable::name).toList();
            int before = search.moves().size();
            // Moves for one spread change the counts of the next, which waits for another plan.
            if (Collections.disjoint(touched, names)) {
              while (!search.hasDoneEnough() && moveOne(skew, search, staying)) {}
            }
            if (search.moves().size() > before) {
              touched.addAll(names);
            }
          }
          return search.moves();
        });
  }

  private Optional<Skew> skewOf(Spread spread, List<Container> containers) {
    String key = spread.topologyKey();
    Map<String, Integer> counts = new HashMap<>();
    for (Container container : containers) {
      String domain = domainOf(container.machineId(), key);
      if (domain != null) {
        counts.merge(domain, 1, Integer::sum);
      }
    }
    int least =
        counts.isEmpty() || counts.size() < domainCount(key) ? 0 : Collections.min(counts.values());
    if (counts.isEmpty() || Collections.max(counts.values()) - least <= spread.maxSkew()) {
      return Optional.empty();
    }
    ListMultimap<String, Movable> movable = MultimapBuilder.treeKeys().arrayListValues().build();
    for (Container container : containers) {
      String domain = domainOf(container.machineId(), key);
      if (domain != null) {
        asked++;
        movable.put(domain, finder.movable(container, false));
      }
    }
    return Optional.of(new Skew(spread, counts, movable));
  }

  private long domainCount(String key) {
    return domainCounts.computeIfAbsent(
        key,
        unused ->
            snapshot.machines().stream()
                .map(machine -> machine.label(key))
                .filter(Objects::nonNull)
                .distinct()
                .count());
  }

  private @Nullable String domainOf(String machineId, String key) {
    MachineStatus machine = snapshot.machine(machineId).orElse(null);
    return machine == null ? null : machine.label(key);
  }

  /** Says whether to go on. */
  private boolean moveOne(Skew skew, MoveSearch search, Map<String, String> staying) {
    String fullest =
        skew.movable.keySet().stream()
            .max(comparingInt(domain -> skew.counts.getOrDefault(domain, 0)))
            .orElse(null);
    if (fullest == null) {
      return false;
    }
    List<Movable> there = skew.movable.get(fullest);
    Movable container = there.stream().filter(each -> !each.isPinned()).findFirst().orElse(null);
    if (container == null) {
      there.clear();
      return true;
    }
    if (search.suits(container, container.record().machineId())) {
      return false;
    }
    there.remove(container);
    String to = search.targetFor(container, id -> true).orElse(null);
    String domain = to == null ? null : domainOf(to, skew.spread.topologyKey());
    if (to != null
        && domain != null
        && skew.counts.getOrDefault(domain, 0) + 1 < skew.counts.getOrDefault(fullest, 0)
        && search.moveTo(container, to)) {
      skew.counts.merge(fullest, -1, Integer::sum);
      skew.counts.merge(domain, 1, Integer::sum);
      return true;
    }
    staying.put(container.name(), "no machine in an emptier domain can take it");
    return false;
  }
}
