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
 * @param created the end of time for a pod that is yet to be made
 * @param obstacles what keeps it from every node, since it will not be made or is held back
 */
public record PodFacts(
    String scheduler,
    Instant created,
    List<Mount> mounts,
    List<Caveat> caveats,
    List<Requirement> obstacles) {
  public static final String HELD_BACK = "held-back";

  /** With {@code admitted}, its runtime class has been applied. */
  public static PodFacts of(Identity pod, PodSpec spec, boolean waits, boolean admitted) {
    PodFacts facts =
        new PodFacts(
            Absent.orEmpty(spec.getSchedulerName()).intern(),
            Instant.MAX,
            Mount.allOf(pod, Absent.orEmpty(spec.getVolumes())),
            waits ? Unmodelled.in(spec, admitted) : List.of(),
            List.of());
    List<PodSchedulingGate> gates = Absent.orEmpty(spec.getSchedulingGates());
    return gates.isEmpty()
        ? facts
        : facts.withWait(HELD_BACK, "it has the scheduling gate " + gates.get(0).getName());
  }

  public boolean isYetToBeMade() {
    return created.equals(Instant.MAX);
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
    return new PodFacts(scheduler, created, mounts, caveats, both(obstacles, List.of(obstacle)));
  }

  public PodFacts withCaveats(List<Caveat> more) {
    return more.isEmpty()
        ? this
        : new PodFacts(scheduler, created, mounts, both(caveats, more), obstacles);
  }

  public PodFacts withCaveat(String code, String message) {
    return withCaveats(List.of(new Caveat(code, message)));
  }

  PodFacts createdAt(Instant time) {
    return new PodFacts(scheduler, time, mounts, caveats, obstacles);
  }

  public PodFacts withMounts(List<Mount> others) {
    return new PodFacts(scheduler, created, others, caveats, obstacles);
  }

  private static <T> List<T> both(List<T> some, List<T> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }
}
