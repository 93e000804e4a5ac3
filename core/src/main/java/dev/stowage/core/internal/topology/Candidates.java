package dev.stowage.core.internal.topology;

import com.google.common.collect.Lists;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Machines among which are all that match a selector, found from the domains of the labels that it
 * needs.
 */
public final class Candidates {
  /** A larger share of the fleet is quicker to pick out of its order than to sort. */
  private static final int SORTED_BELOW_ONE_IN = 32;

  private final int size;
  private final boolean exact;
  private final Supplier<List<MachineState>> inIdOrder;

  private Candidates(int size, boolean exact, Supplier<List<MachineState>> inIdOrder) {
    this.exact = exact;
    this.size = size;
    this.inIdOrder = inIdOrder;
  }

  static Candidates all(Fleet fleet) {
    return new Candidates(fleet.all().size(), true, fleet::inIdOrder);
  }

  private Candidates inexact() {
    return new Candidates(size, false, inIdOrder);
  }

  /** Whether they all match, so that none need be tested. */
  public boolean exact() {
    return exact;
  }

  /** How many there are, or more where two sides of an "or" overlap. Known without listing them. */
  public int size() {
    return size;
  }

  public List<MachineState> inIdOrder() {
    return inIdOrder.get();
  }

  /** Works out a selector's candidates from its parts'. */
  record Finder(Fleet fleet, Function<String, Domains> domainsOf)
      implements Selector.Visitor<Candidates> {
    @Override
    public Candidates in(String key, List<String> values) {
      Domains domains = domainsOf.apply(key);
      List<Candidates> parts = new ArrayList<>(values.size());
      for (String value : values) {
        Domain domain = domains.find(value);
        if (domain != null) {
          parts.add(new Candidates(domain.size(), true, () -> domains.machinesOf(domain)));
        }
      }
      return anyOf(parts);
    }

    @Override
    public Candidates has(String key) {
      Domains domains = domainsOf.apply(key);
      return narrowed(
          domains.machineCount(),
          true,
          () -> merged(Lists.transform(domains.all(), domains::machinesOf)));
    }

    @Override
    public Candidates greaterThan(String key, long bound) {
      return has(key).inexact();
    }

    @Override
    public Candidates lessThan(String key, long bound) {
      return has(key).inexact();
    }

    @Override
    public Candidates not(Candidates negated) {
      return all(fleet).inexact();
    }

    @Override
    public Candidates allOf(List<Candidates> parts) {
      Candidates fewest = all(fleet);
      for (Candidates part : parts) {
        fewest = part.size < fewest.size ? part : fewest;
      }
      return fewest.inexact();
    }

    @Override
    public Candidates anyOf(List<Candidates> parts) {
      return parts.size() == 1
          ? parts.get(0)
          : narrowed(
              parts.stream().mapToLong(Candidates::size).sum(),
              parts.stream().allMatch(Candidates::exact),
              () -> merged(Lists.transform(parts, Candidates::inIdOrder)));
    }

    private Candidates narrowed(long size, boolean exact, Supplier<List<MachineState>> inIdOrder) {
      return size < fleet.all().size()
          ? new Candidates((int) size, exact, inIdOrder)
          : all(fleet).inexact();
    }

    private List<MachineState> merged(List<List<MachineState>> lists) {
      List<MachineState> all = new ArrayList<>();
      lists.forEach(all::addAll);
      if (all.size() > fleet.all().size() / SORTED_BELOW_ONE_IN) {
        BitSet slots = new BitSet(fleet.all().limit());
        all.forEach(machine -> slots.set(machine.slot()));
        return Arrays.stream(fleet.all().positionsInIdOrder())
            .filter(slots::get)
            .mapToObj(fleet.all()::get)
            .toList();
      }
      all.sort(MachineState.BY_ID);
      List<MachineState> distinct = new ArrayList<>(all.size());
      for (int i = 0; i < all.size(); i++) {
        if (i == 0 || all.get(i) != all.get(i - 1)) {
          distinct.add(all.get(i));
        }
      }
      return distinct;
    }
  }
}
