package dev.stowage.workloads.internal;

import com.google.common.collect.Lists;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Rejection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds a pallet room for more tasks, and leaves to the scheduler what it cannot find. */
final class Growth {
  /** How often one shortage is planned for before the rest of it is left to the scheduler. */
  private static final int MOST_TRIES = 8;

  private static final long RETRY_PAUSE = 10_000;

  private final Controller owner;
  private final Parts parts;
  private final Crew crew;
  private final Function<Set<String>, Survey> survey;
  private final Agenda.Alarm retry;
  private final Runnable onRoomFreed;

  /** Whether it is worth looking again for room for the containers that wait. */
  private boolean mayFindRoom;

  /** The survey looks at the cluster, less the machines that it is given. */
  Growth(Controller owner, Crew crew, Function<Set<String>, Survey> survey) {
    this.owner = owner;
    this.parts = owner.parts;
    this.crew = crew;
    this.survey = survey;
    retry = parts.agenda.alarm(this::lookAgain);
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
    boolean waitsAlready = crew.slots(worker -> !worker.isPlaced()) > 0;
    if (crew.isFixed() || (waitsAlready && !mayFindRoom)) {
      return () -> leaveToScheduler(missing);
    }
    mayFindRoom = false;
    List<Site.Seat> seats = survey.apply(Set.of()).add(missing, true);
    return () -> commit(seats, missing);
  }

  private void commit(List<Site.Seat> planned, long missing) {
    long before = crew.slots(worker -> true);
    List<Site.Seat> seats = planned;
    Set<String> refusing = new HashSet<>();
    long asked = missing;
    for (int tries = 1; ; tries++) {
      Optional<Rejection> rejection = crew.commit(seats);
      long gained = crew.slots(worker -> true) - before;
      if (rejection.isPresent() && rejection.get().code().equals("no-room")) {
        seats.stream()
            .map(seat -> seat.site().machine.id())
            .distinct()
            .filter(this::refuses)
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
      seats = survey.apply(refusing).add(asked - gained, true);
    }
  }

  /** Others' anti-affinity and a policy's veto do not show in a survey. */
  private boolean refuses(String machineId) {
    Request least = crew.application.execution().named(owner.name + "/probe");
    Plan plan =
        Plan.builder()
            .placeAmong(least, parts.policyOf(crew.application.pallet()), List.of(machineId))
            .build();
    return Guard.placed(() -> parts.cluster.trial(plan).outcome()).isEmpty();
  }

  /** Has about so many slots wait in the queue. Those that wait already keep their place. */
  private void leaveToScheduler(long missing) {
    long most = slotsThatCouldBePlaced();
    long left = missing - crew.slots(worker -> !worker.isPlaced());
    for (Worker worker : Lists.reverse(crew.all())) {
      if (!worker.isPlaced()
          && left != 0
          && (worker.slots <= -left || (!crew.isFixed() && (left < 0 || worker.slots < most)))) {
        left += worker.slots;
        crew.dismiss(worker);
      }
    }
    for (; left > 0; left -= most) {
      crew.submit(crew.isFixed() ? most : Math.min(most, left));
    }
    parts.machines.whenRoomFrees(onRoomFreed);
  }

  /** The slots of the largest container that a machine could take, where one could take any. */
  private long slotsThatCouldBePlaced() {
    long most =
        Stream.concat(
                Stream.of(parts.machines.largest),
                parts.types.stream().map(type -> type.model().capacity()))
            .mapToLong(capacity -> crew.sizing.slotsOf(capacity, crew.usualNeed))
            .max()
            .orElse(0);
    return most == 0 || crew.isFixed() ? crew.sizing.mostSlots(crew.usualNeed) : most;
  }
}
