package dev.stowage.workloads.internal.rebalance;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.internal.runtime.MeasuredUse;
import dev.stowage.workloads.internal.runtime.PolicyGuard;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Finds moves in a what-if, each seeing the earlier ones. */
public final class MoveSearch {
  public static final int MOST_MOVES = 100;

  /** A search that an index can serve counts 1, and one that asks every machine {@link #SCAN}. */
  private static final int MOST_EFFORT = 10_000;

  private static final int SCAN = 25;

  private record Planned(ContainerId container, String from, String to, boolean startsFirst)
      implements MovePlan.Move {}

  private record Found(MovePlan.Move move, Resources use, String application) {}

  final Cluster cluster;
  private final WhatIf whatIf;
  private final MeasuredUse usage;
  private final Set<String> excluded = new HashSet<>();
  private final Deque<String> exclusions = new ArrayDeque<>();
  private final List<Found> found = new ArrayList<>();

  /** Each machine's measured use, read before the what-if moves anything off it. */
  private final Map<String, Resources> measured = new HashMap<>();

  /** What pending and planned moves add to that. */
  private final Map<String, Resources> shifted = new HashMap<>();

  private final Multiset<String> restarted = HashMultiset.create();
  private final Multiset<String> receivers = HashMultiset.create();

  private int effort;

  MoveSearch(
      Cluster cluster, WhatIf whatIf, MeasuredUse usage, List<MoveExecutor.Pending> underWay) {
    this.cluster = cluster;
    this.usage = usage;
    this.whatIf = whatIf;
    for (MoveExecutor.Pending pending : underWay) {
      shift(pending.move(), pending.use(), 1);
    }
    for (String id : usage.measuredMachines()) {
      if (isBusy(id, Resources.NONE)) {
        exclude(id);
      }
    }
  }

  public List<MovePlan.Move> moves() {
    return found.stream().map(Found::move).toList();
  }

  public boolean hasDoneEnough() {
    return found.size() >= MOST_MOVES || effort >= MOST_EFFORT;
  }

  public boolean receives(String machineId) {
    return receivers.contains(machineId);
  }

  boolean hasMoved(Movable container) {
    return found.stream().anyMatch(each -> each.move.container().equals(container.id()));
  }

  boolean isExcluded(String machineId) {
    return excluded.contains(machineId);
  }

  /** Keeps moves off a machine. A cordon lets the policy's index do that. */
  public void exclude(String machineId) {
    if (excluded.add(machineId)) {
      exclusions.push(machineId);
      whatIf.cordon(machineId);
    }
  }

  /** A machine's measured use, as it was before any move. */
  private Resources measuredOn(String machineId) {
    return measured.computeIfAbsent(machineId, usage::on);
  }

  /** Whether a machine would be busy with some more use. */
  boolean isBusy(String machineId, Resources more) {
    Resources use =
        measuredOn(machineId)
            .saturatedPlus(shifted.getOrDefault(machineId, Resources.NONE))
            .saturatedPlus(more);
    return !use.equals(Resources.NONE)
        && cluster
            .machine(machineId)
            .filter(status -> usage.isBusy(use, status.machine()))
            .isPresent();
  }

  /** Keeps the moves that an attempt finds only if it says so. */
  boolean allOrNone(BooleanSupplier attempt) {
    WhatIf.Savepoint start = whatIf.savepoint();
    int before = found.size();
    int excludedBefore = exclusions.size();
    if (attempt.getAsBoolean()) {
      return true;
    }
    whatIf.rollBackTo(start);
    while (found.size() > before) {
      count(found.remove(found.size() - 1), -1);
    }
    while (exclusions.size() > excludedBefore) {
      excluded.remove(exclusions.pop());
    }
    return false;
  }

  /** What an attempt would find. None of its moves is kept. */
  public <T> T supposing(Supplier<T> attempt) {
    List<T> result = new ArrayList<>();
    allOrNone(() -> !result.add(attempt.get()));
    return result.get(0);
  }

  /** Asks something of the cluster after steps that are then taken back. */
  <T> T pretending(Function<WhatIf, T> question) {
    return supposing(() -> question.apply(whatIf));
  }

  /** Moves everything off a machine, which then takes nothing, or else leaves it as it was. */
  boolean empty(String machineId, List<Movable> containers, Predicate<Movable> mover) {
    return allOrNone(
        () -> {
          exclude(machineId);
          return containers.stream().allMatch(mover);
        });
  }

  /** Moves a container to where its policy would place it with all of its spreads kept. */
  boolean move(Movable container) {
    return move(container, id -> true);
  }

  boolean move(Movable container, Predicate<String> allowed) {
    return targetFor(container, allowed).filter(to -> moveTo(container, to)).isPresent();
  }

  /** The same, or failing that to anywhere that placement allows. */
  boolean moveAnyhow(Movable container) {
    return move(container)
        || anywhereFor(container).filter(to -> moveTo(container, to)).isPresent();
  }

  Optional<String> anywhereFor(Movable container) {
    return ask(container, plan -> plan.place(container.record().request(), container.policy()))
        .filter(to -> !to.equals(container.record().machineId()));
  }

  /** Whether a machine is open to a container, would not become busy, and suits it. */
  boolean accepts(Movable container, String machineId) {
    return !excluded.contains(machineId)
        && !isBusy(machineId, container.use())
        && suits(container, machineId);
  }

  Optional<String> targetFor(Movable container, Predicate<String> allowed) {
    Request strict = strict(container.record());
    Resources use = container.use();
    Predicate<String> suits =
        id ->
            !excluded.contains(id)
                && !id.equals(container.record().machineId())
                && !isBusy(id, use)
                && allowed.test(id);
    effort += strict.spreads().isEmpty() && strict.affinities().isEmpty() ? 1 : SCAN;
    Optional<String> best = ask(container, plan -> plan.place(strict, container.policy()));
    if (best.isEmpty() || suits.test(best.get())) {
      return best;
    }
    effort += 4 * SCAN;
    List<String> suitable =
        cluster.snapshot().machines().stream().map(MachineStatus::id).filter(suits).toList();
    return ask(container, plan -> plan.placeAmong(strict, container.policy(), suitable));
  }

  /** Whether a container could be placed on a machine with all of its spreads kept. */
  boolean suits(Movable container, String machineId) {
    return ask(
            container,
            plan ->
                plan.placeAmong(strict(container.record()), container.policy(), List.of(machineId)))
        .isPresent();
  }

  /** Where a container would go if it were not running. */
  private Optional<String> ask(Movable container, UnaryOperator<Plan.Builder> placing) {
    Plan plan = placing.apply(Plan.builder().stop(container.name())).build();
    return PolicyGuard.placed(() -> cluster.trial(plan).outcome()).map(Container::machineId);
  }

  /** If a move could break a preferred spread, restoring that would move it back. */
  Request strict(Container container) {
    Request request = container.request();
    MachineView machine =
        request.spreads().isEmpty() ? null : cluster.machine(container.machineId()).orElse(null);
    if (machine == null) {
      return request;
    }
    Request.Builder strict = request.toBuilder();
    for (Spread spread : request.spreads()) {
      if (!spread.required() && machine.label(spread.topologyKey()) != null) {
        strict.spread(Spread.over(spread.topologyKey(), spread.containers(), spread.maxSkew()));
      }
    }
    return strict.build().withTerms(request.terms().orElse(null));
  }

  boolean moveTo(Movable container, String to) {
    Request request = container.record().request();
    List<String> there = List.of(to);
    measured.computeIfAbsent(container.record().machineId(), usage::on);
    boolean startsFirst =
        container.replaceable()
            && tryCommit(
                Plan.builder()
                    .placeAmong(
                        request.named(request.name() + " (next)"), container.policy(), there)
                    .stop(request.name()));
    if (!startsFirst
        && (restarted.count(container.application()) >= container.restarts()
            || !tryCommit(
                Plan.builder()
                    .stop(request.name())
                    .placeAmong(request, container.policy(), there)))) {
      return false;
    }
    Found move =
        new Found(
            new Planned(container.id(), container.record().machineId(), to, startsFirst),
            container.use(),
            container.application());
    found.add(move);
    count(move, 1);
    return true;
  }

  private boolean tryCommit(Plan.Builder plan) {
    return PolicyGuard.placed(() -> whatIf.commit(plan.build())).isPresent();
  }

  /**
   * Pretends, until the search or the enclosing {@link #allOrNone} fails, that there is one more
   * machine.
   */
  void add(Machine machine) {
    whatIf.addMachine(machine).orThrow();
  }

  void describe(Machine machine) {
    whatIf.updateMachine(machine);
  }

  private void count(Found move, int sign) {
    shift(move.move, move.use, sign);
    if (!move.move.startsFirst()) {
      restarted.setCount(move.application, restarted.count(move.application) + sign);
    }
  }

  private void shift(MovePlan.Move move, Resources use, int sign) {
    Resources gained = sign > 0 ? use : Resources.NONE.minus(use);
    shifted.merge(move.to(), gained, Resources::saturatedPlus);
    shifted.merge(move.from(), Resources.NONE.minus(gained), Resources::saturatedPlus);
    receivers.setCount(move.to(), receivers.count(move.to()) + sign);
  }
}
