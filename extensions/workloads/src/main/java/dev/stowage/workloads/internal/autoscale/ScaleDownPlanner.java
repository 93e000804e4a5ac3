package dev.stowage.workloads.internal;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.MovePlan;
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
final class Retirement {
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

    /** The {@link Machines#roomVersion} at which no plan was found; -1 if none has failed. */
    long failedAt = -1;

    Candidate(String id) {
      this.id = id;
      this.coolDown =
          parts.agenda.alarm(
              () -> {
                ripe.add(this);
                lookAgain();
              });
    }

    void coolDownAgain() {
      ripe.remove(this);
      failedAt = -1;
      coolDown.setIn(
          parts.options.coolDown() << (empty ? 0 : Math.min(MOST_DOUBLINGS, setbacks.count(id))));
    }
  }

  private final Parts parts;
  private final Purchases purchases;
  private final Agenda.Alarm nextPass;
  private final Map<String, Candidate> candidates = new HashMap<>();

  /** Those whose cool-down is over, the one that was tried longest ago first. */
  private final Set<Candidate> ripe = new LinkedHashSet<>();

  private Set<String> changed = new LinkedHashSet<>();

  /** How often each machine's moves have failed. Each time doubles its cool-down. */
  private final Multiset<String> setbacks = HashMultiset.create();

  /** For each booting machine that is to replace another, that other. */
  private final Map<String, String> replacing = new LinkedHashMap<>();

  private long restsUntil = Long.MIN_VALUE;

  /** The {@link Machines#roomVersion} of the last pass; -1 if there is another reason for one. */
  private long lookedAt;

  Retirement(Parts parts, Purchases purchases) {
    this.parts = parts;
    this.purchases = purchases;
    this.nextPass = parts.agenda.alarm(() -> {});
    parts.retiring.addAll(parts.memory.restored(Memory.RETIRING, "").keySet());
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
    replacing.keySet().removeIf(id -> !purchases.isBooting(id));
    for (String id : List.copyOf(parts.retiring)) {
      if (remove(id, "its containers have moved")) {
        parts.setRetiring(id, false);
      } else if (!parts.mover.isMovingFrom(id)) {
        parts.setRetiring(id, false);
        setbacks.add(id, parts.cluster.uncordon(id).isAccepted() ? 1 : 0);
      }
    }
    if (ripe.isEmpty() || lookedAt == parts.machines.roomVersion) {
      return;
    }
    if (parts.agenda.now() < restsUntil) {
      nextPass.setAt(restsUntil);
      return;
    }
    restsUntil = parts.agenda.now() + Autoscaler.INTERVAL;
    lookedAt = parts.mover.isIdle() ? parts.machines.roomVersion : -1;
    // Room is not held for a move that waits its turn.
    Set<String> spokenFor = new LinkedHashSet<>(countedOn);
    parts
        .mover
        .pending()
        .forEach(
            pending -> Collections.addAll(spokenFor, pending.move().from(), pending.move().to()));
    List<Candidate> free =
        ripe.stream()
            .filter(each -> !spokenFor.contains(each.id) && !replacing.containsValue(each.id))
            .toList();
    free.stream().filter(each -> each.empty).forEach(each -> remove(each.id, "it was empty"));
    if (parts.mover.pending().size() < Relocation.MOST_MOVES) {
      consolidate(
          free.stream()
              .filter(each -> !each.empty && each.failedAt != parts.machines.roomVersion)
              .toList(),
          spokenFor);
    }
  }

  private void review(String id) {
    MachineType type = purchases.typeOf(id);
    MachineStatus machine = type == null ? null : parts.cluster.machine(id).orElse(null);
    boolean empty = machine != null && machine.containerCount() == 0;
    if (machine == null) {
      setbacks.setCount(id, 0);
    }
    double fullness = machine == null || type == null ? 1 : worthUsed(machine, type);
    if (type == null
        || machine == null
        || (!empty && (machine.cordoned() || fullness >= parts.options.underUsed()))) {
      forget(id);
      return;
    }
    Candidate candidate = candidates.computeIfAbsent(id, Candidate::new);
    // Work that comes and goes on a machine that is often empty shows that it is needed.
    boolean afresh =
        empty || candidate.empty || !(candidate.coolDown.isSet() || ripe.contains(candidate));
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
    double used = Machines.fullness(machine);
    Resources reserved = machine.reserved();
    for (MachineType type : purchases.types()) {
      Resources capacity = type.model().capacity();
      if (type.pricePerHour() < own.pricePerHour()
          && reserved.names().stream().allMatch(name -> capacity.get(name) > 0)) {
        used =
            Math.min(
                used,
                Machines.share(reserved, capacity) * type.pricePerHour() / own.pricePerHour());
      }
    }
    return used;
  }

  private void forget(String id) {
    Candidate candidate = candidates.remove(id);
    if (candidate != null) {
      candidate.coolDown.clear();
      ripe.remove(candidate);
    }
  }

  private boolean remove(String id, String why) {
    boolean removed = purchases.typeOf(id) != null && parts.cluster.removeMachine(id).isAccepted();
    if (removed) {
      forget(id);
      purchases.release(id, why);
    }
    return removed;
  }

  private void consolidate(List<Candidate> untried, Set<String> spokenFor) {
    Map<Candidate, List<Movable>> batch = new LinkedHashMap<>();
    untried.stream()
        .limit(Goals.MOST_MACHINES)
        .sorted(comparingDouble(each -> -each.waste))
        .forEach(
            each ->
                batch.put(
                    each,
                    parts
                        .cluster
                        .machine(each.id)
                        .map(machine -> Movable.allOn(machine, parts))
                        .orElse(List.of())));
    if (batch.isEmpty()) {
      return;
    }
    List<Runnable> decisions = new ArrayList<>();
    Relocation.search(
            parts,
            relocation -> {
              spokenFor.forEach(relocation::exclude);
              replacing.values().forEach(relocation::exclude);
              candidates.values().stream()
                  .filter(each -> each.empty)
                  .forEach(each -> relocation.exclude(each.id));
              batch.forEach(
                  (candidate, containers) -> {
                    if (!relocation.hasDoneEnough() && !relocation.receives(candidate.id)) {
                      decisions.add(decide(candidate, containers, relocation));
                    }
                  });
              return relocation.moves();
            })
        .forEach(parts.mover::add);
    decisions.forEach(Runnable::run);
    if (decisions.size() < untried.size()) {
      lookAgain();
      nextPass.setAt(restsUntil);
    }
  }

  /** Gives what to do about a machine once the what-if is over. */
  private Runnable decide(Candidate candidate, List<Movable> containers, Relocation relocation) {
    // Room that has only now come free may be wanted again soon, so the cool-down starts afresh.
    boolean rehearsal = candidate.failedAt >= 0;
    if (!containers.isEmpty()) {
      Predicate<String> targets = worthMovingTo(candidate.id, containers);
      BooleanSupplier emptying =
          () -> relocation.empty(candidate.id, containers, each -> relocation.move(each, targets));
      if (rehearsal ? relocation.wouldWork(emptying) : emptying.getAsBoolean()) {
        return rehearsal ? candidate::coolDownAgain : () -> leave(candidate.id);
      }
      MachineType smaller = smallerTypeFor(candidate.id, containers, relocation);
      if (smaller != null) {
        relocation.exclude(candidate.id);
        return () -> {
          purchases.order(smaller).ifPresent(id -> replacing.put(id, candidate.id));
          candidate.coolDownAgain();
        };
      }
    }
    return () -> {
      candidate.failedAt = parts.machines.roomVersion;
      ripe.remove(candidate);
      ripe.add(candidate);
    };
  }

  /**
   * Not into room that costs more than the machine that it frees, or small work would keep a GPU
   * machine going.
   */
  private Predicate<String> worthMovingTo(String from, List<Movable> containers) {
    double saved = requireNonNull(purchases.typeOf(from)).pricePerHour();
    Resources total = totalOf(containers);
    return id -> {
      MachineType type = purchases.typeOf(id);
      Machine machine = parts.machines.find(id);
      return type == null
          || machine == null
          || type.pricePerHour() * Math.min(1, Machines.share(total, machine.capacity())) <= saved;
    };
  }

  private static Resources totalOf(List<Movable> containers) {
    return containers.stream()
        .map(each -> each.record().request().resources())
        .reduce(Resources.NONE, Resources::plus);
  }

  private @Nullable MachineType smallerTypeFor(
      String id, List<Movable> containers, Relocation relocation) {
    double price = requireNonNull(purchases.typeOf(id)).pricePerHour();
    Resources total = totalOf(containers);
    Resources use = parts.usage.on(id);
    for (MachineType type : purchases.types()) {
      if (type.pricePerHour() >= price || type.pricePerHour() > WORTH_REPLACING * price) {
        break;
      }
      Machine model = type.machine(PROBE);
      if (purchases.available(type) > 0
          && !model.capacity().minus(total).anyNegative()
          && !parts.usage.isBusy(use, model)
          && relocation.wouldWork(
              () -> relocation.add(model) && emptyInto(PROBE, id, containers, relocation))) {
        return type;
      }
    }
    return null;
  }

  private static boolean emptyInto(
      String to, String from, List<Movable> containers, Relocation relocation) {
    return relocation.empty(
        from, containers, each -> relocation.suits(each, to) && relocation.moveTo(each, to));
  }

  void arrived(String id) {
    String old = replacing.remove(id);
    MachineStatus machine =
        old == null
            ? null
            : parts.cluster.machine(old).filter(each -> !each.cordoned()).orElse(null);
    if (machine != null) {
      List<Movable> containers = Movable.allOn(machine, parts);
      List<MovePlan.Move> moves =
          Relocation.search(
              parts,
              relocation ->
                  emptyInto(id, machine.id(), containers, relocation)
                      ? relocation.moves()
                      : List.of());
      if (!moves.isEmpty()) {
        moves.forEach(parts.mover::add);
        leave(machine.id());
      }
    }
  }

  private void leave(String id) {
    forget(id);
    parts.cluster.cordon(id);
    parts.setRetiring(id, true);
  }
}
