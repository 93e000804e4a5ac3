package dev.stowage.workloads.internal.rebalance;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.PolicyException;
import dev.stowage.core.WhatIf;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleFunction;

/**
 * Has the planner empty machines, and follows its moves in a {@link MoveSearch}, which knows what
 * the planner does not: budgets, and measured use.
 */
public final class Consolidation {
  /** A pass holds up the controllers, and the next one goes on where this leaves off. */
  private static final double EFFORT = 0.005;

  /** How often it plans again without the machines whose moves could not be followed. */
  private static final int MOST_PLANS = 3;

  /** So that a machine which costs nothing is still worth emptying. */
  private static final double LEAST_PRICE = 1e-6;

  private final MoveSearch search;
  private final Map<String, List<Movable>> sources;
  private final Map<String, Movable> byName = new HashMap<>();
  private final ToDoubleFunction<String> priceOf;
  private BiPredicate<Movable, Machine> allows = (container, machine) -> true;
  private List<Buyable> buyables = List.of();

  public final Set<String> emptied = new LinkedHashSet<>();
  public final Map<String, Buyable> bought = new LinkedHashMap<>();

  /**
   * @param sources the machines that may be emptied, each with all of its containers
   */
  public Consolidation(
      MoveSearch search, Map<String, List<Movable>> sources, ToDoubleFunction<String> priceOf) {
    this.search = search;
    this.sources =
        new LinkedHashMap<>(
            Maps.filterValues(
                sources,
                containers ->
                    !containers.isEmpty() && containers.stream().allMatch(Movable::canMove)));
    this.priceOf = priceOf;
    sources
        .values()
        .forEach(containers -> containers.forEach(each -> byName.put(each.name(), each)));
  }

  public Consolidation allowing(BiPredicate<Movable, Machine> test) {
    allows = test;
    return this;
  }

  public Consolidation buying(List<Buyable> buyables) {
    this.buyables = buyables;
    return this;
  }

  public Consolidation run() {
    for (int plans = 0; plans < MOST_PLANS && !search.hasDoneEnough(); plans++) {
      sources.keySet().removeIf(search::receives);
      if (sources.isEmpty() || follow(search.pretending(this::plan)) || !bought.isEmpty()) {
        break;
      }
    }
    return this;
  }

  private Solution plan(WhatIf whatIf) {
    Cluster cluster = search.cluster;
    // A machine that is empty and open is paid for, whatever its price.
    for (MachineStatus machine : cluster.snapshot().machines()) {
      boolean source = sources.containsKey(machine.id());
      if (source
          || (machine.containerCount() == 0
              && !machine.cordoned()
              && machine.machine().pricePerHour().orElse(0) > 0)) {
        whatIf.updateMachine(
            machine.machine().toBuilder()
                .pricePerHour(
                    source ? Math.max(LEAST_PRICE, priceOf.applyAsDouble(machine.id())) : 0)
                .build());
      }
    }
    for (Movable container : Iterables.concat(sources.values())) {
      Container record = container.record();
      if (!record.request().spreads().isEmpty()) {
        whatIf.adopt(search.strict(record), record.machineId(), record.devices());
      }
    }
    Planner planner =
        Planner.on(cluster)
            .move(each -> sources.containsKey(each.machineId()))
            .maxMoves(
                Math.max(
                    MoveSearch.MOST_MOVES,
                    sources.values().stream().mapToInt(List::size).max().orElse(0)))
            .among(id -> !search.isExcluded(id))
            .allowing((request, machine) -> allows.test(containerOf(request.name()), machine))
            .goals(Goal.lowestPrice())
            .effort(EFFORT);
    buyables.forEach(planner::mayBuy);
    try {
      return planner.policies(request -> Optional.of(containerOf(request.name()).policy())).solve();
    } catch (PolicyException broken) {
      // Following the moves asks each policy again, and fails only those that it throws for.
      return planner.policies(request -> Optional.empty()).solve();
    }
  }

  private Movable containerOf(String name) {
    return requireNonNull(byName.get(name));
  }

  /** Says whether all of it could be followed. */
  private boolean follow(Solution solution) {
    solution.bought().forEach((id, buyable) -> search.add(buyable.machine(id)));
    bought.putAll(solution.bought());
    // A container gets a new id when it moves, so it goes straight to where it ends up.
    Map<String, String> targets = new LinkedHashMap<>();
    solution
        .moves()
        .forEach(
            move -> {
              targets.remove(move.container());
              targets.put(move.container(), move.to());
            });
    targets
        .entrySet()
        .removeIf(move -> containerOf(move.getKey()).record().machineId().equals(move.getValue()));
    Set<String> kept = Set.copyOf(targets.values());
    List<String> leaving =
        targets.keySet().stream()
            .map(name -> containerOf(name).record().machineId())
            .distinct()
            .filter(
                id ->
                    !kept.contains(id)
                        && requireNonNull(sources.get(id)).stream()
                            .allMatch(each -> targets.containsKey(each.name())))
            .toList();
    boolean all = true;
    for (String id : leaving) {
      List<Movable> own = requireNonNull(sources.remove(id));
      boolean done =
          search.empty(id, own, container -> makeRoomAndMove(container, targets, leaving));
      all &= done;
      if (done) {
        emptied.add(id);
      }
    }
    return all;
  }

  /**
   * Where the plan says, after whatever the plan takes away from there; or failing that, where its
   * policy prefers.
   */
  private boolean makeRoomAndMove(
      Movable container, Map<String, String> targets, List<String> leaving) {
    String to = requireNonNull(targets.get(container.name()));
    return moveAsPlanned(container, targets, new HashSet<>())
        || search.move(
            container,
            id ->
                !leaving.contains(id)
                    && !id.equals(to)
                    && search
                        .cluster
                        .machine(id)
                        .filter(machine -> allows.test(container, machine.machine()))
                        .isPresent());
  }

  private boolean moveAsPlanned(
      Movable container, Map<String, String> targets, Set<String> visited) {
    String to = requireNonNull(targets.get(container.name()));
    return visited.add(container.name())
        && search.allOrNone(
            () -> {
              for (Movable other : sources.getOrDefault(to, List.of())) {
                if (targets.containsKey(other.name())
                    && !search.hasMoved(other)
                    && !search.accepts(container, to)) {
                  moveAsPlanned(other, targets, visited);
                }
              }
              return search.accepts(container, to) && search.moveTo(container, to);
            });
  }
}
