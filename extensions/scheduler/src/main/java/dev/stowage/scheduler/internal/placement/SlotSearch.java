package dev.stowage.scheduler.internal.placement;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.internal.calendar.Clearance;
import dev.stowage.scheduler.internal.calendar.End;
import dev.stowage.scheduler.internal.calendar.Ends;
import dev.stowage.scheduler.internal.calendar.Outlook;
import dev.stowage.scheduler.internal.calendar.Projection;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the earliest time and the machines at which a job could start, by the declared limits, and
 * delay no booking.
 *
 * <p>It goes through the times at which room comes free, counting amounts. Where those are enough,
 * it asks the ledger and the job's policy.
 */
public final class SlotSearch {
  /** After this many refusals by the ledger, it is asked at ever fewer times. */
  private static final int CLOSE_TRIES = 32;

  public record Slot(long start, List<Assignment> assignments) {}

  private final Cluster cluster;
  private final JobPlacer placer;

  /** How many machines and containers the searches so far have looked at. */
  private long effort;

  public SlotSearch(Cluster cluster, Options options) {
    this.cluster = cluster;
    this.placer = new JobPlacer(cluster, options.topology().rackLabel());
  }

  public long effort() {
    return effort;
  }

  /** For as long as the job declares, from now on. */
  public @Nullable Slot earliest(Job job, Outlook outlook, long latest) {
    return earliest(job, outlook, outlook.now(), latest, job::endFrom);
  }

  /**
   * Null if none is known by the latest start.
   *
   * @param endOf the end for each start
   * @throws dev.stowage.core.PolicyException if the job's policy throws
   */
  public @Nullable Slot earliest(
      Job job, Outlook outlook, long from, long latest, LongUnaryOperator endOf) {
    return from > latest ? null : new Sweep(job, outlook, endOf).run(from, latest);
  }

  private final class Sweep {
    private final Job job;
    private final Outlook outlook;
    private final LongUnaryOperator endOf;
    private final List<List<Task>> kinds;
    private final boolean everywhere;

    /** What each machine would have free by now if nothing were booked. */
    private final Map<String, Resources> unbooked = new HashMap<>();

    /** Those of the roomy machines that have bookings. */
    private final Set<String> booked = new LinkedHashSet<>();

    private final Map<String, Boolean> suits = new HashMap<>();

    /** The machines with room for a member, each with that room. */
    private final Map<String, Resources> roomy = new LinkedHashMap<>();

    /** How many members of each kind those have room for. */
    private final long[] places;

    Sweep(Job job, Outlook outlook, LongUnaryOperator endOf) {
      this.job = job;
      this.outlook = outlook;
      this.endOf = endOf;
      kinds = job.kinds();
      everywhere = job.reachesOtherMachines();
      places = new long[kinds.size()];
    }

    @Nullable Slot run(long from, long latest) {
      // The policy's index spares a look at each machine.
      Slot atOnce =
          from == outlook.now()
                  && job.tasks().size() == 1
                  && job.reach() == Job.Reach.ANYWHERE
                  && outlook.earliestUnderCeilings(job, from, endOf) == from
              ? tryAt(from, outlook.heldMachines(), null)
              : null;
      if (atOnce != null) {
        return atOnce;
      }
      Ends ends = outlook.ends();
      Set<String> changed = new LinkedHashSet<>(outlook.heldMachines());
      for (MachineStatus machine : cluster.snapshot().machines()) {
        if (fitsAny(machine.free())) {
          changed.add(machine.id());
        }
      }
      long notBefore = from;
      int tries = 0;
      int skips = 0;
      for (long time = from; time <= latest; time = ends.nextTime()) {
        for (End end = ends.takeBy(time); end != null; end = ends.takeBy(time)) {
          free(end, changed);
          effort++;
        }
        update(changed, time);
        changed.clear();
        boolean isLast = ends.nextTime() == TimerQueue.NEVER || ends.nextTime() > latest;
        if (time >= notBefore && isEnough() && isStillEnough(time)) {
          notBefore = outlook.earliestUnderCeilings(job, time, endOf);
          if (notBefore == time && (skips-- <= 0 || isLast)) {
            Slot slot =
                tryAt(
                    time,
                    roomy.keySet(),
                    job.tasks().size() == 1 ? List.copyOf(roomy.keySet()) : null);
            if (slot != null) {
              return slot;
            }
            skips = ++tries < CLOSE_TRIES ? 0 : 1 << Math.min(20, (tries - CLOSE_TRIES) / 4);
            forgetRefused(skips == 0);
          }
        }
        if (isLast || notBefore > latest || notBefore == TimerQueue.NEVER) {
          return null;
        }
      }
      return null;
    }

    private void free(End end, Set<String> changed) {
      String id = end.machineId();
      if (!id.isEmpty()) {
        Resources room = unbookedOn(id).plus(end.amounts());
        unbooked.put(id, room);
        if (fitsAny(room)) {
          changed.add(id);
        }
      }
    }

    private Resources unbookedOn(String id) {
      return unbooked.computeIfAbsent(id, outlook::freeOn);
    }

    private boolean fitsAny(Resources room) {
      for (List<Task> kind : kinds) {
        if (Dimension.fits(kind.get(0).amounts(), room)) {
          return true;
        }
      }
      return false;
    }

    private void update(Collection<String> machineIds, long time) {
      for (String id : machineIds) {
        boolean isBooked = !outlook.on(id).isEmpty();
        Resources room =
            isBooked ? outlook.roomOn(id).least(time, endOf.applyAsLong(time)) : unbookedOn(id);
        booked.remove(id);
        effort++;
        count(roomy.remove(id), -1);
        if (fitsAny(room) && suits.computeIfAbsent(id, this::suitsAnyKind)) {
          roomy.put(id, room);
          count(room, 1);
          if (isBooked) {
            booked.add(id);
          }
        }
      }
    }

    private boolean suitsAnyKind(String id) {
      return kinds.stream()
          .anyMatch(kind -> PlacementSimulation.suitsWhenEmpty(cluster, kind.get(0), id));
    }

    private void count(@Nullable Resources room, int sign) {
      for (int i = 0; room != null && i < places.length; i++) {
        places[i] +=
            (long) sign
                * Dimension.copies(kinds.get(i).get(0).amounts(), room, kinds.get(i).size());
      }
    }

    private boolean isEnough() {
      return IntStream.range(0, places.length).allMatch(i -> places[i] >= kinds.get(i).size());
    }

    /** A later start may run into a booking that an earlier one would have ended before. */
    private boolean isStillEnough(long time) {
      update(List.copyOf(booked), time);
      return isEnough();
    }

    /** A machine that refused a lone task will do so until something ends there. */
    private void forgetRefused(boolean triesEachTime) {
      if (triesEachTime && job.tasks().size() == 1 && !everywhere) {
        roomy.clear();
        booked.clear();
        places[0] = 0;
      }
    }

    /**
     * @param cleared the machines on which to take away what will have ended
     * @param among null for any machine
     */
    private @Nullable Slot tryAt(long time, Set<String> cleared, @Nullable List<String> among) {
      effort += job.tasks().size();
      Clearance clearance =
          new Clearance(
              outlook,
              time,
              endOf.applyAsLong(time),
              outlook.holdBearingOn(cleared::contains),
              null);
      return cluster
          .whatIf(
              whatIf -> {
                Projection projection = new Projection(outlook, whatIf);
                projection.liftHold(clearance.lifted());
                projection.clear(everywhere ? null : cleared, time);
                return Optional.ofNullable(placer.assign(job, whatIf, clearance, among));
              })
          .map(assignments -> new Slot(time, assignments))
          .orElse(null);
    }
  }
}
