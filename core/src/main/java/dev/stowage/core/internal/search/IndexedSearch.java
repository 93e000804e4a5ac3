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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which machines to look at, and through which ranking.
 *
 * <p>It walks one ranking from the top until a machine will do, which is usually within a few
 * steps. But all the best machines may be tainted, or lie in a zone that a spread rules out. So
 * when the walk has cost about as much as asking each allowed domain would, it asks those instead,
 * each through a ranking of just its machines that suit the request.
 */
final class IndexedSearch implements Search {
  /** Up to this many machines are scanned, as that is no slower than keeping them ranked. */
  private static final int FEW = 64;

  /** How many unsuitable machines a walk may always pass. */
  private static final int PATIENCE = 32;

  /** Domains are asked one by one only if there are this many machines for each. */
  private static final int MACHINES_PER_DOMAIN = 4;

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
    try {
      return indexed(admission);
    } catch (RuntimeException maybeOnAnInfeasibleMachine) {
      // The scan scores only feasible machines, and throws again if it was one of those.
      return scan.best(admission);
    }
  }

  private @Nullable MachineState indexed(Admission admission) {
    MachineFilter filter = MachineFilter.ALL;
    Selector selector = admission.request().machineSelector();
    if (!selector.equals(Selector.ALL)) {
      Candidates candidates = topology.candidates(selector);
      if (candidates.size() <= FEW) {
        return scan.best(admission, candidates);
      }
      // A ranking of most of the fleet would cost nearly as much again as the one of all of it.
      if (candidates.size() <= topology.fleet().all().size() / 2) {
        filter = MachineFilter.matching(selector);
      }
    }
    Rankings.Ranking ranking = rankings.of(filter, admission);
    if (ranking == null) {
      return scan.best(admission);
    }
    Walk walk = new Walk(admission);
    MachineState best = ranking.best(walk);
    return walk.gaveUp ? bestByDomain(admission, narrowestRule(admission)) : best;
  }

  /** Counts the machines that a walk passes and that {@link #bestByDomain} would not have met. */
  private final class Walk implements Predicate<MachineState> {
    private final Admission admission;
    private @Nullable MachineFilter suited;
    private @Nullable NeighbourRule rule;
    private int stepsLeft;
    boolean gaveUp;

    Walk(Admission admission) {
      this.admission = admission;
    }

    @Override
    public boolean test(MachineState passed) {
      if (suited == null) {
        suited = MachineFilter.suiting(admission.request());
        rule = narrowestRule(admission);
        stepsLeft = PATIENCE + (rule == null ? 0 : rule.possibleDomainCount());
      }
      if ((rule != null && !rule.admits(passed)) || !suited.matches(passed)) {
        gaveUp = --stepsLeft < 0;
      }
      return gaveUp;
    }
  }

  /** The rule with the fewest domains to ask, unless each has too many. */
  private @Nullable NeighbourRule narrowestRule(Admission admission) {
    NeighbourRule narrowest = null;
    int fewest = topology.fleet().all().size() / MACHINES_PER_DOMAIN;
    for (NeighbourRule rule : admission.neighbourRules()) {
      if (rule.possibleDomainCount() < fewest) {
        narrowest = rule;
        fewest = rule.possibleDomainCount();
      }
    }
    return narrowest;
  }

  private @Nullable MachineState bestByDomain(Admission admission, @Nullable NeighbourRule rule) {
    MachineFilter suited = MachineFilter.suiting(admission.request());
    if (rule == null) {
      return bestOf(suited, admission);
    }
    Domains domains = rule.domains();
    List<MachineState> finalists = new ArrayList<>();
    List<Selector> ranked = new ArrayList<>();
    for (Domain domain : rule.possibleDomains()) {
      if (!rule.admitsDomain(domain.id())) {
        continue;
      }
      if (domain.size() <= FEW) {
        finalists.addAll(domains.machinesOf(domain));
      } else {
        ranked.add(Selector.is(domains.key(), domain.value()));
      }
    }
    if (rule.admitsDomain(Domains.NONE) && domains.machineCount() < topology.fleet().all().size()) {
      ranked.add(Selector.has(domains.key()).negate());
    }
    for (Selector domain : ranked) {
      MachineState best = bestOf(suited.and(domain), admission);
      if (best != null) {
        finalists.add(best);
      }
    }
    finalists.sort(MachineState.BY_ID);
    return scan.best(admission, finalists);
  }

  private @Nullable MachineState bestOf(MachineFilter filter, Admission admission) {
    Rankings.Ranking ranking = rankings.of(filter, admission);
    if (ranking != null) {
      return ranking.best(passed -> false);
    }
    List<MachineState> candidates = topology.candidates(filter.selector()).inIdOrder();
    return scan.best(admission, candidates.stream().filter(filter::matches).toList());
  }

  @Override
  public void forgetScores() {
    rankings.clear();
  }
}
