package dev.stowage.workloads.internal;

import dev.stowage.workloads.Notice;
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
  private final Crew crew;
  private final Map<String, Long> shunnedUntil = new HashMap<>();

  /** The need of the last one that migrated. If the next is as slow, it was not the machine. */
  private double lastToLeave;

  Stragglers(Controller owner, Crew crew) {
    this.owner = owner;
    this.crew = crew;
  }

  Set<String> shunned() {
    shunnedUntil.values().removeIf(until -> until <= owner.parts.agenda.now());
    return shunnedUntil.keySet();
  }

  void report(Worker worker, long tasks, Duration busy) {
    if (!worker.isReady()
        || worker.leaving
        || (tasks == 0
            && (worker.member.share == 0 || busy.compareTo(crew.application.target()) < 0))) {
      return;
    }
    double need = crew.sizing.observed(worker.size(), tasks, busy);
    long slots = crew.sizing.slotsOf(worker.size(), need);
    boolean behind = slots < worker.member.share && slots < worker.slots;
    if (!behind && need < worker.need * NOISE && worker.need < need * NOISE) {
      return;
    }
    boolean everywhere =
        need < lastToLeave * NOISE && lastToLeave < need * NOISE && crew.sizing.mostSlots(need) > 0;
    if (everywhere || need * NOISE < crew.usualNeed) {
      crew.usualNeed = need;
      shunnedUntil.clear();
    }
    worker.lostFrom = behind ? Math.max(worker.lostFrom, worker.slots) : worker.lostFrom;
    worker.need = need;
    worker.slots = slots;
    owner.touch();
  }

  /**
   * @param survey a fresh look at the cluster
   */
  void remedy(Worker worker, long load, Supplier<Survey> survey) {
    long wanted = worker.lostFrom;
    worker.lostFrom = 0;
    String remedy;
    if (worker.isResizable()
        && wanted <= crew.sizing.mostSlots(worker.need)
        && crew.resize(worker, wanted).isEmpty()) {
      remedy = "it grew in place";
    } else if (moveTasks(load, survey.get())) {
      remedy = "its tasks went to others";
    } else if (worker.need < crew.usualNeed * NOISE && worker.slots > 0) {
      remedy = "it is no slower than usual, so more containers are needed";
    } else {
      remedy = "it migrates";
      worker.leaving = true;
      lastToLeave = worker.need;
      shunnedUntil.put(worker.member.machineId(), owner.parts.agenda.now() + SHUNNED_FOR);
    }
    owner.parts.outbox.notice(Notice.Kind.BEHIND, worker.member.name(), remedy);
    if (worker.slots == 0) {
      shunnedUntil.put(worker.member.machineId(), owner.parts.agenda.now() + SHUNNED_FOR);
      crew.dismiss(worker);
    }
  }

  private boolean moveTasks(long load, Survey survey) {
    long missing = load - crew.slots(Worker::stays);
    return missing <= 0
        || (survey.roomInPlace(missing) >= missing
            && crew.commit(survey.add(missing, false)).isEmpty());
  }
}
