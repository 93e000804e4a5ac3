package dev.stowage.workloads.internal;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.Lists;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Rebalancer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What each of the rebalancer's goals wants moved. */
final class Goals implements Rebalancer {
  /** The machines that one plan looks into. */
  static final int MOST_MACHINES = 200;

  private record Moves(List<Move> moves, Map<String, String> staying, List<String> cordons)
      implements MovePlan {}

  private final Parts parts;
  private final Object lock;

  Goals(Parts parts, Object lock) {
    this.parts = parts;
    this.lock = lock;
  }

  private MovePlan plan(
      List<String> cordons, Function<Map<String, String>, List<MovePlan.Move>> search) {
    synchronized (lock) {
      parts.agenda.advance();
      parts.machines.catchUp();
      Map<String, String> staying = new TreeMap<>();
      List<MovePlan.Move> moves = search.apply(staying);
      return new Moves(moves, Collections.unmodifiableMap(staying), cordons);
    }
  }

  @Override
  public MovePlan drain(String machineId) {
    return plan(List.of(machineId), staying -> drain(machineId, staying));
  }

  private List<MovePlan.Move> drain(String machineId, Map<String, String> staying) {
    MachineStatus machine =
        parts
            .cluster
            .machine(machineId)
            .orElseThrow(
                () -> new IllegalArgumentException("the cluster has no machine " + machineId));
    List<Movable> containers =
        Movable.largestFirst(machine).stream().map(each -> Movable.of(each, parts, true)).toList();
    return Relocation.search(
        parts,
        relocation -> {
          relocation.exclude(machineId);
          for (Movable container : containers) {
            if (container.isPinned()) {
              staying.put(container.name(), container.obstacle());
            } else if (!relocation.moveAnyhow(container)) {
              staying.put(container.name(), "no other machine can take it within its budget");
            }
          }
          return relocation.moves();
        });
  }

  @Override
  public MovePlan consolidate(double percent) {
    double share = WorkloadsBuilder.share(percent);
    return plan(List.of(), staying -> emptyBelow(share));
  }

  private List<MovePlan.Move> emptyBelow(double share) {
    record Candidate(MachineStatus machine, double fullness) {}
    List<MachineStatus> machines = parts.cluster.snapshot().machines();
    Map<String, List<Movable>> candidates = new LinkedHashMap<>();
    Iterator<Candidate> emptiestFirst =
        machines.stream()
            .map(machine -> new Candidate(machine, Machines.fullness(machine)))
            .filter(each -> each.fullness < share)
            .sorted(comparingDouble(Candidate::fullness))
            .iterator();
    while (candidates.size() < MOST_MACHINES && emptiestFirst.hasNext()) {
      MachineStatus machine = emptiestFirst.next().machine;
      List<Movable> containers = Movable.allOn(machine, parts);
      if (!containers.isEmpty()) {
        candidates.put(machine.id(), containers);
      }
    }
    return Relocation.search(
        parts,
        relocation -> {
          // So that each plan leaves fewer machines in use, and planning again comes to an end.
          machines.stream()
              .filter(machine -> machine.containerCount() == 0)
              .forEach(machine -> relocation.exclude(machine.id()));
          parts.mover.pending().forEach(pending -> relocation.exclude(pending.move().from()));
          candidates.forEach(
              (id, containers) -> {
                if (!relocation.hasDoneEnough() && !relocation.receives(id)) {
                  relocation.empty(id, containers, relocation::move);
                }
              });
          return relocation.moves();
        });
  }

  @Override
  public MovePlan relieve() {
    return plan(List.of(), this::relieve);
  }

  private List<MovePlan.Move> relieve(Map<String, String> staying) {
    Map<String, List<Movable>> busy = new LinkedHashMap<>();
    parts.usage.measuredMachines().stream()
        .flatMap(id -> parts.cluster.machine(id).stream())
        .filter(machine -> parts.usage.isBusy(parts.usage.on(machine.id()), machine.machine()))
        .sorted(
            comparingDouble(
                machine -> -Machines.share(parts.usage.on(machine.id()), machine.capacity())))
        .limit(MOST_MACHINES)
        .forEach(machine -> busy.put(machine.id(), heaviestFirst(machine)));
    return Relocation.search(
        parts,
        relocation -> {
          busy.forEach(
              (id, containers) -> {
                if (!relocation.hasDoneEnough()
                    && !relocation.allOrNone(() -> lighten(relocation, id, containers))
                    && !containers.isEmpty()) {
                  Movable heaviest = containers.get(0);
                  staying.put(
                      heaviest.name(),
                      heaviest.isPinned()
                          ? heaviest.obstacle()
                          : "no machine can take it without becoming busy");
                }
              });
          return relocation.moves();
        });
  }

  private List<Movable> heaviestFirst(MachineStatus machine) {
    return machine.containers().stream()
        .filter(each -> !parts.usage.of(each).equals(Resources.NONE))
        .sorted(comparingDouble(each -> -Machines.share(parts.usage.of(each), machine.capacity())))
        .map(each -> Movable.of(each, parts, false))
        .toList();
  }

  /**
   * Moves the lightest container that is enough by itself, or else the heaviest, until the machine
   * is not busy.
   */
  private boolean lighten(Relocation relocation, String id, List<Movable> heaviestFirst) {
    List<Movable> left = new ArrayList<>(heaviestFirst);
    left.removeIf(Movable::isPinned);
    while (relocation.isBusy(id, Resources.NONE)) {
      if (left.isEmpty() || relocation.hasDoneEnough()) {
        return false;
      }
      Movable next =
          Lists.reverse(left).stream()
              .filter(
                  each ->
                      !relocation.isBusy(id, Resources.NONE.minus(parts.usage.of(each.record()))))
              .findFirst()
              .orElse(left.get(0));
      left.remove(next);
      relocation.move(next);
    }
    return true;
  }

  @Override
  public MovePlan restoreSpread() {
    return plan(List.of(), staying -> new Skews(parts).even(staying));
  }

  @Override
  public void apply(MovePlan plan) {
    synchronized (lock) {
      parts.agenda.advance();
      plan.cordons().forEach(parts.cluster::cordon);
      plan.cordons().forEach(id -> parts.setRetiring(id, false));
      plan.moves().forEach(parts.mover::add);
      if (!plan.cordons().isEmpty()) {
        plan.staying()
            .forEach((name, why) -> parts.outbox.notice(Notice.Kind.NOT_MOVED, name, why));
      }
    }
  }

  @Override
  public int pendingMoves() {
    synchronized (lock) {
      return parts.mover.pending().size();
    }
  }
}
