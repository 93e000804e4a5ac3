package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.LedgerWatcher;
import dev.stowage.workloads.internal.runtime.Options;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps track of how long the autoscaler's machines have been empty or {@linkplain Worth#isWasteful
 * wasteful}.
 */
final class CoolDowns {
  private static final int MOST_DOUBLINGS = 10;

  /** A machine that is empty or wasteful. */
  final class Candidate {
    final String id;
    private final Agenda.Alarm coolDown;
    private boolean empty;

    /** The {@link LedgerWatcher#roomVersion} at which no plan was found; -1 if none has failed. */
    private long failedAt = -1;

    private Candidate(String id) {
      this.id = id;
      this.coolDown =
          agenda.alarm(
              () -> {
                cooled.add(this);
                onCooled.run();
              });
    }

    boolean isEmpty() {
      return empty;
    }

    boolean hasFailed() {
      return failedAt >= 0;
    }

    boolean hasFailedAt(long roomVersion) {
      return failedAt == roomVersion;
    }

    void failAt(long roomVersion) {
      failedAt = roomVersion;
      cooled.remove(this);
      cooled.add(this);
    }

    void coolDownAgain() {
      cooled.remove(this);
      failedAt = -1;
      coolDown.setIn(
          options.coolDown() << (empty ? 0 : Math.min(MOST_DOUBLINGS, setbacks.count(id))));
    }
  }

  private final Cluster cluster;
  private final Options options;
  private final Agenda agenda;
  private final MachineOrders orders;
  private final Worth worth;
  private final Runnable onCooled;
  private final Map<String, Candidate> candidates = new HashMap<>();
  private final Set<Candidate> cooled = new LinkedHashSet<>();
  private Set<String> changed = new LinkedHashSet<>();

  /** How often each machine's moves have failed. Each time doubles its cool-down. */
  private final Multiset<String> setbacks = HashMultiset.create();

  CoolDowns(
      Cluster cluster, Options options, Agenda agenda, MachineOrders orders, Runnable onCooled) {
    this.cluster = cluster;
    this.options = options;
    this.agenda = agenda;
    this.orders = orders;
    this.worth = new Worth(orders);
    this.onCooled = onCooled;
  }

  /** Those whose cool-down is over, the one that was tried longest ago first. */
  Collection<Candidate> cooled() {
    return cooled;
  }

  Candidate get(String id) {
    return requireNonNull(candidates.get(id));
  }

  Stream<String> emptyMachines() {
    return candidates.values().stream().filter(each -> each.empty).map(each -> each.id);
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

  void countSetback(String id) {
    setbacks.add(id);
  }

  void restart(String id) {
    Optional.ofNullable(candidates.get(id)).ifPresent(Candidate::coolDownAgain);
  }

  void forget(String id) {
    Candidate candidate = candidates.remove(id);
    if (candidate != null) {
      candidate.coolDown.clear();
      cooled.remove(candidate);
    }
  }

  void reviewChanged() {
    Set<String> taken = changed;
    changed = new LinkedHashSet<>();
    taken.forEach(this::review);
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
}
