package dev.stowage.kubernetes.internal.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Request;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.translate.Pods;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.WorkStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how each pod should be booked, given all that is known. */
final class Intents {
  static final String QUEUE = "stowage.dev/queue";

  private final World world;
  private final Scheduler scheduler;
  private final Set<String> leaves = new HashSet<>();

  Intents(World world, Scheduler scheduler, List<QueueSpec> queues) {
    this.world = world;
    this.scheduler = scheduler;
    setQueues(queues);
  }

  void setQueues(List<QueueSpec> queues) {
    leaves.clear();
    queues.forEach(this::addLeaves);
  }

  private void addLeaves(QueueSpec queue) {
    if (queue.children().isEmpty()) {
      leaves.add(queue.name());
    }
    queue.children().forEach(this::addLeaves);
  }

  /** Null if it should not be booked. For a pod that waits, this also notes why. */
  @Nullable Booking of(PodState pod, Gangs gangs) {
    pod.keptBack = pod.waits() ? obstacleTo(pod, gangs) : null;
    Request request = pod.seen.request();
    Map<String, String> namespace = world.namespaces.get(pod.seen.id().namespace());
    if (request == null) {
      return null;
    }
    if (!pod.node().isEmpty()) {
      return world.nodes.containsKey(pod.node())
          ? new Booking(
              Pods.inNamespace(request, requireNonNullElse(namespace, Map.of())),
              pod.node(),
              pod.ours ? whileRunning(pod, gangs) : null)
          : null;
    }
    // Its namespace comes by another watch, and affinities may ask about its labels.
    if (!pod.waits() || pod.keptBack != null || namespace == null) {
      return null;
    }
    SeenPod seen = pod.seen;
    List<Requirement> rules =
        Stream.concat(pod.volumeRules.stream(), pod.detours.stream()).toList();
    return new Booking(
        Pods.inNamespace(
            rules.isEmpty() ? request : request.toBuilder().requirements(rules).build(), namespace),
        "",
        new Booking.Terms(
            queueOf(seen), seen.priority(), true, seen.mayPreempt(), gangs.toStartWith(pod)));
  }

  private static @Nullable Why obstacleTo(PodState pod, Gangs gangs) {
    Why own = pod.obstacle();
    return own != null ? own : gangs.obstacleTo(pod);
  }

  private Booking.Terms whileRunning(PodState pod, Gangs gangs) {
    SeenPod seen = pod.seen;
    String queue = queueOf(seen);
    if (seen.deadline() == null) {
      return new Booking.Terms(
          queue, seen.priority(), !pod.shielded, seen.mayPreempt(), gangs.toRunWith(pod, queue));
    }
    // A pod that is going anyway is the first victim, and goes alone, so that nobody is evicted for
    // room that is about to be free. But new terms would withdraw a claim that already waits for
    // it.
    return !pod.shielded && isWarned(pod)
        ? requireNonNull(requireNonNull(pod.booked).terms())
        : new Booking.Terms(queue, Integer.MIN_VALUE, !pod.shielded, seen.mayPreempt(), null);
  }

  boolean isWarned(PodState pod) {
    return pod.managed
        && pod.booked != null
        && !pod.booked.waits()
        && scheduler.status(pod.name).flatMap(WorkStatus::evictionTime).isPresent();
  }

  private @Nullable String queueOf(SeenPod pod) {
    if (leaves.isEmpty()) {
      return null;
    }
    String namespace = pod.id().namespace();
    String label = pod.labels().get(QUEUE);
    return label != null ? label : leaves.contains(namespace) ? namespace : null;
  }
}
