package dev.stowage.scheduler.internal.waiting;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An upper bound on how many of a refused gang's members the machines have the amounts for. Trying
 * a gang takes time in its size, and keeping this bound takes time only in the machines that
 * change.
 */
final class GangShortfall {
  private final Cluster cluster;
  private final Resources amounts;

  /** How many members are at least as large as the one that was refused. */
  private final int needed;

  /** The request of them all, if they are alike. */
  private final @Nullable Request request;

  private final Set<String> held;
  private final Multiset<String> places = HashMultiset.create();
  private final Set<String> changed = new HashSet<>();

  GangShortfall(Cluster cluster, Task refused) {
    this.cluster = cluster;
    amounts = refused.amounts();
    List<List<Task>> kinds =
        refused.job.kinds().stream()
            .filter(kind -> Dimension.fits(amounts, kind.get(0).amounts()))
            .toList();
    needed = kinds.stream().mapToInt(List::size).sum();
    request = kinds.size() == 1 ? refused.request() : null;
    Reservation own = refused.job.reservation();
    held = own == null ? Set.of() : own.machines.keySet();
    cluster.snapshot().machines().forEach(machine -> count(machine.id()));
  }

  void changed(String machineId) {
    changed.add(machineId);
  }

  boolean remains() {
    for (Iterator<String> ids = changed.iterator(); ids.hasNext(); ids.remove()) {
      count(ids.next());
    }
    return places.size() < needed;
  }

  private void count(String machineId) {
    int copies =
        Dimension.copies(
            amounts, roomOn(machineId), request == null || request.ports().isEmpty() ? needed : 1);
    places.setCount(
        machineId,
        copies == 0 || request == null || cluster.verdict(request, machineId).canEverFit()
            ? copies
            : 0);
  }

  /** Where it holds room, later holds do not count against it either, as it is confirmed first. */
  private Resources roomOn(String machineId) {
    Resources free = cluster.free(machineId).orElse(Resources.NONE);
    return !held.contains(machineId)
        ? free
        : cluster.machine(machineId).stream()
            .flatMap(machine -> machine.containers().stream())
            .filter(container -> container.state() == ContainerState.HELD_AHEAD)
            .map(container -> container.request().resources())
            .reduce(free, Resources::plus);
  }
}
