package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The cluster's machines, as of the changes that have been followed. */
final class Fleet {
  /** Where totals stop, so that adding a request to one cannot overflow. */
  static final long MOST = 1L << 62;

  private final String rackLabel;
  private final Map<String, Node> nodes = new HashMap<>();

  /** By id and not by age, so that a restored scheduler decides the same. */
  private final Map<String, Node> inOrder = new TreeMap<>();

  private final SetMultimap<String, String> racks = LinkedHashMultimap.create();

  /** Machines that were added again, and given work, before their removal had been followed. */
  private final Map<String, Node> returning = new HashMap<>();

  private final BigInteger[] totals = {BigInteger.ZERO, BigInteger.ZERO, BigInteger.ZERO};

  /** The machines that have yet to report since a restart. */
  final Set<String> unreported = new HashSet<>();

  private Resources capacity = Resources.NONE;
  private Resources largest = Resources.NONE;
  private long version;

  Fleet(String rackLabel) {
    this.rackLabel = rackLabel;
  }

  @Nullable Node find(String id) {
    return nodes.get(id);
  }

  /**
   * Another thread may just have added it. Its description is then among the changes still to
   * follow.
   */
  Node get(String id) {
    Node node = nodes.get(id);
    return node != null ? node : put(Machine.of(id, Resources.NONE));
  }

  Collection<Node> nodes() {
    return inOrder.values();
  }

  Resources capacity() {
    return capacity;
  }

  /** The most of each resource that any machine has had. */
  Resources largest() {
    return largest;
  }

  /** Rises when a machine comes, goes or is described anew. */
  long version() {
    return version;
  }

  @Nullable String rackOf(Node node) {
    return node.machine.labels().get(rackLabel);
  }

  Set<String> machinesIn(String rack) {
    return racks.get(rack);
  }

  Node put(Machine machine) {
    Node node = nodes.get(machine.id());
    if (node == null) {
      node = Objects.requireNonNullElseGet(returning.remove(machine.id()), () -> new Node(machine));
      node.machine = machine;
      node.free = Dimension.only(machine.capacity());
      nodes.put(node.id, node);
      inOrder.put(node.id, node);
    } else {
      uncount(node);
      node.free =
          node.free
              .minus(Dimension.only(node.machine.capacity()))
              .plus(Dimension.only(machine.capacity()));
      node.machine = machine;
    }
    String rack = rackOf(node);
    if (rack != null) {
      racks.put(rack, node.id);
    }
    largest = Dimension.each(each -> Math.max(each.of(largest), each.of(machine.capacity())));
    addToTotals(machine, 1);
    return node;
  }

  void remove(String id) {
    Node node = requireNonNull(nodes.remove(id));
    inOrder.remove(id);
    unreported.remove(id);
    uncount(node);
    if (!node.tasks.isEmpty() || !node.reservations.isEmpty()) {
      returning.put(id, node);
    }
  }

  private void uncount(Node node) {
    racks.remove(rackOf(node), node.id);
    addToTotals(node.machine, -1);
  }

  private void addToTotals(Machine machine, int sign) {
    for (Dimension each : Dimension.ALL) {
      totals[each.index()] =
          totals[each.index()].add(BigInteger.valueOf(sign * each.of(machine.capacity())));
    }
    capacity =
        Dimension.each(each -> totals[each.index()].min(BigInteger.valueOf(MOST)).longValue());
    version++;
  }

  /**
   * Whether the empty machines have the amounts for a whole gang. Constraints are not looked at.
   */
  boolean largeEnoughFor(Job gang) {
    return Dimension.fits(gang.amounts, capacity)
        && gang.kinds().stream().allMatch(kind -> largeEnoughFor(kind.get(0).amounts, kind.size()));
  }

  private boolean largeEnoughFor(Resources member, int count) {
    long missing = count;
    for (Node node : nodes.values()) {
      long copies = node.machine.maxContainers();
      for (Dimension each : Dimension.ALL) {
        if (each.of(member) > 0) {
          copies = Math.min(copies, each.of(node.machine.capacity()) / each.of(member));
        }
      }
      missing -= copies;
      if (missing <= 0) {
        return true;
      }
    }
    return false;
  }
}
