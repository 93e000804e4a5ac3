package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spares victims one by one, until sparing any other would leave the newcomer without room. */
final class Reprieve {
  private final Cluster cluster;
  private final Job job;
  private final List<Seat> seats;
  private final Set<Job> victims;
  private final ListMultimap<Node, Seat> seatsByNode;
  private final ListMultimap<Node, Task> victimsByNode = ArrayListMultimap.create();

  /** What each of the job's queues would use with the job, and without the victims. */
  private final Map<QueueNode, Resources> projected = new HashMap<>();

  /** The job's claim, if it has been made. Its seats are then holds. */
  private final @Nullable Reservation claim;

  /** Whether a victim can matter to a seat on another machine. */
  private final boolean entangled;

  Reprieve(Cluster cluster, Job job, List<Seat> seats, Set<Job> victims) {
    this.cluster = cluster;
    this.job = job;
    this.seats = seats;
    this.victims = new LinkedHashSet<>(victims);
    this.claim = job.claim();
    this.seatsByNode = Multimaps.index(seats, Seat::node);
    for (QueueNode queue : job.queue.lineage) {
      projected.put(
          queue, queue.account.projected().plus(claim == null ? job.amounts : Resources.NONE));
    }
    for (Job victim : victims) {
      victim.tasks.forEach(task -> victimsByNode.put(task.run().node, task));
      if (!victim.warned()) {
        project(victim, Resources.NONE.minus(victim.amounts));
      }
    }
    this.entangled =
        Stream.concat(job.tasks.stream(), victimsByNode.values().stream())
            .anyMatch(task -> Wakeups.hasNeighbourRules(task.request));
  }

  /** Empty if the job does not fit even with all of them gone. */
  Optional<VictimSearch.Found> fewest() {
    List<Job> inOrder = List.copyOf(victims);
    List<Job> dearestFirst =
        victims.stream()
            .sorted(comparing(this::goesAnyway).thenComparing(Job.LEAST_MISSED.reversed()))
            .toList();
    dearestFirst.forEach(this::spareIfPossible);
    if (!(trial(victimsByNode.keySet(), seats) instanceof Accepted accepted)) {
      return Optional.empty();
    }
    List<Container> containers = accepted.containers();
    List<Container> placed =
        containers.subList(containers.size() - seats.size(), containers.size());
    List<Seat> withDevices = new ArrayList<>();
    for (int i = 0; i < seats.size(); i++) {
      withDevices.add(new Seat(seats.get(i).task(), seats.get(i).node(), placed.get(i).devices()));
    }
    return Optional.of(
        new VictimSearch.Found(withDevices, inOrder.stream().filter(victims::contains).toList()));
  }

  private boolean goesAnyway(Job victim) {
    return victim.warned() && victim.neededBy.get(0) != claim;
  }

  private void spareIfPossible(Job victim) {
    Resources staying = goesAnyway(victim) ? Resources.NONE : victim.amounts;
    victims.remove(victim);
    project(victim, staying);
    if (!(withinCeilings(victim, staying) && fitsAround(victim))) {
      victims.add(victim);
      project(victim, Resources.NONE.minus(staying));
    }
  }

  private void project(Job victim, Resources change) {
    victim.queue.lineage.forEach(
        queue -> projected.computeIfPresent(queue, (key, use) -> use.plus(change)));
  }

  private boolean withinCeilings(Job victim, Resources staying) {
    return job.queue.lineage.stream()
        .filter(victim.queue::isUnder)
        .allMatch(
            queue ->
                (queue.account.excess(requireNonNull(projected.get(queue)), job)
                        & Dimension.asked(staying))
                    == 0);
  }

  private boolean fitsAround(Job spared) {
    if (entangled) {
      return trial(victimsByNode.keySet(), seats).isAccepted();
    }
    List<Node> nodes = spared.tasks.stream().map(task -> task.run().node).distinct().toList();
    List<Seat> there = nodes.stream().flatMap(node -> seatsByNode.get(node).stream()).toList();
    return there.isEmpty() || trial(nodes, there).isAccepted();
  }

  private Outcome trial(Collection<Node> cleared, List<Seat> taken) {
    Plan.Builder plan = Plan.builder();
    for (Node node : cleared) {
      for (Task task : victimsByNode.get(node)) {
        if (victims.contains(task.job)) {
          plan.stop(task.name());
        }
      }
    }
    for (Seat seat : taken) {
      if (claim != null) {
        plan.confirm(seat.task().name());
      } else {
        plan.placeAmong(seat.task().request, seat.task().policy, List.of(seat.node().id));
      }
    }
    return cluster.trial(plan.build()).outcome();
  }
}
