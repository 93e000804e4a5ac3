package dev.stowage.scheduler.internal;

import com.google.common.math.LongMath;
import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.Resources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds a job's tasks seats in a what-if, by pretending that containers have gone. */
final class Seating {
  private final WhatIf whatIf;
  private final Cluster cluster;
  private final Fleet fleet;
  private final List<Seat> seats = new ArrayList<>();

  /** What pretending has added to each machine's free amounts. */
  private final Map<Node, Resources> gained = new HashMap<>();

  private final Set<String> gone = new HashSet<>();
  private final Deque<Task> unseated = new ArrayDeque<>();
  private final Map<Node, Boolean> suits = new HashMap<>();

  Seating(WhatIf whatIf, Parts parts) {
    this.whatIf = whatIf;
    this.cluster = parts.cluster;
    this.fleet = parts.fleet;
  }

  List<Seat> seats() {
    return seats;
  }

  void release(Reservation reservation) {
    reservation.releaseIn(whatIf);
    reservation.nodes.forEach((node, held) -> gained.merge(node, held, Resources::plus));
  }

  /** Turns to some tasks with one need. */
  void begin(List<Task> kind) {
    unseated.addAll(kind);
    suits.clear();
  }

  /** Whether those are all seated. */
  boolean done() {
    return unseated.isEmpty();
  }

  boolean isGone(Task task) {
    return gone.contains(task.name());
  }

  void exclude(Node node) {
    suits.put(node, false);
  }

  /** Seats as many as fit without anything more going. */
  void seatInFreeRoom() {
    while (!done()
        && whatIf.place(unseated.element().request, unseated.element().policy)
            instanceof Accepted accepted) {
      seated(accepted.container());
    }
  }

  /** Whether the next task's amounts would fit if this much more were freed. */
  boolean mightFit(Node node, Resources freed) {
    Resources free =
        gained.isEmpty() ? node.free : node.free.plus(gained.getOrDefault(node, Resources.NONE));
    // What is freed may have been gained already, so the sum can pass any capacity.
    Resources room = Dimension.each(each -> LongMath.saturatedAdd(each.of(free), each.of(freed)));
    return Dimension.fits(unseated.element().amounts, room) && suits(node);
  }

  /** Whether the next task could go there if it were empty. */
  boolean suits(Node node) {
    Request request = unseated.element().request;
    return suits.computeIfAbsent(
        node,
        key ->
            (!node.machine.cordoned() || request.toleratesCordon())
                && !(cluster.trial(Plan.builder().placeOn(request, node.id).build()).outcome()
                        instanceof Refusal refusal
                    && refusal.kind() == Refusal.Kind.NEVER));
  }

  boolean fitsWhenEmpty(Node node) {
    return Dimension.fits(unseated.element().amounts, node.machine.capacity());
  }

  /** Stops some containers if the next task then fits a machine, and seats all that then fit. */
  boolean seat(Node node, List<Container> going) {
    Task task = unseated.element();

    Plan.Builder plan = Plan.builder();
    List<Container> stopped = going.stream().filter(each -> !gone.contains(each.name())).toList();
    stopped.forEach(container -> plan.stop(container.name()));
    Outcome outcome =
        whatIf.commit(plan.placeAmong(task.request, task.policy, List.of(node.id)).build());
    if (!outcome.isAccepted()) {
      return false;
    }
    for (Container container : stopped) {
      gone.add(container.name());
      gained.merge(
          fleet.get(container.machineId()),
          Dimension.only(container.request().resources()),
          Resources::plus);
    }
    seated(outcome.orThrow().container());
    seatInFreeRoom();
    return true;
  }

  private void seated(Container container) {
    Task task = unseated.remove();
    Node node = fleet.get(container.machineId());
    gained.merge(node, Resources.NONE.minus(task.amounts), Resources::plus);
    seats.add(new Seat(task, node, container.devices()));
  }
}
