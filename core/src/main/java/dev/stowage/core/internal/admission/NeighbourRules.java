package dev.stowage.core.internal.admission;

import dev.stowage.core.Machine;
import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.LedgerView;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Affinity, anti-affinity and spread, with the counts that they need worked out once a request. */
final class NeighbourRules {
  private NeighbourRules() {}

  static List<NeighbourRule> of(Request request, LedgerView cluster) {
    List<NeighbourRule> rules = new ArrayList<>();
    if (!request.spreads().isEmpty()) {
      addSpreads(request, cluster, rules);
    }
    if (!request.affinities().isEmpty()) {
      addAffinities(request, cluster, rules);
    }
    Map<Affinity, DomainCounts> towards =
        cluster.affinitiesTowards(request, NeighbourRules::forbids);
    for (Affinity affinity : request.affinities()) {
      if (forbids(affinity)) {
        rules.add(
            new Apart(
                affinity,
                cluster.count(affinity.containers(), affinity.topologyKey(), machine -> true),
                towards.remove(affinity)));
      }
    }
    towards.forEach((affinity, holders) -> rules.add(new Apart(affinity, null, holders)));
    return rules;
  }

  private static boolean forbids(Affinity affinity) {
    return affinity.required() && affinity.apart();
  }

  private static void addAffinities(
      Request request, LedgerView cluster, List<NeighbourRule> rules) {
    List<Affinity> required =
        request.affinities().stream().filter(each -> each.required() && !each.apart()).toList();
    Selector all =
        required.stream().map(Affinity::containers).distinct().reduce(Selector.ALL, Selector::and);
    Map<String, DomainCounts> byKey = new LinkedHashMap<>();
    for (Affinity affinity : required) {
      byKey.computeIfAbsent(
          affinity.topologyKey(), key -> cluster.count(all, key, machine -> true));
    }
    boolean first =
        byKey.values().stream().allMatch(counts -> counts.total() == 0)
            && all.matches(request.labels());
    byKey.forEach((key, counts) -> rules.add(new Together(all, key, counts, first)));
  }

  private static void addSpreads(Request request, LedgerView cluster, List<NeighbourRule> rules) {
    List<Spread> required = request.spreads().stream().filter(Spread::required).toList();
    DomainCounts[] keys =
        required.stream()
            .map(spread -> cluster.count(Selector.NONE, spread.topologyKey(), machine -> true))
            .toArray(DomainCounts[]::new);
    for (Spread spread : required) {
      Predicate<MachineView> counted =
          machine -> hasAll(keys, machine) && spread.counts(request, machine);
      DomainCounts counts = cluster.count(spread.containers(), spread.topologyKey(), counted);
      BitSet domains = new BitSet();
      int fewest = Integer.MAX_VALUE;
      for (MachineView machine : cluster.machines()) {
        int domain = counts.domainOf(machine);
        if (domain >= 0 && !domains.get(domain) && counted.test(machine)) {
          domains.set(domain);
          fewest = Math.min(fewest, counts.countAround(machine));
        }
      }
      int self = spread.containers().matches(request.labels()) ? 1 : 0;
      rules.add(
          new Even(spread, counts, self, domains.cardinality() < spread.minDomains() ? 0 : fewest));
    }
  }

  private static boolean hasAll(DomainCounts[] keys, MachineView machine) {
    for (DomainCounts key : keys) {
      if (key.domainOf(machine) < 0) {
        return false;
      }
    }
    return true;
  }

  private static Reason missingKey(String key) {
    return Obstacle.lasting("missing-topology-key", () -> "has no label " + key);
  }

  private static String domain(String key, Machine machine) {
    return key.equals(MachineView.ID_KEY) ? "this machine" : key + "=" + machine.labels().get(key);
  }

  private static String containers(int count) {
    return count + (count == 1 ? " container" : " containers");
  }

  /** With {@code first}, nothing matches yet but the request itself, so any domain will do. */
  private record Together(Selector containers, String key, DomainCounts counts, boolean first)
      implements NeighbourRule {
    @Override
    public boolean admits(MachineState machine) {
      return first ? couldEverAdmit(machine) : counts.countAround(machine) > 0;
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      String where = domain(key, machine.machine());
      return couldEverAdmit(machine)
          ? Obstacle.of("affinity", () -> where + " has no container with " + containers)
          : missingKey(key);
    }

    @Override
    public boolean couldEverAdmit(MachineState machine) {
      return counts.domainOf(machine) >= 0;
    }
  }

  /**
   * An anti-affinity of the request against the {@code selected}, of its {@code holders} against
   * the request, or as among replicas, both.
   */
  private record Apart(
      Affinity affinity, @Nullable DomainCounts selected, @Nullable DomainCounts holders)
      implements NeighbourRule {
    @Override
    public boolean admits(MachineState machine) {
      return around(selected, machine) == 0 && around(holders, machine) == 0;
    }

    private static int around(@Nullable DomainCounts counts, MachineState machine) {
      return counts == null ? 0 : counts.countAround(machine);
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      String where = domain(affinity.topologyKey(), machine.machine());
      int shunned = around(selected, machine);
      int shunning = around(holders, machine);
      return shunned > 0
          ? Obstacle.of(
              "anti-affinity",
              () -> where + " has " + containers(shunned) + " with " + affinity.containers())
          : Obstacle.of(
              "others-anti-affinity",
              () ->
                  where
                      + " has "
                      + containers(shunning)
                      + " that must be apart from "
                      + affinity.containers());
    }

    @Override
    public boolean couldEverAdmit(MachineState machine) {
      return true;
    }
  }

  private record Even(Spread spread, DomainCounts counts, int self, int fewest)
      implements NeighbourRule {
    @Override
    public boolean admits(MachineState machine) {
      return couldEverAdmit(machine)
          && counts.countAround(machine) + self - fewest <= spread.maxSkew();
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      if (!couldEverAdmit(machine)) {
        return missingKey(spread.topologyKey());
      }
      String where = domain(spread.topologyKey(), machine.machine());
      int after = counts.countAround(machine) + self;
      return Obstacle.of(
          "spread",
          () ->
              "%s would have %s against %s in the emptiest domain, and the skew allowed is %s"
                  .formatted(where, after, fewest, spread.maxSkew()));
    }

    @Override
    public boolean couldEverAdmit(MachineState machine) {
      return counts.domainOf(machine) >= 0;
    }
  }
}
