package dev.stowage.workloads.internal.autoscale;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.internal.rebalance.Movable;
import dev.stowage.workloads.internal.rebalance.MoveExecutor;
import dev.stowage.workloads.internal.rebalance.MoveFinder;
import dev.stowage.workloads.internal.rebalance.MovePlanner;
import dev.stowage.workloads.internal.rebalance.MoveSearch;
import dev.stowage.workloads.internal.rebalance.RetiringMachines;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.LedgerWatcher;
import dev.stowage.workloads.internal.runtime.MeasuredUse;
import dev.stowage.workloads.internal.runtime.Options;
import dev.stowage.workloads.internal.runtime.Shares;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives back machines that have long been under-used, once a plan has a place for all that is on
 * them.
 */
public final class ScaleDownPlanner {
  private final Cluster cluster;
  private final Options options;
  private final Agenda agenda;
  private final LedgerWatcher ledger;
  private final MeasuredUse usage;
  private final MoveFinder finder;
  private final MoveExecutor mover;
  private final RetiringMachines retiring;

  /** A smaller machine replaces one only at this share of its price or less. */
  private static final double WORTH_REPLACING = 0.9;

  private static final int MOST_DOUBLINGS = 10;
  private static final String PROBE = "(probe)";

  /** A machine of the autoscaler's that is under-used. */
  private final class Candidate {
    final String id;
    final Agenda.Alarm coolDown;
    boolean empty;
    double waste;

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

  /** For each booting machine that is to replace another, that other. */
  private final Map<String, String> replacing = new LinkedHashMap<>();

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
      MeasuredUse usage,
      MoveFinder finder,
      MoveExecutor mover,
      RetiringMachines retiring,
      MachineOrders orders) {
    this.cluster = cluster;
    this.options = options;
    this.agenda = agenda;
    this.ledger = ledger;
    this.usage = usage;
    this.finder = finder;
    this.mover = mover;
    this.retiring = retiring;

    this.orders = orders;
    this.nextPass = agenda.alarm(() -> {});
  }

  void changed(String id) {
    changed.add(id);
  }

  void lookAgain() {
    lookedAt = -1;
  }

  /**
   * @param countedOn the machines on which waiting work is counting
   */
  void reconcile(Set<String> countedOn) {
    Set<String> taken = changed;
    changed = new LinkedHashSet<>();
    taken.forEach(this::review);
    replacing.keySet().removeIf(id -> !orders.isBooting(id));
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
    List<Candidate> free =
        cooled.stream()
            .filter(each -> !spokenFor.contains(each.id) && !replacing.containsValue(each.id))
            .toList();
    free.stream().filter(each -> each.empty).forEach(each -> remove(each.id, "it was empty"));
    if (mover.pending().size() < MoveSearch.MOST_MOVES) {
      consolidate(
          free.stream()
              .filter(each -> !each.empty && each.failedAt != ledger.roomVersion())
              .toList(),
          spokenFor);
    }
  }

  private void review(String id) {
    MachineType type = orders.typeOf(id);
    MachineStatus machine = type == null ? null : cluster.machine(id).orElse(null);
    boolean empty = machine != null && machine.containerCount() == 0;
    if (machine == null) {
      setbacks.setCount(id, 0);
    }
    double fullness = machine == null || type == null ? 1 : worthUsed(machine, type);
    if (type == null
        || machine == null
        || (!empty && (machine.cordoned() || fullness >= options.underUsed()))) {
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
    candidate.waste = type.pricePerHour() * (1 - fullness);
  }

  /**
   * How full it is, or if less, the share of its price that the same room costs in another type.
   */
  private double worthUsed(MachineStatus machine, MachineType own) {
    double used = Shares.reserved(machine);
    Resources reserved = machine.reserved();
    for (MachineType type : orders.types()) {
      Resources capacity = type.model().capacity();
      if (type.pricePerHour() < own.pricePerHour()
          && reserved.names().stream().allMatch(name -> capacity.get(name) > 0)) {
        used =
            Math.min(
                used, Shares.of(reserved, capacity) * type.pricePerHour() / own.pricePerHour());
      }
    }
    return used;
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

  private void consolidate(List<Candidate> untried, Set<String> spokenFor) {
    Map<Candidate, List<Movable>> batch = new LinkedHashMap<>();
    untried.stream()
        .limit(MovePlanner.MOST_MACHINES)
        .sorted(comparingDouble(each -> -each.waste))
        .forEach(
            each ->
                batch.put(
                    each,
                    cluster
                        .machine(each.id)
                        .map(machine -> finder.allOn(machine))
                        .orElse(List.of())));
    if (batch.isEmpty()) {
      return;
    }
    List<Runnable> decisions = new ArrayList<>();
    finder
        .search(
            search -> {
              spokenFor.forEach(search::exclude);
              replacing.values().forEach(search::exclude);
              candidates.values().stream()
                  .filter(each -> each.empty)
                  .forEach(each -> search.exclude(each.id));
              batch.forEach(
                  (candidate, containers) -> {
                    if (!search.hasDoneEnough() && !search.receives(candidate.id)) {
                      decisions.add(decide(candidate, containers, search));
                    }
                  });
              return search.moves();
            })
        .forEach(mover::add);
    decisions.forEach(Runnable::run);
    if (decisions.size() < untried.size()) {
      lookAgain();
      nextPass.setAt(restsUntil);
    }
  }

  /** Gives what to do about a machine once the what-if is over. */
  private Runnable decide(Candidate candidate, List<Movable> containers, MoveSearch search) {
    // Room that has only now come free may be wanted again soon, so the cool-down starts afresh.
    boolean trial = candidate.failedAt >= 0;
    if (!containers.isEmpty()) {
      Predicate<String> targets = worthMovingTo(candidate.id, containers);
      BooleanSupplier emptying =
          () -> search.empty(candidate.id, containers, each -> search.move(each, targets));
      if (trial ? search.wouldWork(emptying) : emptying.getAsBoolean()) {
        return trial ? candidate::coolDownAgain : () -> leave(candidate.id);
      }
      MachineType smaller = smallerTypeFor(candidate.id, containers, search);
      if (smaller != null) {
        search.exclude(candidate.id);
        return () -> {
          orders.order(smaller).ifPresent(id -> replacing.put(id, candidate.id));
          candidate.coolDownAgain();
        };
      }
    }
    return () -> {
      candidate.failedAt = ledger.roomVersion();
      cooled.remove(candidate);
      cooled.add(candidate);
    };
  }

  /**
   * Not into room that costs more than the machine that it frees, or small work would keep a GPU
   * machine going.
   */
  private Predicate<String> worthMovingTo(String from, List<Movable> containers) {
    double saved = requireNonNull(orders.typeOf(from)).pricePerHour();
    Resources total = totalOf(containers);
    return id -> {
      MachineType type = orders.typeOf(id);
      return type == null
          || cluster.machine(id).stream()
              .allMatch(
                  machine ->
                      type.pricePerHour() * Math.min(1, Shares.of(total, machine.capacity()))
                          <= saved);
    };
  }

  private static Resources totalOf(List<Movable> containers) {
    return containers.stream()
        .map(each -> each.record().request().resources())
        .reduce(Resources.NONE, Resources::plus);
  }

  private @Nullable MachineType smallerTypeFor(
      String id, List<Movable> containers, MoveSearch search) {
    double price = requireNonNull(orders.typeOf(id)).pricePerHour();
    Resources total = totalOf(containers);
    Resources use = search.measuredOn(id);
    for (MachineType type : orders.types()) {
      if (type.pricePerHour() >= price || type.pricePerHour() > WORTH_REPLACING * price) {
        break;
      }
      Machine model = type.machine(PROBE);
      if (orders.available(type) > 0
          && !model.capacity().minus(total).anyNegative()
          && !usage.isBusy(use, model)
          && search.wouldWork(
              () -> search.add(model) && emptyInto(PROBE, id, containers, search))) {
        return type;
      }
    }
    return null;
  }

  private static boolean emptyInto(
      String to, String from, List<Movable> containers, MoveSearch search) {
    return search.empty(
        from, containers, each -> search.suits(each, to) && search.moveTo(each, to));
  }

  void arrived(String id) {
    String old = replacing.remove(id);
    MachineStatus machine =
        old == null ? null : cluster.machine(old).filter(each -> !each.cordoned()).orElse(null);
    if (machine != null) {
      List<Movable> containers = finder.allOn(machine);
      List<MovePlan.Move> moves =
          finder.search(
              search ->
                  emptyInto(id, machine.id(), containers, search) ? search.moves() : List.of());
      if (!moves.isEmpty()) {
        moves.forEach(mover::add);
        leave(machine.id());
      }
    }
  }

  private void leave(String id) {
    forget(id);
    cluster.cordon(id);
    retiring.add(id);
  }
}
