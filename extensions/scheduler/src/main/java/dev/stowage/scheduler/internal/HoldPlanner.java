package dev.stowage.scheduler.internal;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the machines that will have room for a job soonest. */
final class HoldPlanner {
  private record Emptiness(Node node, double used) implements Comparable<Emptiness> {
    @Override
    public int compareTo(Emptiness that) {

      return used != that.used ? Double.compare(used, that.used) : node.id.compareTo(that.node.id);
    }
  }

  private static final class Ending {
    final List<Container> containers = new ArrayList<>();
    Resources amounts = Resources.NONE;
  }

  private final Parts parts;
  private final Job job;

  /** The machines for which nothing says when they will have room. */
  final Set<Node> unforeseen = new HashSet<>();

  /** When the others will have room, by the declared limits. */
  long expectedAt;

  long effort;

  HoldPlanner(Parts parts, Job job) {
    this.parts = parts;
    this.job = job;
    this.expectedAt = parts.time.now();
  }

  /** Null if no machines would do even when empty. */
  @Nullable List<Seat> plan(WhatIf whatIf) {
    Seating seating = new Seating(whatIf, parts);
    for (List<Task> kind : job.kinds()) {
      seating.begin(kind);
      if (job.tasks.size() > 1) {
        seating.seatInFreeRoom();
      }
      seatByTimeLimits(seating);
      seatNearestToEmpty(seating);
      if (!seating.done()) {
        return null;
      }
    }
    return seating.seats().stream()
        .map(
            seat ->
                unforeseen.contains(seat.node())
                    ? new Seat(seat.task(), seat.node(), List.of())
                    : seat)
        .toList();
  }

  private void seatByTimeLimits(Seating seating) {
    Map<Node, Ending> endings = new HashMap<>();
    for (Iterator<Task> tasks = parts.books.limited.iterator();
        !seating.done() && tasks.hasNext();
        effort++) {
      Task task = tasks.next();
      Task.Run run = task.run();
      if (seating.isGone(task)) {
        continue;
      }
      Ending ending = endings.computeIfAbsent(run.node, node -> new Ending());
      ending.containers.add(run.record);
      ending.amounts = ending.amounts.plus(task.amounts);
      if (seating.mightFit(run.node, ending.amounts) && seating.seat(run.node, ending.containers)) {
        endings.remove(run.node);
        expectedAt = Math.max(expectedAt, run.endsBy);
      }
    }
  }

  private void seatNearestToEmpty(Seating seating) {
    if (seating.done()) {
      return;
    }
    List<Emptiness> candidates = new ArrayList<>(parts.fleet.nodes().size());
    for (Node node : parts.fleet.nodes()) {
      if (seating.fitsWhenEmpty(node)) {
        Resources capacity = node.machine.capacity();
        double used = Dimension.dominantShare(Dimension.only(capacity).minus(node.free), capacity);
        candidates.add(new Emptiness(node, used));
      }
    }
    PriorityQueue<Emptiness> emptiestFirst = new PriorityQueue<>(candidates);
    while (!seating.done() && !emptiestFirst.isEmpty()) {
      Node node = emptiestFirst.remove().node;
      effort += node.tasks.size() + 1;
      if (seating.suits(node) && seating.seat(node, runningOn(node, seating))) {
        unforeseen.add(node);
      }
    }
  }

  /**
   * What may be waited for: from the ledger, since others may run containers there too. A service
   * may never end, and a hold behind one would idle the machine for good.
   */
  private List<Container> runningOn(Node node, Seating seating) {
    Set<String> staying = new HashSet<>();
    if (!job.queue.safeFromPreemption()) {
      node.tasks.stream()
          .filter(task -> task.run().endsBy == Time.NEVER && task.job.queue.safeFromPreemption())
          .forEach(task -> staying.add(task.name()));
    }
    seating.seats().stream()
        .filter(seat -> seat.node() == node)
        .forEach(seat -> staying.add(seat.task().name()));
    return parts.cluster.machine(node.id).stream()
        .flatMap(status -> status.containers().stream())
        .filter(
            each -> each.state() == ContainerState.RUNNING || each.state() == ContainerState.PAUSED)
        .filter(each -> !staying.contains(each.name()))
        .toList();
  }
}
