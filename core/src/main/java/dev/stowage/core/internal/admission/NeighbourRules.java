package dev.stowage.core.internal.admission;

import dev.stowage.core.Machine;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Domain;
import dev.stowage.core.internal.topology.DomainTally;
import dev.stowage.core.internal.topology.Domains;
import dev.stowage.core.internal.topology.MachineFilter;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Affinity, anti-affinity and spread, over the counts that the topology keeps. */
final class NeighbourRules {
  private NeighbourRules() {}

  static List<NeighbourRule> of(Request request, Topology topology) {
    List<NeighbourRule> rules = new ArrayList<>(2);
    addSpreads(request, topology, rules);
    addAffinities(request, topology, rules);
    Map<Affinity, DomainTally> towards =
        topology.affinitiesTowards(request.labels(), NeighbourRules::forbids);
    for (Affinity affinity : request.affinities()) {
      if (forbids(affinity)) {
        DomainTally selected =
            topology.count(affinity.containers(), affinity.topologyKey(), MachineFilter.ALL);
        rules.add(new Apart(affinity, selected.domains(), selected, towards.remove(affinity)));
      }
    }
    towards.forEach(
        (affinity, holders) -> rules.add(new Apart(affinity, holders.domains(), null, holders)));
    return rules;
  }

  private static boolean forbids(Affinity affinity) {
    return affinity.required() && affinity.apart();
  }

  private static void addAffinities(Request request, Topology topology, List<NeighbourRule> rules) {
    List<Affinity> required = new ArrayList<>(request.affinities());
    required.removeIf(each -> !each.required() || each.apart());
    if (required.isEmpty()) {
      return;
    }
    Selector all =
        required.stream().map(Affinity::containers).distinct().reduce(Selector.ALL, Selector::and);
    List<DomainTally> byKey =
        required.stream()
            .map(Affinity::topologyKey)
            .distinct()
            .map(key -> topology.count(all, key, MachineFilter.ALL))
            .toList();
    boolean first =
        byKey.stream().allMatch(counts -> counts.total() == 0) && all.matches(request.labels());
    byKey.forEach(counts -> rules.add(new Together(all, counts, first)));
  }

  private static void addSpreads(Request request, Topology topology, List<NeighbourRule> rules) {
    for (Spread spread : request.spreads()) {
      if (spread.required()) {
        MachineFilter counted = countedBy(spread, request, topology);
        DomainTally counts = topology.count(spread.containers(), spread.topologyKey(), counted);
        int domains = topology.domainCount(spread.topologyKey(), counted);
        int self = spread.containers().matches(request.labels()) ? 1 : 0;
        int fewest = domains < spread.minDomains() ? 0 : counts.leastAmong(domains);
        rules.add(new Even(spread, counts, self, fewest));
      }
    }
  }

  /** A machine counts only if it also has the keys of the request's other required spreads. */
  private static MachineFilter countedBy(Spread spread, Request request, Topology topology) {
    MachineFilter counted = MachineFilter.countedBy(spread, request);
    // Only if there is such a machine, as a filter that passes all needs no index.
    if (!topology.domains(MachineView.DRAINING_KEY).all().isEmpty()) {
      counted = counted.and(Selector.has(MachineView.DRAINING_KEY).negate());
    }
    for (Spread other : request.spreads()) {
      String key = other.topologyKey();
      if (other.required() && !key.equals(spread.topologyKey())) {
        counted = counted.and(Selector.has(key));
      }
    }
    return counted;
  }

  private static Reason missingKey(String key) {
    return Obstacle.lasting(ReasonCodes.MISSING_TOPOLOGY_KEY, () -> "has no label " + key);
  }

  private static String domain(String key, Machine machine) {
    return key.equals(MachineView.ID_KEY) ? "this machine" : key + "=" + machine.labels().get(key);
  }

  private static String containers(int count) {
    return count + (count == 1 ? " container" : " containers");
  }

  /** With {@code first}, nothing matches yet but the request itself, so any domain will do. */
  private record Together(Selector containers, DomainTally counts, boolean first)
      implements NeighbourRule {
    @Override
    public Domains domains() {
      return counts.domains();
    }

    @Override
    public boolean admitsDomain(int domain) {
      return first ? domain != Domains.NONE : counts.countIn(domain) > 0;
    }

    @Override
    public List<Domain> possibleDomains() {
      return first ? domains().all() : counts.occupied();
    }

    @Override
    public int possibleDomainCount() {
      return first ? domains().all().size() : counts.occupiedCount();
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      String where = domain(domains().key(), machine.machine());

      return couldEverAdmit(machine)
          ? Obstacle.of(ReasonCodes.AFFINITY, () -> where + " has no container with " + containers)
          : missingKey(domains().key());
    }
  }

  /**
   * An anti-affinity of the request against the {@code selected}, of its {@code holders} against
   * the request, or as among replicas, both.
   */
  private record Apart(
      Affinity affinity,
      Domains domains,
      @Nullable DomainTally selected,
      @Nullable DomainTally holders)
      implements NeighbourRule {
    @Override
    public boolean admitsDomain(int domain) {
      return countIn(selected, domain) == 0 && countIn(holders, domain) == 0;
    }

    private static int countIn(@Nullable DomainTally counts, int domain) {
      return counts == null ? 0 : counts.countIn(domain);
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      String where = domain(affinity.topologyKey(), machine.machine());
      int shunned = countIn(selected, domains.of(machine));
      int shunning = countIn(holders, domains.of(machine));
      return shunned > 0
          ? Obstacle.of(
              ReasonCodes.ANTI_AFFINITY,
              () -> where + " has " + containers(shunned) + " with " + affinity.containers())
          : Obstacle.of(
              ReasonCodes.OTHERS_ANTI_AFFINITY,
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

  private record Even(Spread spread, DomainTally counts, int self, int fewest)
      implements NeighbourRule {
    @Override
    public Domains domains() {
      return counts.domains();
    }

    @Override
    public boolean admitsDomain(int domain) {
      return domain != Domains.NONE && counts.countIn(domain) + self - fewest <= spread.maxSkew();
    }

    @Override
    public Reason reasonAgainst(MachineState machine) {
      if (!couldEverAdmit(machine)) {
        return missingKey(spread.topologyKey());
      }
      String where = domain(spread.topologyKey(), machine.machine());
      int after = counts.countAround(machine) + self;
      return Obstacle.of(
          ReasonCodes.SPREAD,
          () ->
              "%s would have %s against %s in the emptiest domain, and the skew allowed is %s"
                  .formatted(where, after, fewest, spread.maxSkew()));
    }
  }
}
