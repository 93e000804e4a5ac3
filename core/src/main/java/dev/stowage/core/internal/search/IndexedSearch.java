package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.NeighbourRule;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Candidates;
import dev.stowage.core.internal.topology.Domain;
import dev.stowage.core.internal.topology.Domains;
import dev.stowage.core.internal.topology.MachineFilter;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which machines to look at, and through which ranking.
 *
 * <p>It walks one ranking from the top until a machine will do, which is usually within a few
 * steps. If all the best machines are tainted, it turns to a ranking of those that suit the
 * request. If they lie in a zone that a spread rules out, it asks each allowed domain for its best.
 */
final class IndexedSearch implements Search {
  private final Rankings rankings;
  private final Scan scan;
  private final Topology topology;

  IndexedSearch(Rankings rankings, Scan scan, Topology topology) {
    this.rankings = rankings;
    this.scan = scan;
    this.topology = topology;
  }

  @Override
  public @Nullable MachineState best(Admission admission) {
    MachineFilter filter = MachineFilter.ALL;
    Selector selector = admission.request().machineSelector();
    if (!selector.equals(Selector.ALL)) {
      Candidates candidates = topology.candidates(selector);
      if (candidates.size() <= Scan.FEW) {
        return scan.best(admission, candidates);
      }
      // A ranking of most of the fleet would cost nearly as much again as the one of all of it.
      if (candidates.size() <= fleetSize() / 2) {
        filter = MachineFilter.matching(selector);
      }
    }
    try {
      return walk(filter, admission);
    } catch (ScoringFailure maybeOnAnInfeasibleMachine) {
      return scan.best(admission);
    }
  }

  private @Nullable MachineState walk(MachineFilter filter, Admission admission) {
    Rankings.Ranking ranking = rankings.of(filter, admission);
    if (ranking == null) {
      return scan.best(admission);
    }
    Walk walk = new Walk(admission, fleetSize());
    MachineState best = ranking.best(walk);
    if (walk.metTooManyUnsuited()) {
      return walk(MachineFilter.suiting(admission.request()), admission);
    }
    NeighbourRule rule = walk.ruleToSplitBy();
    return rule == null ? best : bestByDomain(rule, admission);
  }

  private @Nullable MachineState bestByDomain(NeighbourRule rule, Admission admission) {
    Domains domains = rule.domains();
    List<@Nullable MachineState> winners = new ArrayList<>();
    for (Domain domain : rule.possibleDomains()) {
      if (rule.admitsDomain(domain.id())) {
        winners.add(
            domain.size() <= Scan.FEW
                ? scan.best(admission, domains.machinesOf(domain))
                : bestMatching(Selector.is(domains.key(), domain.value()), admission));
      }
    }
    if (rule.admitsDomain(Domains.NONE) && domains.machineCount() < fleetSize()) {
      winners.add(bestMatching(Selector.has(domains.key()).negate(), admission));
    }
    return scan.best(
        admission, winners.stream().filter(Objects::nonNull).sorted(MachineState.BY_ID).toList());
  }

  private @Nullable MachineState bestMatching(Selector domain, Admission admission) {
    MachineFilter filter = MachineFilter.suiting(admission.request()).and(domain);
    Rankings.Ranking ranking = rankings.of(filter, admission);
    if (ranking != null) {
      return ranking.best(passed -> false);
    }
    List<MachineState> candidates = topology.candidates(filter.selector()).inIdOrder();
    return scan.best(admission, candidates.stream().filter(filter::matches).toList());
  }

  private int fleetSize() {
    return topology.fleet().all().size();
  }

  @Override
  public void forgetScores() {
    rankings.clear();
  }
}
