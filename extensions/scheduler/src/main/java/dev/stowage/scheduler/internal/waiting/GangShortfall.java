package dev.stowage.scheduler.internal.waiting;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An upper bound on how many like members of a refused gang could be placed. Trying a gang takes
 * time in its size, and keeping this bound takes time only in the machines that change.
 */
public final class GangShortfall {
  private final Task member;
  private final Resources amounts;
  private final int needed;
  private final Multiset<String> places = HashMultiset.create();

  /** The machines to count again, each with whether it may have gained places. */
  private final Map<String, Boolean> changed = new HashMap<>();

  /**
   * Starts from a try that failed.
   *
   * @param kind the members, of which the last to be tried was refused
   * @param placed the containers that the try had placed by then, of any kind
   */
  public GangShortfall(List<Task> kind, List<Container> placed) {
    member = kind.get(0);
    amounts = member.amounts();
    needed = kind.size();
    for (Container container : placed) {
      if (container.request().shape().equals(member.request().shape())) {
        places.add(container.machineId());
      } else {
        // Another try may put that member elsewhere.
        changed(container.machineId(), true);
      }
    }
    Optional.ofNullable(member.job.reservation())
        .ifPresent(own -> own.machines.keySet().forEach(id -> changed(id, true)));
  }

  void changed(String machineId, boolean freed) {
    if (freed || places.contains(machineId)) {
      changed.merge(machineId, freed, Boolean::logicalOr);
    }
  }

  boolean remains(Cluster cluster) {
    for (Iterator<Map.Entry<String, Boolean>> all = changed.entrySet().iterator();
        all.hasNext();
        all.remove()) {
      Map.Entry<String, Boolean> machine = all.next();
      String id = machine.getKey();
      places.setCount(id, placesOn(id, machine.getValue() ? needed : places.count(id), cluster));
    }
    return places.size() < needed;
  }

  private int placesOn(String machineId, int most, Cluster cluster) {
    return cluster.verdict(member.booked, machineId).canEverFit()
        ? Dimension.copies(amounts, roomOn(machineId, cluster), most)
        : 0;
  }

  /** Where it holds room, later holds do not count against it either, as it is confirmed first. */
  private Resources roomOn(String machineId, Cluster cluster) {
    Reservation own = member.job.reservation();
    Resources free = cluster.free(machineId).orElse(Resources.NONE);
    return own == null || !own.machines.containsKey(machineId)
        ? free
        : cluster.machine(machineId).stream()
            .flatMap(machine -> machine.containers().stream())
            .filter(container -> container.state() == ContainerState.HELD_AHEAD)
            .map(container -> container.request().resources())
            .reduce(free, Resources::plus);
  }
}
