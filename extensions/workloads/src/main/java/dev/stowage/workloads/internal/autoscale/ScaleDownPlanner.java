package dev.stowage.workloads.internal.autoscale;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.autoscale.CoolDowns.Candidate;
import dev.stowage.workloads.internal.rebalance.Consolidation;
import dev.stowage.workloads.internal.rebalance.Movable;
import dev.stowage.workloads.internal.rebalance.MoveExecutor;
import dev.stowage.workloads.internal.rebalance.MoveFinder;
import dev.stowage.workloads.internal.rebalance.MovePlanner;
import dev.stowage.workloads.internal.rebalance.MoveSearch;
import dev.stowage.workloads.internal.rebalance.RetiringMachines;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.LedgerWatcher;
import dev.stowage.workloads.internal.runtime.Options;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Gives back machines that have long been under-used, once a plan has a place for all that is on
 * them.
 */
public final class ScaleDownPlanner {
  private final Cluster cluster;

  private final Agenda agenda;
  private final LedgerWatcher ledger;
  private final RunTimes runTimes;
  private final MoveFinder finder;
  private final MoveExecutor mover;
  private final RetiringMachines retiring;

  private final Worth worth;

  private final MachineOrders orders;
  private final CoolDowns coolDowns;
  private final Agenda.Alarm nextPass;

  /** Machines that were ordered to take the containers of others. */
  private record Replacement(Set<String> ordered, Set<String> replaced) {}

  private final List<Replacement> replacements = new ArrayList<>();

  private long restsUntil = Long.MIN_VALUE;

  /**
   * The {@link LedgerWatcher#roomVersion} of the last pass; -1 if there is another reason for one.
   */
  private long lookedAt;

  public ScaleDownPlanner(
      Cluster cluster,
      Options options,
      Agenda agenda,
      LedgerWatcher ledger,
      RunTimes runTimes,
      MoveFinder finder,
      MoveExecutor mover,
      RetiringMachines retiring,
      MachineOrders orders) {
    this.cluster = cluster;

    this.agenda = agenda;
    this.ledger = ledger;
    this.runTimes = runTimes;
    this.worth = new Worth(orders);
    this.finder = finder;
    this.mover = mover;
    this.retiring = retiring;

    this.orders = orders;
    this.coolDowns = new CoolDowns(cluster, options, agenda, orders, this::lookAgain);
    this.nextPass = agenda.alarm(() -> {});
  }

  void changed(String id) {
    coolDowns.changed(id);
  }

  void repriced(String id) {
    coolDowns.repriced(id);
  }

  List<String> bookedMachines() {
    return finder.bookedMachines();
  }

  void lookAgain() {
    lookedAt = -1;
  }

  /**
   * @param countedOn the machines on which waiting work is counting
   * @param forCeilings the capacities below which the cluster must not shrink
   */
  void reconcile(Set<String> countedOn, Set<Resources> forCeilings) {
    runTimes.catchUp();
    coolDowns.reviewChanged();
    List<Replacement> arrived =
        replacements.stream()
            .filter(each -> each.ordered.stream().noneMatch(orders::isBooting))
            .toList();
    replacements.removeAll(arrived);
    arrived.forEach(this::replace);
    for (String id : retiring.ids()) {
      if (remove(id, "its containers have moved")) {
        retiring.remove(id);
      } else if (!mover.isMovingFrom(id)) {
        retiring.remove(id);
        if (cluster.uncordon(id).isAccepted()) {
          coolDowns.countSetback(id);
        }
      }
    }
    if (coolDowns.cooled().isEmpty() || lookedAt == ledger.roomVersion()) {
      return;
    }
    if (agenda.now() < restsUntil) {
      nextPass.setAt(restsUntil);
      return;
    }
    restsUntil = agenda.now() + Autoscaler.INTERVAL;
    lookedAt = mover.isIdle() ? ledger.roomVersion() : -1;
    // Room is not held for a move that waits its turn, nor for a deadline or a window.
    Set<String> spokenFor = new LinkedHashSet<>(countedOn);
    spokenFor.addAll(finder.bookedMachines());
    mover
        .pending()
        .forEach(
            pending -> Collections.addAll(spokenFor, pending.move().from(), pending.move().to()));
    replacements.forEach(
        each -> Iterables.addAll(spokenFor, Sets.union(each.ordered, each.replaced)));
    List<Candidate> free =
        FleetCapacity.spare(
            cluster,
            coolDowns.cooled().stream().filter(each -> !spokenFor.contains(each.id)).toList(),
            forCeilings,
            orders.booting(),
            retiring.ids());
    free.stream().filter(Candidate::isEmpty).forEach(each -> remove(each.id, "it was empty"));
    if (mover.pending().size() < MoveSearch.MOST_MOVES) {
      List<Candidate> inUse = free.stream().filter(each -> !each.isEmpty()).toList();
      // One that has failed by itself may yet be merged with one that has not been tried.
      if (inUse.stream().anyMatch(this::isUntried)) {
        consolidate(inUse, spokenFor);
      }
    }
  }

  private boolean remove(String id, String why) {
    boolean removed = orders.typeOf(id) != null && cluster.removeMachine(id).isAccepted();
    if (removed) {
      coolDowns.forget(id);
      orders.release(id, why);
    }
    return removed;
  }

  private boolean isUntried(Candidate candidate) {
    return !candidate.hasFailedAt(ledger.roomVersion());
  }

  private void consolidate(List<Candidate> inUse, Set<String> spokenFor) {
    List<Candidate> batch = inUse.stream().limit(MovePlanner.MOST_MACHINES).toList();
    Map<String, List<Movable>> sources = new LinkedHashMap<>();
    Map<String, Runnable> decisions = new LinkedHashMap<>();
    for (Candidate candidate : batch) {
      List<Movable> containers = containersOn(candidate.id);
      if (!isWorthMoving(containers)) {
        decisions.put(candidate.id, candidate::coolDownAgain);
      } else if (containers.isEmpty()) {
        decisions.put(candidate.id, () -> candidate.failAt(ledger.roomVersion()));
      } else {
        sources.put(candidate.id, containers);
      }
    }
    if (!sources.isEmpty()) {
      finder
          .search(
              search -> {
                spokenFor.forEach(search::exclude);
                coolDowns.emptyMachines().forEach(search::exclude);
                decide(sources, search, decisions);
                return search.moves();
              })
          .forEach(mover::add);
    }
    decisions.values().forEach(Runnable::run);
    if (inUse.stream().anyMatch(each -> isUntried(each) && !decisions.containsKey(each.id))) {
      lookAgain();
      nextPass.setAt(restsUntil);
    }
  }

  private List<Movable> containersOn(String id) {
    return cluster
        .machine(id)
        .filter(each -> !each.cordoned())
        .map(finder::allOn)
        .orElse(List.of());
  }

  /** Notes what to do about each machine once the what-if is over. */
  private void decide(
      Map<String, List<Movable>> sources, MoveSearch search, Map<String, Runnable> decisions) {
    BiPredicate<Movable, Machine> worthMoving = worth.ofMoving(sources);
    Function<Predicate<String>, Consolidation> of =
        test ->
            new Consolidation(
                    search,
                    Maps.filterKeys(sources, id -> !decisions.containsKey(id) && test.test(id)),
                    orders::priceOf)
                .allowing(worthMoving);
    of.apply(id -> !coolDowns.get(id).hasFailed())
        .run()
        .emptied
        .forEach(id -> decisions.put(id, () -> leave(id)));
    if (search.hasDoneEnough()) {
      return;
    }
    // Room that has only now come free may be wanted again soon, so the cool-down starts afresh.
    search
        .supposing(() -> of.apply(id -> coolDowns.get(id).hasFailed()).run())
        .emptied
        .forEach(id -> decisions.put(id, coolDowns.get(id)::coolDownAgain));
    Consolidation buying =
        search.supposing(
            () ->
                of.apply(id -> true)
                    .buying(orders.types().stream().map(orders::buyableOf).toList())
                    .run());
    List<MachineType> types =
        buying.bought.values().stream().map(buyable -> orders.typeNamed(buyable.name())).toList();
    if (!types.isEmpty()
        && types.stream().mapToDouble(orders::priceOf).sum()
            <= Worth.WORTH_REPLACING * buying.emptied.stream().mapToDouble(orders::priceOf).sum()) {
      buying.emptied.forEach(id -> decisions.put(id, coolDowns.get(id)::coolDownAgain));
      buying.emptied.stream()
          .findFirst()
          .ifPresent(
              id ->
                  decisions.put(
                      id,
                      () -> {
                        order(types, buying.emptied);
                        coolDowns.get(id).coolDownAgain();
                      }));
    }
    sources.keySet().stream()
        .filter(id -> !search.receives(id))
        .forEach(
            id -> decisions.putIfAbsent(id, () -> coolDowns.get(id).failAt(ledger.roomVersion())));
  }

  private boolean isWorthMoving(List<Movable> containers) {
    return containers.stream()
        .allMatch(each -> each.replaceable() || runTimes.isWorthRestarting(each.record()));
  }

  private void order(List<MachineType> types, Set<String> replaced) {
    Set<String> ordered =
        orders.order(types).stream()
            .flatMap(Optional::stream)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    if (!ordered.isEmpty()) {
      replacements.add(new Replacement(ordered, replaced));
    }
  }

  private void replace(Replacement replacement) {
    // While the new machines booted, other work may have finished and shown that this will too.
    Map<String, List<Movable>> sources =
        Maps.filterValues(
            Maps.toMap(
                Sets.filter(replacement.replaced, id -> orders.typeOf(id) != null),
                this::containersOn),
            this::isWorthMoving);
    List<String> emptied = new ArrayList<>();
    finder
        .search(
            search -> {
              coolDowns
                  .emptyMachines()
                  .filter(id -> !replacement.ordered.contains(id))
                  .forEach(search::exclude);
              emptied.addAll(new Consolidation(search, sources, orders::priceOf).run().emptied);
              return search.moves();
            })
        .forEach(mover::add);
    emptied.forEach(this::leave);
    if (!sources.isEmpty()) {
      // Or machines that are not as their type says would be ordered again and again.
      replacement.ordered.forEach(id -> orders.judge(id, !emptied.isEmpty()));
    }
    for (String id : Sets.difference(sources.keySet(), Set.copyOf(emptied))) {
      coolDowns.countSetback(id);
      coolDowns.restart(id);
    }
  }

  private void leave(String id) {
    coolDowns.forget(id);
    cluster.cordon(id);
    retiring.add(id);
  }
}
