package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import dev.stowage.scheduler.internal.shared.Backoff;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pod, by UID, for as long as it needs room. */
final class PodState {
  final String name;
  final boolean ours;
  SeenPod seen;
  boolean gone;

  /** The node that it was granted, until the watch shows it bound or the bind is known to fail. */
  String assumed = "";

  /** What the ledger and the scheduler have been told. */
  @Nullable Booking booked;

  /** Whether the scheduler took that booking. If not, the pod is only in the ledger. */
  boolean managed;

  /** Why it is kept from the scheduler, for as long as its back-off lasts. */
  @Nullable Why setback;

  /** Why it is kept from the scheduler, for whatever cause. */
  @Nullable Why keptBack;

  /** What its volumes ask of its node, while it waits. */
  List<Requirement> volumeRules = List.of();

  List<Requirement> detours = List.of();

  @Nullable Why volumeObstacle;

  /** How its claims get their volumes on the node that it was granted. */
  @Nullable ClaimPlan plan;

  /** Why its bind is put off, once that has taken long enough to tell. */
  @Nullable Why preparing;

  /** Whether it may not be a victim for now. */
  boolean shielded;

  int busyEvictions;

  final Backoff retries = new Backoff(ofSeconds(1), ofSeconds(30));
  final Backoff shields = new Backoff(ofSeconds(15), ofMinutes(5));

  PodState(SeenPod seen, boolean ours) {
    this.name = seen.name();
    this.seen = seen;
    this.ours = ours;
  }

  /** Where it takes room, or empty. */
  String node() {
    return !seen.node().isEmpty() ? seen.node() : isNominee() ? seen.nominated() : assumed;
  }

  /** Whether another scheduler keeps a node for it. */
  boolean isNominee() {
    return !ours && seen.node().isEmpty() && !seen.nominated().isEmpty() && seen.request() != null;
  }

  /** What keeps it from the scheduler, its gang aside. */
  @Nullable Why obstacle() {
    return seen.obstacle() != null ? seen.obstacle() : setback != null ? setback : volumeObstacle;
  }

  /** Whether it should be told why it is not bound. */
  boolean isPending() {
    return waits() || (isAssumed() && preparing != null);
  }

  boolean waits() {
    return ours && !gone && !seen.gated() && node().isEmpty();
  }

  /** Whether it has a grant that the watch has not confirmed. */
  boolean isAssumed() {
    return !gone && !assumed.isEmpty();
  }
}
