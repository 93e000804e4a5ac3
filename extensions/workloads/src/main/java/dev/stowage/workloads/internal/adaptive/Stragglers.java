package dev.stowage.workloads.internal.adaptive;

import dev.stowage.workloads.Notice;
import dev.stowage.workloads.internal.runtime.Controller;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Learns each execution container's speed from its reports, and finds a remedy for one that is
 * behind.
 */
final class Stragglers {
  /** A difference in speed that is noise. */
  private static final double NOISE = 1.1;

  /** How long a machine that a container left for its slowness gets no other. */
  private static final long SHUNNED_FOR = 3_600_000;

  private final Controller owner;
  private final WorkerPool pool;
  private final Map<String, Long> shunnedUntil = new HashMap<>();

  /** The need of the last one that migrated. If the next is as slow, it was not the machine. */
  private double lastToLeave;

  Stragglers(Controller owner, WorkerPool pool) {
    this.owner = owner;
    this.pool = pool;
  }

  Set<String> shunned() {
    shunnedUntil.values().removeIf(until -> until <= owner.agenda.now());
    return shunnedUntil.keySet();
  }

  void report(Worker worker, long tasks, Duration busy) {
    if (!worker.isReady()
        || worker.leaving
        || (tasks == 0
            && (worker.member.share == 0 || busy.compareTo(pool.application.target()) < 0))) {
      return;
    }
    double need = pool.sizing.observed(worker.size(), tasks, busy);
    long slots = pool.sizing.slotsOf(worker.size(), need);
    boolean behind = slots < worker.member.share && slots < worker.slots;
    if (!behind && need < worker.need * NOISE && worker.need < need * NOISE) {
      return;
    }
    boolean everywhere =
        need < lastToLeave * NOISE && lastToLeave < need * NOISE && pool.sizing.mostSlots(need) > 0;
    if (everywhere || need * NOISE < pool.usualNeed) {
      pool.usualNeed = need;
      shunnedUntil.clear();
    }
    worker.lostFrom = behind ? Math.max(worker.lostFrom, worker.slots) : worker.lostFrom;
    worker.need = need;
    worker.slots = slots;
    owner.touch();
  }

  /**
   * @param scan a fresh look at the cluster
   */
  void remedy(Worker worker, long load, Supplier<CapacityScan> scan) {
    long wanted = worker.lostFrom;
    worker.lostFrom = 0;
    String remedy;
    if (worker.isResizable()
        && wanted <= pool.sizing.mostSlots(worker.need)
        && pool.resize(worker, wanted).isEmpty()) {
      remedy = "it grew in place";
    } else if (moveTasks(load, scan.get())) {
      remedy = "its tasks went to others";
    } else if (worker.need < pool.usualNeed * NOISE && worker.slots > 0) {
      remedy = "it is no slower than usual, so more containers are needed";
    } else {
      remedy = "it migrates";
      worker.leaving = true;
      lastToLeave = worker.need;
      shunnedUntil.put(worker.member.machineId(), owner.agenda.now() + SHUNNED_FOR);
    }
    owner.outbox.notice(Notice.Kind.BEHIND, worker.member.name(), remedy);
    if (worker.slots == 0) {
      shunnedUntil.put(worker.member.machineId(), owner.agenda.now() + SHUNNED_FOR);
      pool.dismiss(worker);
    }
  }

  private boolean moveTasks(long load, CapacityScan scan) {
    long missing = load - pool.slots(Worker::stays);
    return missing <= 0
        || (scan.roomInPlace(missing) >= missing
            && pool.commit(scan.add(missing, false)).isEmpty());
  }
}
