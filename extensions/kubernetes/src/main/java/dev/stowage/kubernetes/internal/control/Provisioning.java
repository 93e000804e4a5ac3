package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands between the grant of a pod with volumes and its bind: checks the grant, asks for the
 * volumes, and keeps the room until the claims are bound. All that it has asked for is written on
 * the claims and volumes, so a new leader goes on from there.
 */
final class Provisioning {
  /** A pod whose volumes come sooner is never told that it waits. */
  private static final Duration QUIET = ofSeconds(5);

  /** How long after a refused write the watch may yet show that another made the same one. */
  private static final Duration WATCH_LAG = ofSeconds(1);

  private final World world;
  private final Volumes volumes;
  private final Detours detours;
  private final Bookings bookings;
  private final Binds binds;
  private final Reports reports;
  private final Timers timers;
  private final Calls calls;
  private final Duration timeout;

  private final Map<PodState, ClaimPlan> underWay = new LinkedHashMap<>();

  /** They hold no room until their claims change. */
  private final Map<PodState, ClaimPlan> late = new LinkedHashMap<>();

  private boolean disturbed;
  private int unanswered;

  Provisioning(
      World world,
      Volumes volumes,
      Detours detours,
      Bookings bookings,
      Binds binds,
      Reports reports,
      Timers timers,
      Calls calls,
      Duration timeout) {
    this.world = world;
    this.volumes = volumes;
    this.detours = detours;
    this.bookings = bookings;
    this.binds = binds;
    this.reports = reports;
    this.timers = timers;
    this.calls = calls;
    this.timeout = timeout;
  }

  int unanswered() {
    return unanswered;
  }

  /** A node or a storage object has changed. */
  void disturb() {
    disturbed = true;
  }

  /** Takes the grants of one round, in their order. */
  void begin(List<PodState> granted) {
    List<PodState> planned = new ArrayList<>();
    Map<PodState, Machine> refused = new LinkedHashMap<>();
    for (PodState pod : granted) {
      if (pod.isAssumed() && !pod.seen.mounts().isEmpty()) {
        Machine node = requireNonNull(world.nodes.get(pod.assumed));
        if (volumes.allows(pod, node)) {
          pod.plan = volumes.state().plan(pod.seen.mounts(), node);
          planned.add(pod);
        } else {
          refused.put(pod, node);
        }
      }
    }
    refused.keySet().forEach(binds::revoke);
    refused.forEach(
        (pod, node) -> {
          if (Gangs.nameOf(pod).isPresent() && volumes.allows(pod, node)) {
            detours.avoid(
                pod,
                node.id(),
                "volume-unavailable",
                "has too few volumes for it and the rest of its gang");
          }
          volumes.judge(pod);
        });
    for (PodState pod : planned) {
      if (pod.plan != null && !pod.plan.steps().isEmpty()) {
        ask(pod, pod.plan);
      }
    }
  }

  private void ask(PodState pod, ClaimPlan plan) {
    binds.park(pod);
    underWay.put(pod, plan);
    plan.steps().stream().filter(step -> !step.asked()).forEach(step -> write(pod, plan, step));
    timers.after(
        QUIET,
        () -> {
          if (isUnderWay(pod, plan)) {
            world.gangOf(pod).forEach(this::tell);
          }
        });
    timers.after(timeout, () -> giveUp(pod, plan));
  }

  private void tell(PodState pod) {
    if (binds.isParked(pod)) {
      ClaimPlan plan = underWay.get(pod);
      pod.preparing =
          new Why(
              Why.VOLUME_BINDING,
              plan != null ? progressOf(plan).message() : "the rest of its gang waits for volumes");
      reports.consider(pod);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A later grant may have an equal plan.
  private boolean isUnderWay(PodState pod, ClaimPlan plan) {
    return pod.isAssumed() && pod.plan == plan && underWay.containsKey(pod);
  }

  private ClaimPlan.Progress progressOf(ClaimPlan plan) {
    return plan.progress(volumes.storage, world.nodes.get(plan.node()));
  }

  private void write(PodState pod, ClaimPlan plan, ClaimPlan.Step step) {
    unanswered++;
    calls.askForVolume(
        step,
        plan.node(),
        reply -> {
          unanswered--;
          if (reply.kind() == Reply.Kind.BUSY && isUnderWay(pod, plan)) {
            write(pod, plan, step);
          } else if (reply.kind() != Reply.Kind.DONE) {
            timers.after(WATCH_LAG, () -> failUnlessWritten(pod, plan, step, reply.detail()));
          }
        });
  }

  /** A write that lands later does no harm: the pod then follows its volume. */
  private void failUnlessWritten(PodState pod, ClaimPlan plan, ClaimPlan.Step step, String cause) {
    Machine node = world.nodes.get(plan.node());
    if (isUnderWay(pod, plan) && node != null && plan.isUnwritten(step, volumes.storage, node)) {
      fail(pod, "no volume could be asked for its claim " + step.claim() + ": " + cause);
    }
  }

  private void fail(PodState pod, String cause) {
    Machine node = world.nodes.get(pod.assumed);
    if (node != null) {
      detours.avoidNodeThenZone(pod, node, Why.VOLUME_FAILED, "has just failed to get it a volume");
    }
    binds.revoke(pod);
    bookings.setBack(pod, new Why(Why.VOLUME_FAILED, cause));
  }

  private void giveUp(PodState pod, ClaimPlan plan) {
    if (!isUnderWay(pod, plan)) {
      return;
    }
    binds.revoke(pod);
    late.put(pod, plan);
    disturbed = true;
    pod.setback =
        new Why(
            Why.VOLUME_LATE,
            "its room was freed after "
                + timeout.toSeconds()
                + " s, and "
                + progressOf(plan).message());
  }

  /** Hands on the pods whose claims are bound, and frees the room of those that have failed. */
  void advance() {
    underWay.entrySet().removeIf(each -> !isUnderWay(each.getKey(), each.getValue()));
    if (!disturbed) {
      return;
    }
    disturbed = false;
    List.copyOf(underWay.keySet()).forEach(this::advance);
    for (PodState pod : List.copyOf(late.keySet())) {
      if (pod.gone
          || progressOf(requireNonNull(late.get(pod))).state() != ClaimPlan.State.UNDER_WAY) {
        late.remove(pod);
        pod.setback = null;
        world.touch(pod);
      }
    }
  }

  private void advance(PodState pod) {
    // An earlier member's failure may have taken this grant back.
    ClaimPlan.Progress progress = pod.plan == null ? null : progressOf(pod.plan);
    if (progress != null && progress.state() == ClaimPlan.State.FAILED) {
      fail(pod, progress.message());
    } else if (progress != null && progress.state() == ClaimPlan.State.BOUND) {
      underWay.remove(pod);
      binds.resume(pod);
      if (pod.preparing != null) {
        tell(pod);
      }
    }
  }
}
