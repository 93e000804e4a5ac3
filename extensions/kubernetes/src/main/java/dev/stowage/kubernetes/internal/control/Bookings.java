package dev.stowage.kubernetes.internal.control;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps the ledger and the scheduler in step with the {@link World}. */
final class Bookings {
  private final World world;
  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Intents intents;
  private final Timers timers;
  private final Consumer<PodState> onWaiting;

  Bookings(
      World world,
      Cluster cluster,
      Scheduler scheduler,
      Intents intents,
      Timers timers,
      Consumer<PodState> onWaiting) {
    this.world = world;
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.intents = intents;
    this.timers = timers;
    this.onWaiting = onWaiting;
  }

  /** Adds, changes or drops a node's machine. */
  void syncNode(String name) {
    Machine wanted = world.nodes.get(name);
    Machine known = cluster.machine(name).map(MachineStatus::machine).orElse(null);
    List<PodState> pods = world.podsOn(name);
    if (wanted != null && pods.stream().anyMatch(pod -> pod.seen.request() == null)) {
      // What is free there would be a guess.
      wanted = wanted.toBuilder().maxContainers(0).build();
    }
    if (wanted == null && known != null) {
      // First, or the scheduler would take the rest of their gangs for lost. The ledger says who
      // is there, as a grant may have been taken back since the last booking.
      for (Container each : cluster.machine(name).orElseThrow().containers()) {
        PodState pod = requireNonNull(world.find(each.name()));
        withdraw(pod);
        world.touch(pod);
      }
      cluster.dropMachine(name).orThrow();
    } else if (wanted != null && known == null) {
      cluster.addMachine(wanted).orThrow();
      pods.forEach(world::touch);
    } else if (wanted != null && !wanted.equals(known)) {
      cluster.updateMachine(wanted).orThrow();
    }
  }

  /** The scheduler has placed a waiting pod. */
  void granted(PodState pod, String node) {
    Booking waiting = requireNonNull(pod.booked);
    pod.booked = new Booking(waiting.request(), node, waiting.terms());
    world.assume(pod, node);
  }

  /** Keeps a pod from the scheduler for a while, and frees any room that it was granted. */
  void setBack(PodState pod, Why why) {
    pod.setback = why;
    world.assume(pod, "");
    timers.after(
        pod.retries.take(),
        () -> {
          if (why.equals(pod.setback)) {
            pod.setback = null;
            world.touch(pod);
          }
        });
  }

  /** Whether a node would take a request if some pods were not booked. */
  boolean fitsWithout(List<PodState> absent, Request request, String node) {
    Plan.Builder plan = Plan.builder();
    absent.stream().filter(pod -> pod.booked != null).forEach(pod -> plan.stop(pod.name));
    return cluster.trial(plan.placeOn(request, node).build()).outcome().isAccepted();
  }

  /** Books every pod that has changed. */
  void sync() {
    while (world.anyChanged()) {
      Gangs gangs = new Gangs(world);
      Map<PodState, Booking> placed = new LinkedHashMap<>();
      Map<PodState, Booking> waiting = new LinkedHashMap<>();
      // All withdrawals come first, since a gang cannot change while the scheduler has it.
      for (PodState pod : world.takeChanged()) {
        Booking wanted = intents.of(pod, gangs);
        if (pod.waits()) {
          onWaiting.accept(pod);
        }
        if (wanted == null) {
          withdraw(pod);
        } else if (!wanted.equals(pod.booked)) {
          if (wanted.waits() || pod.booked == null || !pod.booked.node().equals(wanted.node())) {
            withdraw(pod);
          }
          (wanted.waits() ? waiting : placed).put(pod, wanted);
        }
      }
      placed.forEach(this::adoptOrCloseNode);
      waiting.keySet().stream()
          .sorted(Gangs.OLDEST_FIRST)
          .forEach(pod -> submit(pod, requireNonNull(waiting.get(pod))));
    }
  }

  void withdraw(PodState pod) {
    if (pod.managed) {
      scheduler.cancel(pod.name);
    } else if (pod.booked != null) {
      cluster.commit(Plan.builder().stop(pod.name).remove(pod.name).build()).orThrow();
    }
    pod.booked = null;
    pod.managed = false;
  }

  private void adoptOrCloseNode(PodState pod, Booking wanted) {
    try {
      adopt(pod, wanted);
    } catch (IllegalArgumentException overflow) {
      withdraw(pod);
      world.see(pod, pod.seen.unreadable());
      syncNode(wanted.node());
    }
  }

  private void adopt(PodState pod, Booking wanted) {
    boolean sameTerms = pod.booked != null && Objects.equals(pod.booked.terms(), wanted.terms());
    if (wanted.terms() != null && !sameTerms) {
      if (scheduler.adopt(wanted.toWork(), wanted.node()).isEmpty()) {
        pod.managed = true;
        pod.booked = wanted;
        return;
      }
      // It takes room even if its queue does not exist.
      withdraw(pod);
    }
    cluster.adopt(wanted.request(), wanted.node()).orThrow();
    pod.booked = wanted;
  }

  private void submit(PodState pod, Booking wanted) {
    Optional<Rejection> rejection = scheduler.submit(wanted.toWork());
    if (rejection.isPresent()) {
      setBack(
          pod,
          new Why(rejection.get().code(), rejection.get().message().replace(pod.name + ": ", "")));
    } else {
      pod.managed = true;
      pod.booked = wanted;
    }
  }
}
