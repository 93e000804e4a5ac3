package dev.stowage.core.internal.ledger;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.stowage.spi.HostPort;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One machine's host ports, by number, since a container may bind a range of thousands. */
final class BoundPorts {
  private record Bound(HostPort port, ContainerRecord holder) {}

  private final ListMultimap<Integer, Bound> byNumber = ArrayListMultimap.create(2, 1);

  void add(ContainerRecord holder) {
    holder.request().ports().forEach(port -> byNumber.put(port.number(), new Bound(port, holder)));
  }

  void remove(ContainerRecord holder) {
    for (HostPort port : holder.request().ports()) {
      byNumber.get(port.number()).removeIf(bound -> bound.holder.name().equals(holder.name()));
    }
  }

  /** The oldest container that binds a conflicting port. */
  @Nullable ContainerRecord holderOf(HostPort port) {
    if (!byNumber.containsKey(port.number())) {
      return null;
    }
    return byNumber.get(port.number()).stream()
        .filter(bound -> bound.port.conflictsWith(port))
        .map(Bound::holder)
        .min(Comparator.comparingLong(ContainerRecord::incarnation))
        .orElse(null);
  }
}
