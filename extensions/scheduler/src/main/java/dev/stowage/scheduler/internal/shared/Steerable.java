package dev.stowage.scheduler.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A scheduler as controllers see it: they may also decide for themselves. Beside the codes of
 * admission, a rejection may be {@code no-room}, {@code ceiling}, {@code masters-share}, {@code
 * not-running} or {@code disruption-budget}.
 */
public interface Steerable extends Scheduler {
  /**
   * Throws {@link IllegalArgumentException} for a scheduler that is wrapped or is not Stowage's.
   */
  static Steerable of(Scheduler scheduler) {
    checkArgument(
        scheduler instanceof Steerable,
        "the scheduler must come straight from Scheduler.builder; with a store, use Store.Builder.workloads");
    return (Steerable) scheduler;
  }

  /**
   * Starts new or waiting work at once, ahead of its queue, on machines that the caller chose: all
   * of it in the map's order, or none. Room, constraints, ceilings and the policy's veto hold. A
   * gang must be given whole. New work that is rejected does not wait.
   */
  Optional<Rejection> start(Map<Work, String> machineIds);

  /**
   * Evicts a run and starts its work afresh on another machine, in one commit. Rejected for a
   * member of a gang, and when its application's disruption budget is used up.
   */
  Optional<Rejection> move(ContainerId container, String machineId);

  /** Changes a run's resources, GPUs aside, within its machine's room and its queues' limits. */
  Optional<Rejection> resize(ContainerId container, Resources resources);

  /**
   * The waiting work that more machines could start, by priority and then age. Each list is one
   * piece of work or a whole gang. Left out is what is preempting, what waits for a preferred
   * machine, and what would pass a ceiling that is given as an amount. After a restart it is empty
   * while machines may be about to report.
   */
  List<List<Work>> demand();

  /** Adds a listener for all later events. */
  void addListener(Consumer<Event> listener);

  /** Sets who is told, under the scheduler's lock, of the use that heartbeats report. */
  void onMeasuredUse(BiConsumer<ContainerId, Resources> listener);

  /** Its racks and zones. */
  Topology topology();

  /** The clock that it reads. */
  InstantSource clock();

  /** The policy for work that names none. */
  String policy();

  /** Throws {@link IllegalArgumentException} for a policy that the cluster lacks. */
  void checkPolicy(String policy);
}
