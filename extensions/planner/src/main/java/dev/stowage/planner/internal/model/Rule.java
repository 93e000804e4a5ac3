package dev.stowage.planner.internal.model;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BoundType;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.stowage.core.Machine;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.HashSet;
import java.util.Set;

/**
 * One affinity, anti-affinity or spread, as counts by domain of the items that <i>hold</i> it and
 * the containers that it <i>matches</i>.
 */
public abstract sealed class Rule {
  final Selector selector;
  final Domains domains;
  final Multiset<Integer> holders = HashMultiset.create();
  final Multiset<Integer> matches = HashMultiset.create();

  /** As of the last time that the layout asked. */
  int knownViolations;

  boolean changed;

  Rule(Selector selector, Domains domains) {
    this.selector = selector;
    this.domains = domains;
  }

  /** What the ledger would say of putting an item there now. */
  abstract boolean admits(Profile.Role role, Bin bin);

  /**
   * How far the layout is from one that could be built up in some order. Taking items out can raise
   * this.
   */
  abstract int violations();

  void count(Profile.Role role, Bin bin, int sign) {
    int domain = domains.of(bin);
    if (domain != Domains.NONE && role.holds()) {
      add(holders, domain, sign);
    }
    if (domain != Domains.NONE && role.matches()) {
      countMatch(bin.machine(), domain, sign, role.holds());
    }
  }

  /** Takes in a container that stays. */
  void countFixed(Machine machine) {
    int domain = domains.of(machine);
    if (domain != Domains.NONE) {
      countMatch(machine, domain, 1, false);
    }
  }

  void countMatch(Machine machine, int domain, int sign, boolean holds) {
    add(matches, domain, sign);
  }

  static void add(Multiset<Integer> counts, int key, int sign) {
    counts.setCount(key, counts.count(key) + sign);
  }

  /** Among items alone, since the ledger itself is asked about the containers that stay. */
  static final class Apart extends Rule {
    Apart(Selector selector, Domains domains) {
      super(selector, domains);
    }

    @Override
    boolean admits(Profile.Role role, Bin bin) {
      int domain = domains.of(bin);
      return !(role.holds() && matches.contains(domain))
          && !(role.matches() && holders.contains(domain));
    }

    @Override
    int violations() {
      return 0;
    }

    @Override
    void countFixed(Machine machine) {}
  }

  /** A required affinity. */
  public static final class Together extends Rule {
    /** The matches that do not themselves need one. */
    private final Multiset<Integer> anchors = HashMultiset.create();

    /** The domains that could not take all of the one gang that holds it. */
    final Set<Integer> tooSmall = new HashSet<>();

    Together(Selector selector, Domains domains) {
      super(selector, domains);
    }

    @Override
    boolean admits(Profile.Role role, Bin bin) {
      int domain = domains.of(bin);
      return !role.holds()
          || (domain != Domains.NONE
              && (matches.contains(domain)
                  || (role.matches() && matches.isEmpty() && !tooSmall.contains(domain))));
    }

    @Override
    void countMatch(Machine machine, int domain, int sign, boolean holds) {
      add(matches, domain, sign);
      add(anchors, domain, holds ? 0 : sign);
    }

    /** With no anchor at all, the first of a group that matches itself may found one domain. */
    @Override
    int violations() {
      int unanchored = 0;
      boolean founded = false;
      for (int domain : holders.elementSet()) {
        unanchored += anchors.contains(domain) ? 0 : 1;
        founded |= anchors.isEmpty() && matches.contains(domain);
      }
      return unanchored - (founded ? 1 : 0);
    }
  }

  /** A required spread. */
  public static final class Even extends Rule {
    private final int maxSkew;
    private final SpreadScope scope;

    /** The count of each eligible domain. */
    private final TreeMultiset<Integer> levels = TreeMultiset.create();

    private final int minDomains;

    Even(Spread spread, SpreadScope scope) {
      super(spread.containers(), scope.domains);
      this.maxSkew = spread.maxSkew();
      this.minDomains = spread.minDomains();
      this.scope = scope;
      levels.add(0, scope.eligible.size());
    }

    private boolean hasAnEmptyDomain() {
      return scope.endless || scope.eligible.size() < minDomains;
    }

    private int least() {
      return hasAnEmptyDomain() ? 0 : levels.elementSet().first();
    }

    @Override
    void countMatch(Machine machine, int domain, int sign, boolean holds) {
      if (holds || scope.counts(machine)) {
        if (scope.eligible.contains(domain)) {
          levels.remove(matches.count(domain));
          levels.add(matches.count(domain) + sign);
        }
        add(matches, domain, sign);
      }
    }

    @Override
    boolean admits(Profile.Role role, Bin bin) {
      int domain = domains.of(bin);
      return !role.holds()
          || (domain != Domains.NONE
              && matches.count(domain) + (role.matches() ? 1 : 0) - least() <= maxSkew);
    }

    @Override
    int violations() {
      int most = least() + maxSkew;
      int excess = 0;
      for (int domain : holders.elementSet()) {
        excess += Math.max(0, matches.count(domain) - most);
      }
      return excess;
    }

    /**
     * How many more matches the emptier domains need, if the fullest that has a holder is to be
     * allowed.
     */
    public long shortfall() {
      int floor = holders.elementSet().stream().mapToInt(matches::count).max().orElse(0) - maxSkew;
      if (floor > 0 && hasAnEmptyDomain()) {
        return Long.MAX_VALUE;
      }
      long missing = 0;
      for (Multiset.Entry<Integer> level : levels.headMultiset(floor, BoundType.OPEN).entrySet()) {
        missing += (long) (floor - requireNonNull(level.getElement())) * level.getCount();
      }
      return missing;
    }
  }
}
