package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Gives back machines that have long been under-used, once a plan has a place for all that is on
 * them.
 */
public final class ScaleDownPlanner {
  private final Cluster cluster;
  private final Options options;
  private final Agenda agenda;
  private final LedgerWatcher ledger;
  private final RunTimes runTimes;
  private final MoveFinder finder;
  private final MoveExecutor mover;
  private final RetiringMachines retiring;

  private final Worth worth;

  private static final int MOST_DOUBLINGS = 10;

  /** A machine of the autoscaler's that is empty or {@linkplain Worth#isWasteful wasteful}. */
  private final class Candidate {
    final String id;
    final Agenda.Alarm coolDown;
    boolean empty;

    /** The {@link LedgerWatcher#roomVersion} at which no plan was found; -1 if none has failed. */
    long failedAt = -1;

    Candidate(String id) {
      this.id = id;
      this.coolDown =
          agenda.alarm(
              () -> {
                cooled.add(this);
                lookAgain();
              });
    }

    void coolDownAgain() {
      cooled.remove(this);
      failedAt = -1;
      coolDown.setIn(
          options.coolDown() << (empty ? 0 : Math.min(MOST_DOUBLINGS, setbacks.count(id))));
    }
  }

  private final MachineOrders orders;
  private final Agenda.Alarm nextPass;
  private final Map<String, Candidate> candidates = new HashMap<>();

  /** Those whose cool-down is over, the one that was tried longest ago first. */
  private final Set<Candidate> cooled = new LinkedHashSet<>();

  private Set<String> changed = new LinkedHashSet<>();

  /** How often each machine's moves have failed. Each time doubles its cool-down. */
  private final Multiset<String> setbacks = HashMultiset.create();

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
    this.options = options;
    this.agenda = agenda;
    this.ledger = ledger;
    this.runTimes = runTimes;
    this.worth = new Worth(orders);
    this.finder = finder;
    this.mover = mover;
    this.retiring = retiring;

    this.orders = orders;
    this.nextPass = agenda.alarm(() -> {});
  }

  void changed(String id) {
    changed.add(id);
  }

  /** A plan that failed at the old prices may work now, once these have lasted. */
  void repriced(String id) {
    changed(id);
    Candidate candidate = candidates.get(id);
    if (candidate != null && cooled.contains(candidate) && !candidate.empty) {
      candidate.coolDownAgain();
    }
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
    Set<String> taken = changed;
    changed = new LinkedHashSet<>();
    taken.forEach(this::review);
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
        setbacks.add(id, cluster.uncordon(id).isAccepted() ? 1 : 0);
      }
    }
    if (cooled.isEmpty() || lookedAt == ledger.roomVersion()) {
      return;
    }
    if (agenda.now() < restsUntil) {
      nextPass.setAt(restsUntil);
      return;
    }
    restsUntil = agenda.now() + Autoscaler.INTERVAL;
    lookedAt = mover.isIdle() ? ledger.roomVersion() : -1;
    // Room is not held for a move that waits its turn.
    Set<String> spokenFor = new LinkedHashSet<>(countedOn);
    mover
        .pending()
        .forEach(
            pending -> Collections.addAll(spokenFor, pending.move().from(), pending.move().to()));
    replacements.forEach(
        each -> Iterables.addAll(spokenFor, Sets.union(each.ordered, each.replaced)));
    List<Candidate> free =
        spare(cooled.stream().filter(each -> !spokenFor.contains(each.id)).toList(), forCeilings);
    free.stream().filter(each -> each.empty).forEach(each -> remove(each.id, "it was empty"));
    if (mover.pending().size() < MoveSearch.MOST_MOVES) {
      List<Candidate> inUse = free.stream().filter(each -> !each.empty).toList();
      // One that has failed by itself may yet be merged with one that has not been tried.
      if (inUse.stream().anyMatch(this::isUntried)) {
        consolidate(inUse, spokenFor);
      }
    }
  }

  /** Those that could all go with no ceiling falling below the work that waits under it. */
  private List<Candidate> spare(List<Candidate> all, Set<Resources> forCeilings) {
    if (forCeilings.isEmpty()) {
      return all;
    }
    Resources present = ScaleUpPlanner.totalCapacity(cluster);
    Resources coming =
        orders.booting().stream().map(Machine::capacity).reduce(present, Resources::saturatedPlus);
    List<Resources> met =
        forCeilings.stream().filter(capacity -> !coming.minus(capacity).anyNegative()).toList();
    Resources left = retiring.ids().stream().map(this::capacityOf).reduce(coming, Resources::minus);
    List<Candidate> spare = new ArrayList<>();
    for (Candidate candidate : all) {
      Resources without = left.minus(capacityOf(candidate.id));
      if (met.stream().noneMatch(capacity -> without.minus(capacity).anyNegative())) {
        spare.add(candidate);
        left = without;
      }
    }
    return spare;
  }

  private Resources capacityOf(String id) {
    return cluster.machine(id).map(MachineStatus::capacity).orElse(Resources.NONE);
  }

  private void review(String id) {
    MachineType type = orders.typeOf(id);
    MachineStatus machine = type == null ? null : cluster.machine(id).orElse(null);
    boolean empty = machine != null && machine.containerCount() == 0;
    if (machine == null) {
      setbacks.setCount(id, 0);
    }
    if (type == null
        || machine == null
        || (!empty
            && (machine.cordoned() || !worth.isWasteful(machine, type, options.underUsed())))) {
      forget(id);
      return;
    }
    Candidate candidate = candidates.computeIfAbsent(id, Candidate::new);
    // Work that comes and goes on a machine that is often empty shows that it is needed.
    boolean afresh =
        empty || candidate.empty || !(candidate.coolDown.isSet() || cooled.contains(candidate));
    candidate.empty = empty;
    if (afresh) {
      candidate.coolDownAgain();
    }
  }

  private void forget(String id) {
    Candidate candidate = candidates.remove(id);
    if (candidate != null) {
      candidate.coolDown.clear();
      cooled.remove(candidate);
    }
  }

  private boolean remove(String id, String why) {
    boolean removed = orders.typeOf(id) != null && cluster.removeMachine(id).isAccepted();
    if (removed) {
      forget(id);
      orders.release(id, why);
    }
    return removed;
  }

  private boolean isUntried(Candidate candidate) {
    return candidate.failedAt != ledger.roomVersion();
  }

  private void consolidate(List<Candidate> inUse, Set<String> spokenFor) {
    List<Candidate> batch = inUse.stream().limit(MovePlanner.MOST_MACHINES).toList();
    Map<String, List<Movable>> sources = new LinkedHashMap<>();
    Map<String, Runnable> decisions = new LinkedHashMap<>();
    for (Candidate candidate : batch) {
      List<Movable> containers = containersOn(candidate.id);
      if (containers.stream()
          .anyMatch(each -> !each.replaceable() && !runTimes.isWorthRestarting(each.record()))) {
        decisions.put(candidate.id, candidate::coolDownAgain);
      } else if (containers.isEmpty()) {
        decisions.put(candidate.id, () -> failed(candidate));
      } else {
        sources.put(candidate.id, containers);
      }
    }
    if (!sources.isEmpty()) {
      finder
          .search(
              search -> {
                spokenFor.forEach(search::exclude);
                candidates.values().stream()
                    .filter(each -> each.empty)
                    .forEach(each -> search.exclude(each.id));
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
    of.apply(id -> candidate(id).failedAt < 0)
        .run()
        .emptied
        .forEach(id -> decisions.put(id, () -> leave(id)));
    if (search.hasDoneEnough()) {
      return;
    }
    // Room that has only now come free may be wanted again soon, so the cool-down starts afresh.
    search
        .supposing(() -> of.apply(id -> candidate(id).failedAt >= 0).run())
        .emptied
        .forEach(id -> decisions.put(id, candidate(id)::coolDownAgain));
    Consolidation buying =
        search.supposing(
            () ->
                of.apply(id -> isWorthBuyingFor(requireNonNull(sources.get(id))))
                    .buying(orders.types().stream().map(orders::offerOf).toList())
                    .run());
    List<MachineType> types =
        buying.bought.values().stream().map(offer -> orders.typeNamed(offer.name())).toList();
    if (!types.isEmpty()
        && types.stream().mapToDouble(orders::priceOf).sum()
            <= Worth.WORTH_REPLACING * buying.emptied.stream().mapToDouble(orders::priceOf).sum()) {
      buying.emptied.forEach(id -> decisions.put(id, candidate(id)::coolDownAgain));
      buying.emptied.stream()
          .findFirst()
          .ifPresent(
              id ->
                  decisions.put(
                      id,
                      () -> {
                        order(types, buying.emptied);
                        candidate(id).coolDownAgain();
                      }));
    }
    sources.keySet().stream()
        .filter(id -> !search.receives(id))
        .forEach(id -> decisions.putIfAbsent(id, () -> failed(candidate(id))));
  }

  /** A new machine would have to boot, and would be left half empty as such work ends. */
  private boolean isWorthBuyingFor(List<Movable> containers) {
    return containers.stream()
        .allMatch(each -> each.replaceable() || !runTimes.isExpectedToEnd(each.record()));
  }

  private Candidate candidate(String id) {
    return requireNonNull(candidates.get(id));
  }

  private void failed(Candidate candidate) {
    candidate.failedAt = ledger.roomVersion();
    cooled.remove(candidate);
    cooled.add(candidate);
  }

  private void order(List<MachineType> types, Set<String> replaced) {
    Set<String> ordered = new LinkedHashSet<>();
    types.forEach(type -> orders.order(type).ifPresent(ordered::add));
    if (!ordered.isEmpty()) {
      replacements.add(new Replacement(ordered, replaced));
    }
  }

  private void replace(Replacement replacement) {
    Map<String, List<Movable>> sources =
        Maps.toMap(
            Sets.filter(replacement.replaced, id -> orders.typeOf(id) != null), this::containersOn);
    List<String> emptied = new ArrayList<>();
    finder
        .search(
            search -> {
              candidates.values().stream()
                  .filter(each -> each.empty && !replacement.ordered.contains(each.id))
                  .forEach(each -> search.exclude(each.id));
              emptied.addAll(new Consolidation(search, sources, orders::priceOf).run().emptied);
              return search.moves();
            })
        .forEach(mover::add);
    emptied.forEach(this::leave);
    // Or machines that are not as their type says would be ordered again and again.
    replacement.ordered.forEach(id -> orders.judge(id, !emptied.isEmpty()));
    for (String id : Sets.difference(sources.keySet(), Set.copyOf(emptied))) {
      setbacks.add(id);
      Optional.ofNullable(candidates.get(id)).ifPresent(Candidate::coolDownAgain);
    }
  }

  private void leave(String id) {
    forget(id);
    cluster.cordon(id);
    retiring.add(id);
  }
}
