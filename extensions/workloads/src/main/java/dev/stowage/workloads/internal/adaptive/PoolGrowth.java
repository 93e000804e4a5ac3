package dev.stowage.workloads.internal.adaptive;

import com.google.common.collect.Lists;
import dev.stowage.scheduler.Rejection;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Controller;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds a pallet room for more tasks, and leaves to the scheduler what it cannot find. */
final class PoolGrowth {
  /** How often one shortage is planned for before the rest of it is left to the scheduler. */
  private static final int MOST_TRIES = 8;

  private static final long RETRY_PAUSE = 10_000;

  private final Controller owner;
  private final WorkerPool pool;
  private final RoomFinder room;
  private final Function<Set<String>, CapacityScan> scan;
  private final Agenda.Alarm retry;
  private final Runnable onRoomFreed;

  /** Whether it is worth looking again for room for the containers that wait. */
  private boolean mayFindRoom;

  /** The scan looks at the cluster, less the machines that it is given. */
  PoolGrowth(
      Controller owner,
      WorkerPool pool,
      RoomFinder room,
      Function<Set<String>, CapacityScan> scan) {
    this.owner = owner;
    this.pool = pool;
    this.room = room;
    this.scan = scan;
    retry = owner.agenda.alarm(this::lookAgain);
    onRoomFreed =
        () -> {
          if (!owner.deleted && !retry.isSet()) {
            retry.setIn(RETRY_PAUSE);
          }
        };
  }

  void lookAgain() {
    mayFindRoom = true;
    owner.touch();
  }

  void stop() {
    retry.clear();
  }

  /** Plans from what it sees now, and gives what would commit the plan. */
  Runnable plan(long missing) {
    boolean waitsAlready = pool.slots(worker -> !worker.isPlaced()) > 0;
    if (pool.isFixed() || (waitsAlready && !mayFindRoom)) {
      return () -> leaveToScheduler(missing);
    }
    mayFindRoom = false;
    List<MachineOffer.Allotment> allotments = scan.apply(Set.of()).add(missing, true);
    return () -> commit(allotments, missing);
  }

  private void commit(List<MachineOffer.Allotment> planned, long missing) {
    long before = pool.slots(worker -> true);
    List<MachineOffer.Allotment> allotments = planned;
    Set<String> refusing = new HashSet<>();
    long asked = missing;
    for (int tries = 1; ; tries++) {
      Optional<Rejection> rejection = pool.commit(allotments);
      long gained = pool.slots(worker -> true) - before;
      if (rejection.isPresent() && rejection.get().code().equals("no-room")) {
        allotments.stream()
            .map(allotment -> allotment.offer().machine.id())
            .distinct()
            .filter(id -> room.refuses(id, pool.application))
            .forEach(refusing::add);
      } else if (rejection.isPresent()) {
        // A limit of its queue, which less may be within.
        owner.lastProblem = rejection.get().message();
        asked = gained + (asked - gained) / 2;
      }
      if (rejection.isEmpty() || tries == MOST_TRIES || asked <= gained) {
        if (gained > 0) {
          // The next look sees the new containers in their places, and deals with any rest.
          mayFindRoom = rejection.isEmpty();
          owner.touch();
        } else {
          leaveToScheduler(missing);
        }
        return;
      }
      allotments = scan.apply(refusing).add(asked - gained, true);
    }
  }

  /** Has about so many slots wait in the queue. Those that wait already keep their place. */
  private void leaveToScheduler(long missing) {
    long most = slotsThatCouldBePlaced();
    long left = missing - pool.slots(worker -> !worker.isPlaced());
    for (Worker worker : Lists.reverse(pool.all())) {
      if (!worker.isPlaced()
          && left != 0
          && (worker.slots <= -left || (!pool.isFixed() && (left < 0 || worker.slots < most)))) {
        left += worker.slots;
        pool.dismiss(worker);
      }
    }
    for (; left > 0; left -= most) {
      pool.submit(pool.isFixed() ? most : Math.min(most, left));
    }
    room.whenFreed(onRoomFreed);
  }

  /** The slots of the largest container that a machine could take, where one could take any. */
  private long slotsThatCouldBePlaced() {
    long most =
        room.capacities()
            .mapToLong(capacity -> pool.sizing.slotsOf(capacity, pool.usualNeed))
            .max()
            .orElse(0);
    return most == 0 || pool.isFixed() ? pool.sizing.mostSlots(pool.usualNeed) : most;
  }
}
