package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Explanation;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.RequestShape;
import dev.stowage.core.Verdict;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.shared.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells waiting pods why, sparingly. A new code is written soon, with an Event. New words, or a
 * code that it has had before, are written ever more rarely, and what the pod already says is never
 * written again.
 */
final class Reports {
  private static final Duration TICK = ofMillis(200);
  private static final Duration SWEEP = ofSeconds(10);
  private static final Duration LONGEST_SILENCE = ofMinutes(5);
  private static final int LOOKS_PER_TICK = 512;
  private static final int MOST_SENT = 64;

  /** Each asks every node. */
  private static final int EXPLANATIONS_PER_TICK = 8;

  /** What a waiting pod has been told. */
  private static final class Told {
    final Backoff pauses = new Backoff(SWEEP, LONGEST_SILENCE);
    final Set<String> codes = new HashSet<>(2);
    String text;
    String nominated;
    Instant quietUntil = Instant.MIN;
    boolean sending;

    Told(SeenPod pod) {
      text = pod.told();
      nominated = pod.nominated();
    }

    boolean hasHad(Why why) {
      return codes.contains(why.code()) || text.startsWith(why.code() + ": ");
    }
  }

  private final World world;
  private final Cluster cluster;
  private final Scheduler scheduler;
  private final String policy;
  private final Timers timers;
  private final Calls calls;
  private final Map<PodState, Told> waiting = new LinkedHashMap<>();
  private final Set<PodState> due = new LinkedHashSet<>();
  private boolean ticking;
  private int sent;

  Reports(
      World world,
      Cluster cluster,
      Scheduler scheduler,
      String policy,
      Timers timers,
      Calls calls) {
    this.world = world;
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.policy = policy;
    this.timers = timers;
    this.calls = calls;
    timers.after(SWEEP, this::sweep);
  }

  /** A pod waits, perhaps for a new reason. */
  void consider(PodState pod) {
    waiting.computeIfAbsent(pod, key -> new Told(pod.seen));
    due.add(pod);
  }

  /** The pods that wait for room on a node may now be nominated for it. */
  void considerClaimantsOf(String node) {
    for (Container each : cluster.machine(node).map(MachineStatus::containers).orElse(List.of())) {
      PodState pod = each.state() == ContainerState.HELD_AHEAD ? world.find(each.name()) : null;
      if (pod != null) {
        consider(pod);
      }
    }
  }

  /** How many pods wait for each code. */
  Map<String, Integer> countByCode() {
    Map<String, Integer> counts = new TreeMap<>(scheduler.figures().waitingByReason());
    for (PodState pod : waiting.keySet()) {
      Why own = ownReason(pod);
      if (pod.isPending() && own != null) {
        counts.merge(own.code(), 1, Integer::sum);
      }
    }
    return counts;
  }

  private void sweep() {
    waiting.keySet().removeIf(pod -> !pod.isPending());
    due.addAll(waiting.keySet());
    timers.after(SWEEP, this::sweep);
  }

  /** Call when the scheduler has just been asked. */
  void tick() {
    if (ticking || due.isEmpty()) {
      return;
    }
    ticking = true;
    timers.after(TICK, () -> ticking = false);
    Map<RequestShape, Optional<String>> explained = new HashMap<>();
    List<PodState> untried = new ArrayList<>();
    int looks = 0;
    for (Iterator<PodState> pods = due.iterator();
        pods.hasNext()
            && looks < LOOKS_PER_TICK
            && sent < MOST_SENT
            && explained.size() < EXPLANATIONS_PER_TICK; ) {
      PodState pod = pods.next();
      pods.remove();
      if (pod.isPending()) {
        looks++;
        Why why = brief(pod);
        if (why != null) {
          report(pod, why, explained);
        } else if (pod.managed) {
          untried.add(pod);
        }
      }
    }
    due.addAll(untried);
  }

  private static @Nullable Why ownReason(PodState pod) {
    return pod.preparing != null ? pod.preparing : pod.keptBack;
  }

  /**
   * Where its room is kept. A claim counts once a pod there is on its way out, as a budget may stop
   * it before.
   */
  private String nominationOf(PodState pod) {
    if (pod.isAssumed()) {
      return pod.assumed;
    }
    return cluster
        .container(pod.name)
        .filter(hold -> hold.state() == ContainerState.HELD_AHEAD)
        .map(Container::machineId)
        .filter(
            node ->
                node.equals(pod.seen.nominated())
                    || world.podsOn(node).stream().anyMatch(each -> each.seen.deadline() != null))
        .orElse("");
  }

  private @Nullable Why brief(PodState pod) {
    Why own = ownReason(pod);
    return own != null
        ? own
        : scheduler
            .status(pod.name)
            .flatMap(WorkStatus::waiting)
            .filter(wait -> !wait.code().equals("not-tried"))
            .map(wait -> new Why(wait.code(), wait.message()))
            .orElse(null);
  }

  private void report(PodState pod, Why brief, Map<RequestShape, Optional<String>> explained) {
    Told told = requireNonNull(waiting.get(pod));
    String node = nominationOf(pod);
    boolean news = !told.hasHad(brief) || !node.equals(told.nominated);
    if (told.sending || (!news && timers.now().isBefore(told.quietUntil))) {
      return;
    }
    told.quietUntil = timers.now().plus(told.pauses.take());
    Why why =
        brief.lacksRoom()
            ? explained
                .computeIfAbsent(requireNonNull(pod.booked).request().shape(), this::explain)
                .map(words -> new Why(brief.code(), words + protectedVictims(pod) + keptRoom(pod)))
                .orElse(brief)
            : brief;
    if (why.text().equals(told.text) && node.equals(told.nominated)) {
      return;
    }
    sent++;
    told.sending = true;
    calls.markWaiting(pod.seen, why, node, reply -> answered(pod, told, why, node, reply));
  }

  private String keptRoom(PodState pod) {
    return world.nominees.values().stream()
            .anyMatch(each -> each.seen.priority() >= pod.seen.priority())
        ? ". Room is kept for pods that another scheduler has nominated"
        : "";
  }

  private String protectedVictims(PodState pod) {
    return pod.seen.mayPreempt()
            && world.refusedEviction.stream()
                .anyMatch(each -> each.seen.priority() < pod.seen.priority())
        ? ". Evictions of lower priorities were refused; see the EvictionRefused Events"
        : "";
  }

  private void answered(PodState pod, Told told, Why why, String node, Reply reply) {
    sent--;
    told.sending = false;
    if (reply.kind() != Reply.Kind.DONE) {
      // The next sweep tries again, or the change to the pod that this conflicted with.
      told.quietUntil = Instant.MIN;
      return;
    }
    if (!told.hasHad(why)) {
      calls.note(pod.seen, Calls.Note.FAILED_SCHEDULING, why.text());
    }
    told.codes.add(why.code());
    told.text = why.text();
    told.nominated = node;
    if (pod.isPending() && !nominationOf(pod).equals(node)) {
      due.add(pod);
    }
  }

  /** Empty if some node would take it, as when it is the rest of its gang that finds no room. */
  private Optional<String> explain(RequestShape shape) {
    try {
      Explanation explanation = cluster.explain(shape.named("-"), policy);
      return explanation.chosen().isPresent() ? Optional.empty() : Optional.of(words(explanation));
    } catch (PolicyException broken) {
      return Optional.empty();
    }
  }

  private static String words(Explanation explanation) {
    Verdict nearest = explanation.nearestMiss().orElse(null);
    if (nearest == null) {
      return "the cluster has no nodes";
    }
    // A node with only a veto against it is one that the policy's author could open.
    Verdict shown =
        explanation.verdicts().stream()
            .filter(each -> each.reasons().get(0).code().equals(ReasonCodes.POLICY_VETO))
            .findFirst()
            .orElse(nearest);
    return "0/%s nodes can take it (%s). The nearest is %s: %s"
        .formatted(
            explanation.verdicts().size(),
            explanation.machinesByReason().entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(joining(", ")),
            shown.machineId(),
            shown.reasons().stream().map(Reason::message).collect(joining("; ")));
  }
}
