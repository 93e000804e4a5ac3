package dev.stowage.scheduler;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CheckReturnValue;
import dev.stowage.core.Request;
import dev.stowage.core.Subscription;
import dev.stowage.spi.Resources;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a controller needs of a {@link Scheduler}. A controller is a part of the host that makes
 * some decisions itself, such as where to start, move or resize work, or how many machines to
 * order. What it decides is held to the same room, constraints and quotas as all other work.
 *
 * <p>Beside the codes of {@link Scheduler#submit}, a rejection here may be {@code no-room}, {@code
 * ceiling}, {@code masters-share}, {@code not-running}, {@code disruption-budget} or {@code
 * policy-failed}. A rejection changes nothing. As with all calls, the events are told at the next
 * {@link Scheduler#schedule}.
 *
 * <p>Thread-safe, on the same terms as its scheduler.
 */
public interface Control {
  /** Starts one piece of work on a machine, as {@link #start(Map)} does. */
  @CheckReturnValue
  default Optional<Rejection> start(Work work, String machineId) {
    return start(Map.of(work, machineId));
  }

  /**
   * Starts new or waiting work at once, ahead of its queue, on the given machines: all of it in the
   * map's order, or none. Its policy may veto a machine. A gang must be given whole. New work that
   * is rejected does not wait, so the caps on waiting work do not hold for it, and work that was
   * waiting keeps its place.
   */
  @CheckReturnValue
  Optional<Rejection> start(Map<Work, String> machineIds);

  /**
   * Evicts a run and starts its work afresh on a machine, in one commit and under a new id. It is
   * rejected for a member of a gang, for warned work, and when its application's disruption budget
   * is used up. Whether the work is preemptible is not asked.
   */
  @CheckReturnValue
  Optional<Rejection> move(ContainerId container, String machineId);

  /**
   * Changes a run's resources, GPUs aside, within its machine's room and its queues' limits. If the
   * work has to wait again, it asks for what it first did.
   */
  @CheckReturnValue
  Optional<Rejection> resize(ContainerId container, Resources resources);

  /**
   * Says that the host has stopped a run whose {@linkplain Event.Kind#EVICTION_DUE eviction was
   * due}. Its room is freed, and its work waits again. A gang goes whole, so call this with any
   * member once all have stopped. It reports a fact, so it also holds for a run that was spared
   * meanwhile or never warned, whatever its budget.
   *
   * @return false for a repeated or outdated report
   * @see Scheduler.Builder#confirmEvictions
   */
  boolean confirmEviction(ContainerId container);

  /**
   * The waiting work that more machines could start, by priority and then age. Each list is one
   * piece of work or a whole gang. Left out is what is preempting, what waits for a preferred
   * machine, what its policy failed for, and what a ceiling would stop even on a cluster that had
   * grown for all of this. After a restart it is empty while machines may be about to report.
   */
  List<List<Work>> demand();

  /**
   * For waiting work under a ceiling that is a percentage of the cluster, the CPU, memory and GPUs
   * that the cluster needs in all if that ceiling is to allow the work by itself. One job stands
   * for all that are like it in its queue.
   */
  Map<List<Work>, Resources> capacityForCeilings();

  /**
   * What the cluster is asked for some work: its request with its terms, and with the constraints
   * that its queue adds. Use this to try work in a what-if.
   *
   * @throws IllegalArgumentException if its queue or application is unknown
   */
  Request requestOf(Work work);

  /**
   * Whether the ceilings over a run would allow a second one like it beside it. False if it has
   * ended.
   */
  boolean ceilingsAllowAnother(ContainerId container);

  /**
   * The first waiting job of each shape in each queue, among those that lack only room or are at a
   * ceiling. Each list is one piece of work or a whole gang. It is far shorter than the {@link
   * #demand}.
   */
  List<List<Work>> firstOfEachShape();

  /**
   * Gives waiting work, with its gang, the hold that it would get if other waiting work were about
   * to pass it. Call it before you give away room that such work should have first.
   *
   * @return false if some work has the hold already, holds are off, or no room can be held for it
   */
  @CanIgnoreReturnValue
  boolean holdRoomFor(String name);

  /** The queues under the root. */
  List<QueueSpec> queues();

  /** A copy of the queues, with what each uses once the present preemptions are over. */
  QueueShares shares();

  /** Keeps a note, in place of any with its key. With a store it outlives a restart. */
  void putNote(Note note);

  /** Forgets a note, if there is one with this key. */
  void removeNote(String key);

  /** The notes whose keys begin with a prefix, in the order of their keys. */
  List<Note> notes(String prefix);

  /**
   * Makes several calls on the scheduler and its cluster one commit, if it has a store. Its
   * listeners then hear nothing until the end. Without a store this only runs them.
   */
  void inOneCommit(Runnable calls);

  /** See {@link Scheduler.Builder#spotMachines}. */
  boolean hasSpotMachines();

  /**
   * Adds a listener for all later events, which is told as the {@linkplain
   * Scheduler.Builder#listener builder's} are.
   */
  Subscription subscribe(Consumer<Event> listener);

  /** The clock that the scheduler reads. */
  InstantSource clock();

  /** The policy for work that names none. */
  String policy();

  /** The machine label that names racks. */
  String rackLabel();

  /** The machine label that names zones. */
  String zoneLabel();
}
