package dev.stowage.core.internal.ledger;

import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import java.util.IdentityHashMap;
import java.util.function.Predicate;

/** How many containers of some kind each machine has. */
public final class Tally {
  private final IdentityHashMap<MachineState, Integer> counts = new IdentityHashMap<>(2);

  void add(MachineState machine, int delta) {
    counts.merge(machine, delta, (count, more) -> count + more == 0 ? null : count + more);
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  /** Sums the counts of the machines that pass the test, per domain. */
  public DomainCounts per(Topology.Domains domains, Predicate<? super MachineState> counted) {
    Sums sums = new Sums(domains);
    counts.forEach(
        (machine, count) -> {
          int domain = domains.of(machine);
          if (domain >= 0 && counted.test(machine)) {
            sums.byDomain[domain] += count;
            sums.total += count;
          }
        });
    return sums;
  }

  private static final class Sums implements DomainCounts {
    private final Topology.Domains domains;
    private final int[] byDomain;
    private long total;

    Sums(Topology.Domains domains) {
      this.domains = domains;
      byDomain = new int[domains.count()];
    }

    @Override
    public int domainOf(MachineView machine) {
      return domains.of((MachineState) machine);
    }

    @Override
    public int countAround(MachineView machine) {
      int domain = domainOf(machine);
      return domain < 0 ? 0 : byDomain[domain];
    }

    @Override
    public long total() {
      return total;
    }
  }
}
