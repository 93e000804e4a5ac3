package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMinutes;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the evictions that the scheduler finds due. The victims of one round are all tried first,
 * so that none goes for a claim that a disruption budget would stop. A victim keeps its room in the
 * ledger, and its claimant waits, until the pod has gone.
 */
final class Evictions {
  /** How long past its deadline a terminating pod is still waited for. */
  private static final Duration PATIENCE = ofMinutes(1);

  /** How near its deadline a pod that was not evicted must be for its room to be claimed. */
  private static final Duration WORTH_WAITING = ofMinutes(2);

  /** After a refusal that the dry run did not foresee, for which other victims may have gone. */
  private static final Duration AFTER_A_COSTLY_REFUSAL = Duration.ofHours(1);

  /** An eviction that is put off so often in a row counts as refused. */
  private static final int MOST_BUSY = 8;

  /** Victims that were warned together. */
  private static final class Batch {
    final List<PodState> pods = new ArrayList<>();
    int unanswered;
  }

  private record Victim(Batch batch, String reason) {}

  private final World world;
  private final Intents intents;
  private final Binds binds;
  private final Timers timers;
  private final Calls calls;

  /** Warned and not yet tried, with the reason. */
  private final Map<PodState, String> fresh = new LinkedHashMap<>();

  private final Map<PodState, Victim> tried = new HashMap<>();
  private final Deque<Batch> answered = new ArrayDeque<>();

  Evictions(World world, Intents intents, Binds binds, Timers timers, Calls calls) {
    this.world = world;
    this.intents = intents;
    this.binds = binds;
    this.timers = timers;
    this.calls = calls;
  }

  void warned(PodState pod, String reason) {
    tried.remove(pod);
    fresh.put(pod, reason);
  }

  /** A pod has begun to terminate. On a dead node it may never finish. */
  void leaving(PodState pod, Instant deadline) {
    Instant near = deadline.minus(WORTH_WAITING);
    pod.shielded = near.isAfter(timers.now()) && !intents.isWarned(pod);
    if (pod.shielded) {
      timers.at(near, () -> setShielded(pod, false));
    }
    timers.at(deadline.plus(PATIENCE), () -> setShielded(pod, true));
  }

  /** Tries the new victims. */
  void tryFresh() {
    Batch batch = new Batch();
    for (Iterator<Map.Entry<PodState, String>> all = fresh.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<PodState, String> entry = all.next();
      PodState pod = entry.getKey();
      boolean needed = mustGo(pod) && !binds.revoke(pod) && !pod.node().isEmpty();
      if (needed && pod.isAssumed()) {
        // Evicting a pod whose bind then fails would delete one that took no room.
        continue;
      }
      if (needed) {
        batch.pods.add(pod);
        tried.put(pod, new Victim(batch, entry.getValue()));
      }
      all.remove();
    }
    batch.unanswered = batch.pods.size();
    batch.pods.forEach(pod -> tryOne(pod, batch));
  }

  private boolean mustGo(PodState pod) {
    return pod.seen.deadline() == null && intents.isWarned(pod);
  }

  private void tryOne(PodState pod, Batch batch) {
    calls.tryEviction(
        pod.seen,
        reply -> {
          if (mayTryAgain(pod, reply)) {
            tryOne(pod, batch);
            return;
          }
          shieldUnlessGoing(pod, reply, Duration.ZERO);
          if (--batch.unanswered == 0) {
            answered.add(batch);
          }
        });
  }

  private static boolean mayTryAgain(PodState pod, Reply reply) {
    return reply.kind() == Reply.Kind.BUSY && ++pod.busyEvictions < MOST_BUSY;
  }

  /** Call once refusals are booked, and before the scheduler can warn the same pods afresh. */
  void evictAllowed() {
    for (Batch batch = answered.poll(); batch != null; batch = answered.poll()) {
      for (PodState pod : batch.pods) {
        Victim victim = tried.get(pod);
        if (victim != null && victim.batch == batch) {
          tried.remove(pod);
          evict(pod, victim.reason);
        }
      }
    }
  }

  private void evict(PodState pod, String reason) {
    if (!mustGo(pod)) {
      return;
    }
    calls.evict(
        pod.seen,
        reply -> {
          if (reply.kind() == Reply.Kind.DONE) {
            calls.note(pod.seen, Calls.Note.PREEMPTED, "evicted " + reason);
          } else if (mayTryAgain(pod, reply)) {
            fresh.put(pod, reason);
          } else {
            shieldUnlessGoing(
                pod,
                reply,
                reply.kind() == Reply.Kind.REFUSED ? AFTER_A_COSTLY_REFUSAL : Duration.ZERO);
          }
        });
  }

  /** New terms withdraw the claims on it, and their claimants look for other victims. */
  private void shieldUnlessGoing(PodState pod, Reply reply, Duration atLeast) {
    if (reply.kind() == Reply.Kind.DONE
        || reply.kind() == Reply.Kind.GONE
        || pod.shielded
        || pod.seen.deadline() != null) {
      return;
    }
    pod.busyEvictions = 0;
    if (world.refusedEviction.add(pod)) {
      calls.note(pod.seen, Calls.Note.EVICTION_REFUSED, "not evicted: " + reply.detail());
    }
    setShielded(pod, true);
    // However many are protected, about one a second is tried again.
    Duration turn = Duration.ofSeconds(world.refusedEviction.size());
    timers.after(
        Collections.max(List.of(pod.shields.take(), turn, atLeast)),
        () -> {
          if (pod.seen.deadline() == null) {
            setShielded(pod, false);
          }
        });
  }

  private void setShielded(PodState pod, boolean shielded) {
    pod.shielded = shielded;
    world.touch(pod);
  }
}
