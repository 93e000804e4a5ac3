package dev.stowage.kubernetes.internal.translate;

import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * What bears on a pod's place beside its request.
 *
 * @param obstacles what keeps it from every node, since it will not be made or is held back
 */
public record PodFacts(
    String scheduler,
    Seen seen,
    List<Mount> mounts,
    List<Caveat> caveats,
    List<Requirement> obstacles) {
  public static final String HELD_BACK = "held-back";

  /**
   * What a cluster has recorded of a pod.
   *
   * @param condition why its scheduler says that it waits, or empty
   * @param nominated the node for which it is nominated while it waits, or empty
   */
  public record Seen(Instant created, String condition, String nominated) {
    private static final Seen NOT_MADE = new Seen(Instant.MAX, "", "");
  }

  /** With {@code admitted}, its runtime class has been applied. */
  public static PodFacts of(Identity pod, PodSpec spec, boolean waits, boolean admitted) {
    PodFacts facts =
        new PodFacts(
            Absent.orEmpty(spec.getSchedulerName()).intern(),
            Seen.NOT_MADE,
            Mount.allOf(pod, Absent.orEmpty(spec.getVolumes())),
            waits ? Unmodelled.in(spec, admitted) : List.of(),
            List.of());
    List<PodSchedulingGate> gates = Absent.orEmpty(spec.getSchedulingGates());
    return gates.isEmpty()
        ? facts
        : facts.withWait(HELD_BACK, "it has the scheduling gate " + gates.get(0).getName());
  }

  /** The end of time for a pod that is yet to be made. */
  public Instant created() {
    return seen.created;
  }

  public boolean isYetToBeMade() {
    return created().equals(Instant.MAX);
  }

  public boolean hasClaims() {
    return mounts.stream().anyMatch(Mount.OfClaim.class::isInstance);
  }

  public boolean namesAnotherScheduler() {
    return !scheduler.isEmpty() && !scheduler.equals("default-scheduler");
  }

  /** With a reason why it will not be made. */
  public PodFacts withObstacle(String code, String message) {
    return with(new Requirement(Selector.NONE, code, message, true));
  }

  /** With a reason why it is not to be scheduled yet. */
  public PodFacts withWait(String code, String message) {
    return with(new Requirement(Selector.NONE, code, message, false));
  }

  private PodFacts with(Requirement obstacle) {
    return new PodFacts(scheduler, seen, mounts, caveats, both(obstacles, List.of(obstacle)));
  }

  public PodFacts withCaveats(List<Caveat> more) {
    return more.isEmpty()
        ? this
        : new PodFacts(scheduler, seen, mounts, both(caveats, more), obstacles);
  }

  public PodFacts withCaveat(String code, String message) {
    return withCaveats(List.of(new Caveat(code, message)));
  }

  PodFacts asSeen(Seen now) {
    return new PodFacts(scheduler, now, mounts, caveats, obstacles);
  }

  public PodFacts withMounts(List<Mount> others) {
    return new PodFacts(scheduler, seen, others, caveats, obstacles);
  }

  private static <T> List<T> both(List<T> some, List<T> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }
}
