package dev.stowage.kubernetes.internal.control;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkStatus;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A pod that another scheduler has nominated for a node is booked there as if it were bound, which
 * keeps its room from every pod of ours. This makes the two exceptions that kube-scheduler makes.
 */
final class Nominations {
  private final World world;

  private final Scheduler scheduler;
  private final Bookings bookings;
  private final Binds binds;
  private final Detours detours;

  /** Waiting pods that have not been tried on the nominated nodes. */
  private final Set<PodState> untried = new LinkedHashSet<>();

  Nominations(World world, Scheduler scheduler, Bookings bookings, Binds binds, Detours detours) {
    this.detours = detours;
    this.world = world;

    this.scheduler = scheduler;
    this.bookings = bookings;
    this.binds = binds;
  }

  /**
   * A higher priority that found no other room may take a nominated pod's. Says whether any did.
   */
  boolean outrank() {
    Set<String> changed = world.takeChangedNominations();
    List<PodState> fresh = world.takeFreshlyWaiting();
    if (world.nominees.isEmpty()) {
      untried.clear();
      return false;
    }
    untried.addAll(fresh);
    Set<PodState> everywhere = Set.copyOf(untried);
    List<PodState> pods =
        (changed.isEmpty() ? untried : world.waiting)
            .stream()
                .sorted(
                    comparingInt((PodState pod) -> pod.seen.priority())
                        .reversed()
                        .thenComparing(Gangs.OLDEST_FIRST))
                .toList();
    untried.clear();
    boolean any = false;
    for (PodState pod : pods) {
      for (String node :
          List.copyOf(everywhere.contains(pod) ? world.nominees.keySet() : changed)) {
        if (start(pod, node)) {
          any = true;
          break;
        }
      }
    }
    return any;
  }

  private boolean start(PodState pod, String node) {
    Booking booked = pod.booked;
    List<PodState> outranked = world.nomineesBelow(node, pod.seen.priority());
    if (outranked.isEmpty()
        || !pod.waits()
        || booked == null
        || requireNonNull(booked.terms()).gang() != null) {
      return false;
    }
    if (scheduler
        .status(pod.name)
        .flatMap(WorkStatus::waiting)
        .filter(wait -> wait.code().equals("not-tried"))
        .isPresent()) {
      untried.add(pod);
      return false;
    }
    if (!bookings.fitsWithout(outranked, booked.request().named("-"), node)) {
      return false;
    }
    outranked.forEach(bookings::withdraw);
    boolean started = scheduler.control().start(booked.toWork(), node).isEmpty();
    outranked.forEach(world::touch);
    bookings.sync();
    return started;
  }

  /** A nominated pod may never come, so no affinity or spread may be met by it alone. */
  void review(List<PodState> granted) {
    for (PodState pod : world.nominees.isEmpty() ? List.<PodState>of() : granted) {
      Request request = pod.isAssumed() ? requireNonNull(pod.booked).request() : null;
      if (request != null && !(request.affinities().isEmpty() && request.spreads().isEmpty())) {
        List<PodState> absent = new ArrayList<>(world.nominees.values());
        absent.add(pod);
        if (!bookings.fitsWithout(absent, request, pod.assumed)
            && bookings.fitsWithout(List.of(pod), request, pod.assumed)) {
          detours.avoid(
              pod,
              pod.assumed,
              "nomination",
              "meets its affinity or spread only by a pod that is nominated, and not yet bound");
          binds.revoke(pod);
        }
      }
    }
  }
}
