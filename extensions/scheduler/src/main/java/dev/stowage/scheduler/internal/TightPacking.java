package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparingLong;

import dev.stowage.core.WhatIf;
import dev.stowage.spi.Resources;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Another way to place a gang of unlike members, for when its policy's choices leave one out. */
final class TightPacking {
  private TightPacking() {}

  /**
   * Places each member where it leaves least, so that roomier machines stay for the others. The
   * policy may still veto. The job's own holds must have been released in the what-if.
   *
   * @return whether all were placed
   */
  static boolean place(WhatIf whatIf, Job job, Fleet fleet) {
    Map<Node, Resources> taken = new HashMap<>();
    if (job.reservation != null) {
      job.reservation.nodes.forEach((node, held) -> taken.put(node, Resources.NONE.minus(held)));
    }
    for (List<Task> kind : job.kinds()) {
      if (!place(whatIf, kind, fleet, taken)) {
        return false;
      }
    }
    return true;
  }

  private static boolean place(
      WhatIf whatIf, List<Task> kind, Fleet fleet, Map<Node, Resources> taken) {
    Resources amounts = kind.get(0).amounts;
    Function<Node, Resources> room =
        node -> node.free.minus(taken.getOrDefault(node, Resources.NONE));
    Dimension dominant = Dimension.dominant(amounts, fleet.largest());
    Iterator<Node> tightestFirst =
        fleet.nodes().stream()
            .filter(node -> Dimension.fits(amounts, room.apply(node)))
            .sorted(comparingLong(node -> dominant.of(room.apply(node))))
            .toList()
            .iterator();
    Deque<Task> left = new ArrayDeque<>(kind);
    while (!left.isEmpty() && tightestFirst.hasNext()) {
      Node node = tightestFirst.next();
      while (!left.isEmpty()
          && whatIf
              .placeAmong(left.element().request, left.element().policy, List.of(node.id))
              .isAccepted()) {
        left.remove();
        taken.merge(node, amounts, Resources::plus);
      }
    }
    return left.isEmpty();
  }
}
