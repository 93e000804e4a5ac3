package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.admission.NeighbourRule;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Domain;
import dev.stowage.core.internal.topology.MachineFilter;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Watches a walk down a ranking, and ends it once the machines that it has passed have cost about
 * as much as a narrower ranking would. So a walk never costs much more than the better of the two.
 */
final class Walk implements Predicate<MachineState> {
  /** How many machines of each kind a walk may always pass. */
  private static final int FREE_STEPS = 32;

  /** Domains are asked one by one only if there are this many machines for each. */
  private static final int MACHINES_PER_DOMAIN = 4;

  private final Admission admission;
  private final int fleetSize;

  // Worked out when the first machine is passed, which most walks never do.
  private @Nullable MachineFilter suited;
  private @Nullable NeighbourRule rule;

  private int unsuited;
  private int ruledOut;
  private int mostRuledOut = Integer.MAX_VALUE;

  Walk(Admission admission, int fleetSize) {
    this.admission = admission;
    this.fleetSize = fleetSize;
  }

  /** Hears of a machine that could not take the request, and answers whether to give up. */
  @Override
  public boolean test(MachineState passed) {
    if (suited == null) {
      suited = MachineFilter.suiting(admission.request());
      rule = narrowestRule();
    }
    if (!suited.matches(passed)) {
      unsuited++;
    } else if (rule != null
        && !rule.admits(passed)
        && ++ruledOut == FREE_STEPS + rule.possibleDomainCount()) {
      // By now the walk has cost as much as listing the domains does.
      mostRuledOut = ruledOut + machinesToScan(rule);
    }
    return metTooManyUnsuited() || ruleToSplitBy() != null;
  }

  /** Whether it gave up for the machines that a selector, a taint or a cordon rules out. */
  boolean metTooManyUnsuited() {
    return unsuited > FREE_STEPS;
  }

  /** The rule for whose forbidden domains it gave up, if it did. */
  @Nullable NeighbourRule ruleToSplitBy() {
    return ruledOut > mostRuledOut ? rule : null;
  }

  /** The rule with the fewest domains to ask, unless each has too many. */
  private @Nullable NeighbourRule narrowestRule() {
    NeighbourRule narrowest = null;
    int fewest = fleetSize / MACHINES_PER_DOMAIN;
    for (NeighbourRule each : admission.neighbourRules()) {
      if (each.possibleDomainCount() < fewest) {
        narrowest = each;
        fewest = each.possibleDomainCount();
      }
    }
    return narrowest;
  }

  private static int machinesToScan(NeighbourRule rule) {
    int count = 0;
    for (Domain domain : rule.possibleDomains()) {
      count += domain.size() <= Scan.FEW && rule.admitsDomain(domain.id()) ? domain.size() : 0;
    }
    return count;
  }
}
