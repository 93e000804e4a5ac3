package dev.stowage.kubernetes.internal.control;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Scheduler;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One leader's term: it starts from nothing but what the API server shows. Not thread-safe. Tell it
 * what is {@linkplain #observe seen}, then call {@link #step}, and again after each reply and by
 * {@link #nextWake}.
 */
public final class Controller {
  private final String schedulerName;
  private final World world = new World();
  private final Timers timers;
  private final Scheduler scheduler;
  private final Bookings bookings;
  private final Binds binds;
  private final Evictions evictions;
  private final Reports reports;

  public Controller(Rules rules, Cluster cluster, InstantSource clock, Calls calls) {
    schedulerName = rules.schedulerName();
    timers = new Timers(clock);
    scheduler = rules.scheduler(cluster, clock, this::decided);
    Intents intents = new Intents(world, scheduler, rules.queues());
    reports = new Reports(world, cluster, scheduler, rules.policy(), timers, calls);
    bookings = new Bookings(world, cluster, scheduler, intents, timers, reports::consider);
    binds = new Binds(world, cluster, bookings, timers, calls, rules.settleTime());
    evictions = new Evictions(world, intents, binds, timers, calls);
  }

  public void observe(Observation observation) {
    if (observation instanceof Observation.OfPod pod) {
      observePod(pod.name(), pod.pod());
    } else if (observation instanceof Observation.OfNode node) {
      if (replace(world.nodes, node.name(), node.machine())) {
        bookings.syncNode(node.name());
        binds.disturb(node.name());
      }
    } else if (observation instanceof Observation.OfNamespace namespace
        && replace(world.namespaces, namespace.name(), namespace.labels())) {
      world.pods().stream()
          .filter(pod -> pod.seen.id().namespace().equals(namespace.name()))
          .forEach(world::touch);
    }
  }

  /** Says whether anything changed. */
  private static <T> boolean replace(Map<String, T> known, String name, @Nullable T now) {
    return !Objects.equals(now, now == null ? known.remove(name) : known.put(name, now));
  }

  private void observePod(String name, @Nullable SeenPod seen) {
    PodState pod = world.find(name);
    SeenPod before = pod == null ? null : pod.seen;
    if (pod != null && (seen == null || !seen.uid().equals(pod.seen.uid()))) {
      bookings.withdraw(pod);
      world.remove(pod);
      pod = null;
    }
    if (seen != null) {
      boolean wasLeaving = pod != null && pod.seen.deadline() != null;
      pod = pod == null ? add(seen) : update(pod, seen);
      if (pod.ours && seen.deadline() != null && !wasLeaving) {
        evictions.leaving(pod, seen.deadline());
      }
    }
    syncNodeIfUnreadable(before);
    syncNodeIfUnreadable(seen);
  }

  private PodState add(SeenPod seen) {
    PodState pod = new PodState(seen, seen.schedulerName().equals(schedulerName));
    world.add(pod);
    binds.disturb(seen.node());
    return pod;
  }

  private PodState update(PodState pod, SeenPod seen) {
    boolean changed = !Objects.equals(seen.request(), pod.seen.request());
    if (seen.node().isEmpty()) {
      if (changed) {
        binds.revoke(pod);
      }
    } else if (!seen.node().equals(pod.node()) || (changed && !pod.isAssumed())) {
      binds.disturb(seen.node());
    }
    world.see(pod, seen);
    return pod;
  }

  private void syncNodeIfUnreadable(@Nullable SeenPod pod) {
    if (pod != null && pod.request() == null && !pod.node().isEmpty()) {
      bookings.syncNode(pod.node());
    }
  }

  /** Makes the decisions and the calls that are due. */
  public void step() {
    timers.runDue();
    bookings.sync();
    binds.review();
    evictions.evictAllowed();
    if (binds.wanted() > 0) {
      scheduler.schedule(binds.wanted());
      bookings.sync();
    }
    evictions.tryFresh();
    bookings.sync();
    binds.send();
    reports.tick();
  }

  private void decided(Event event) {
    PodState pod = world.find(event.subject());
    if (pod == null) {
      return;
    }
    switch (event.kind()) {
      case STARTED -> binds.granted(pod, event.container().orElseThrow().machineId());
      case EVICTION_DUE -> evictions.warned(pod, event.detail());
      case SPARED -> world.touch(pod);
      case POLICY_FAILED -> bookings.setBack(pod, new Why(Why.POLICY_FAILED, event.detail()));
      default -> {}
    }
  }

  /** When {@link #step} next has something to do, if nothing is seen or answered before. */
  public Instant nextWake() {
    Instant decision = binds.wanted() > 0 ? scheduler.nextWake().orElse(Instant.MAX) : Instant.MAX;
    return Collections.min(List.of(decision, timers.next()));
  }

  /** How many pods wait for each code. */
  public Map<String, Integer> waitingByCode() {
    return reports.countByCode();
  }
}
