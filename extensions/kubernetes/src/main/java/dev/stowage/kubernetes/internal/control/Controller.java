package dev.stowage.kubernetes.internal.control;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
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

  private final Intents intents;
  private final Volumes volumes;
  private final Provisioning provisioning;
  private final Nominations nominations;

  /** Those of the round that is under way. */
  private final List<PodState> granted = new ArrayList<>();

  public Controller(Rules rules, Cluster cluster, InstantSource clock, Calls calls) {
    schedulerName = rules.schedulerName();
    timers = new Timers(clock);
    scheduler = rules.scheduler(cluster, clock, this::decided);
    intents = new Intents(world, scheduler, rules.queues());
    reports = new Reports(world, cluster, scheduler, rules.policy(), timers, calls);
    bookings = new Bookings(world, cluster, scheduler, intents, timers, reports::consider);
    binds = new Binds(world, bookings, timers, calls);
    evictions = new Evictions(world, intents, binds, timers, calls);
    Detours detours = new Detours(world, timers);
    volumes = new Volumes(world, timers);
    provisioning =
        new Provisioning(
            world,
            volumes,
            detours,
            bookings,
            binds,
            reports,
            timers,
            calls,
            rules.volumeTimeout());
    nominations = new Nominations(world, scheduler, bookings, binds, detours);
  }

  /**
   * Takes a valid tree of queues. Each pod is booked afresh, as its queue may have come or gone.
   */
  public void reconfigure(List<QueueSpec> queues) {
    for (PodState pod : world.pods()) {
      if (pod.ours) {
        bookings.withdraw(pod);
        world.touch(pod);
        if (pod.setback != null && pod.setback.code().equals("unknown-queue")) {
          pod.setback = null;
        }
      }
    }
    scheduler.reconfigure(queues);
    intents.setQueues(queues);
  }

  public void observe(Observation observation) {
    if (observation instanceof Observation.OfPod pod) {
      observePod(pod.name(), pod.pod());
      world.setSucceeded(pod.name(), pod.succeeded());
    } else if (observation instanceof Observation.OfNode node) {
      if (replace(world.nodes, node.name(), node.machine())) {
        bookings.syncNode(node.name());
        binds.disturb(node.name());
        world.nodeChanged(node.name());
        volumes.changed();
        provisioning.disturb();
      }
    } else if (observation instanceof Observation.OfStorage storage) {
      if (volumes.see(storage.id(), storage.object())) {
        provisioning.disturb();
      }
    } else if (observation instanceof Observation.OfStorageSight sight) {
      volumes.setUnseen(sight.unseen());
    } else if (observation instanceof Observation.OfPodGroup group) {
      if (world.gangSizes.put(group.api(), group.gang(), group.size())) {
        world.members(group.gang()).forEach(world::touch);
      }
    } else if (observation instanceof Observation.OfPodGroupApi api) {
      if (world.gangSizes.setKnown(api.api(), api.served())) {
        touchAll(pod -> Gangs.nameOf(pod).isPresent());
      }
    } else if (observation instanceof Observation.OfNamespace namespace
        && replace(world.namespaces, namespace.name(), namespace.labels())) {
      touchAll(pod -> pod.seen.id().namespace().equals(namespace.name()));
    }
  }

  private void touchAll(Predicate<PodState> affected) {
    world.pods().stream().filter(affected).forEach(world::touch);
  }

  /** Says whether anything changed. */
  private static <T> boolean replace(Map<String, T> known, String name, @Nullable T now) {
    return !Objects.equals(now, now == null ? known.remove(name) : known.put(name, now));
  }

  private void observePod(String name, @Nullable SeenPod seen) {
    PodState pod = world.find(name);
    SeenPod before = pod == null ? null : pod.seen;
    if (pod != null && (seen == null || !seen.uid().equals(pod.seen.uid()))) {
      binds.abandon(pod);
      bookings.withdraw(pod);
      world.remove(pod);
      pod = null;
    }
    if (seen != null) {
      boolean wasLeaving = pod != null && pod.seen.deadline() != null;
      pod = pod == null ? add(seen) : update(pod, seen);
      if (pod.ours && seen.deadline() != null && !wasLeaving) {
        evictions.leaving(pod, seen.deadline());
        reports.considerClaimantsOf(seen.node());
      }
    }
    syncNodeIfUnreadable(before);
    syncNodeIfUnreadable(seen);
  }

  private PodState add(SeenPod seen) {
    PodState pod = new PodState(seen, seen.schedulerName().equals(schedulerName));
    world.add(pod);
    volumes.added(pod);
    binds.disturb(pod.node());
    return pod;
  }

  private PodState update(PodState pod, SeenPod seen) {
    boolean changed = !Objects.equals(seen.request(), pod.seen.request());
    boolean wasNominee = pod.isNominee();
    String before = pod.node();
    if (!seen.node().isEmpty()) {
      binds.abandon(pod);
    } else if (changed) {
      binds.revoke(pod);
    }
    changed &= !pod.isAssumed();
    world.see(pod, seen);
    if (changed || !pod.node().equals(before) || wasNominee != pod.isNominee()) {
      binds.disturb(pod.node());
    }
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
    provisioning.advance();
    volumes.refresh();
    bookings.sync();
    binds.review();
    evictions.evictAllowed();
    if (wanted() > 0) {
      decide();
    }
    evictions.tryFresh();
    bookings.sync();
    binds.send();
    reports.tick();
  }

  private int wanted() {
    return binds.wanted(provisioning.unanswered());
  }

  private void decide() {
    scheduler.schedule(wanted());
    bookings.sync();
    if (nominations.outrank()) {
      scheduler.schedule(0);
      bookings.sync();
    }
    nominations.review(granted);
    provisioning.begin(granted);
    granted.clear();
    volumes.refresh();
    bookings.sync();
  }

  private void decided(Event event) {
    PodState pod = world.find(event.subject());
    if (pod == null) {
      return;
    }
    switch (event.kind()) {
      case STARTED -> {
        binds.granted(pod, event.container().orElseThrow().machineId());
        granted.add(pod);
      }
      case EVICTION_DUE -> {
        evictions.warned(pod, event.detail());
        reports.considerClaimantsOf(pod.node());
      }
      case SPARED -> world.touch(pod);
      case POLICY_FAILED -> bookings.setBack(pod, new Why(Why.POLICY_FAILED, event.detail()));
      default -> {}
    }
  }

  /** When {@link #step} next has something to do, if nothing is seen or answered before. */
  public Instant nextWake() {
    Instant decision = wanted() > 0 ? scheduler.nextWake().orElse(Instant.MAX) : Instant.MAX;
    return Collections.min(List.of(decision, timers.next()));
  }

  /** How many pods wait for each code. */
  public Map<String, Integer> waitingByCode() {
    return reports.countByCode();
  }
}
