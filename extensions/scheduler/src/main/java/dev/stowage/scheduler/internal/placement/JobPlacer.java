package dev.stowage.scheduler.internal.placement;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Outcome;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.Refusal;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.internal.calendar.Clearance;
import dev.stowage.scheduler.internal.calendar.Projection;
import dev.stowage.scheduler.internal.model.Assignment;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Reservation;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks in a what-if for a way to place all of a job's tasks. It changes nothing. */
final class JobPlacer {
  /**
   * How often a job is placed again, without the machines on which all of it together would delay a
   * booking.
   */
  private static final int MOST_RETRIES = 16;

  /**
   * A plan, or why there is none.
   *
   * @param refused the task that found no room
   * @param anyMachine false if the calendar kept it off some, so that its refusal says nothing of
   *     those
   * @param lifted the tasks whose holds the plan releases and makes again
   */
  record Attempt(
      @Nullable Plan plan,
      @Nullable Refusal refusal,
      @Nullable Task refused,
      boolean anyMachine,
      Set<String> machineIds,
      List<Task> lifted) {
    static Attempt failed(@Nullable Refusal refusal, @Nullable Task refused) {
      return new Attempt(null, refusal, refused, true, Set.of(), List.of());
    }

    boolean isConflict() {
      return refusal != null && refusal.kind() == Refusal.Kind.CONFLICT;
    }
  }

  private final Cluster cluster;
  private final String rackLabel;

  JobPlacer(Cluster cluster, String rackLabel) {
    this.cluster = cluster;
    this.rackLabel = rackLabel;
  }

  /**
   * @param clearance null if only the ledger has a say
   */
  Attempt place(Job job, @Nullable Clearance clearance) {
    return attempt(
        job,
        clearance,
        search ->
            search.run(
                clearance == null || clearance.quotas() == null
                    ? null
                    : List.copyOf(clearance.quotas().keySet())));
  }

  /** On the machines that it has booked. */
  Attempt placeAsBooked(Job job, List<Assignment> booked, Clearance clearance) {
    return attempt(job, clearance, search -> search.repeat(booked));
  }

  /**
   * Places a job in a what-if of the caller's. Null if it finds no way.
   *
   * @param among null for any machine
   */
  @Nullable List<Assignment> assign(
      Job job, WhatIf whatIf, Clearance clearance, @Nullable List<String> among) {
    Search search = new Search(job, whatIf, clearance);
    return search.run(among) == null ? List.copyOf(search.placed) : null;
  }

  /**
   * @param placing gives the failure, or null if all were placed
   */
  private Attempt attempt(
      Job job, @Nullable Clearance clearance, Function<Search, @Nullable Attempt> placing) {
    return cluster.whatIf(
        whatIf -> {
          Reservation own = job.reservation();
          if (own != null) {
            own.releasedIn(whatIf);
          }
          List<Task> lifted =
              clearance == null
                  ? List.of()
                  : new Projection(clearance.outlook(), whatIf).liftHold(clearance.lifted());
          Search search = new Search(job, whatIf, clearance);
          Attempt failed = placing.apply(search);
          if (failed != null) {
            return failed;
          }
          for (Task holder : lifted) {
            Container hold = requireNonNull(holder.hold());
            if (whatIf.holdAhead(hold.request(), hold.machineId(), hold.devices())
                instanceof Refusal refusal) {
              return Attempt.failed(refusal, null);
            }
          }
          return new Attempt(whatIf.pinned(), null, null, true, search.machineIds(), lifted);
        });
  }

  /** One search. Its methods give the failure, or null once all of the job is placed. */
  private final class Search {
    private final Job job;
    private final WhatIf whatIf;
    private final @Nullable Clearance clearance;
    private final GangPlanning planning = new GangPlanning();
    private final List<Assignment> placed = new ArrayList<>();
    private final Set<String> avoided = new HashSet<>();

    Search(Job job, WhatIf whatIf, @Nullable Clearance clearance) {
      this.job = job;
      this.whatIf = whatIf;
      this.clearance = clearance;
    }

    Set<String> machineIds() {
      return placed.stream()
          .map(Assignment::machineId)
          .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    @Nullable Attempt repeat(List<Assignment> booked) {
      for (Assignment each : booked) {
        if (whatIf.place(
                each.task().request(),
                Placement.on(each.machineId()).withPolicy(each.task().policy))
            instanceof Refusal refusal) {
          return Attempt.failed(refusal, each.task());
        }
        placed.add(each);
      }
      return obstacle() == null ? null : Attempt.failed(null, null);
    }

    @Nullable Attempt run(@Nullable List<String> among) {
      WhatIf.Savepoint start = whatIf.savepoint();
      for (int retries = 0; retries <= MOST_RETRIES; retries++) {
        Attempt failed = job.topology.isAnywhere() ? placeIn(among) : placeInOneDomain(among);
        String obstacle = failed == null ? obstacle() : null;
        if (obstacle == null) {
          return failed;
        }
        whatIf.rollBackTo(start);
        avoided.add(obstacle);
      }
      return Attempt.failed(null, null);
    }

    /** A machine of the job's that it may not keep. */
    private @Nullable String obstacle() {
      if (clearance == null) {
        return null;
      }
      Map<String, Resources> amounts = new LinkedHashMap<>();
      placed.forEach(
          each -> amounts.merge(each.machineId(), each.task().amounts(), Resources::plus));
      Projection.Conflict conflict =
          clearance.conflict(whatIf, job, amounts.keySet(), clearance.until());
      if (conflict != null) {
        return amounts.containsKey(conflict.machineId())
            ? conflict.machineId()
            : placed.get(0).machineId();
      }
      return amounts.keySet().stream()
          .filter(id -> !clearance.isWithinQuota(id, requireNonNull(amounts.get(id))))
          .findFirst()
          .orElse(null);
    }

    private @Nullable Attempt placeInOneDomain(@Nullable List<String> among) {
      for (List<String> domain : GangDomains.withRoom(cluster, job, rackLabel)) {
        Attempt failed =
            placeIn(
                among == null
                    ? domain
                    : domain.stream().filter(Set.copyOf(among)::contains).toList());
        if (failed == null || failed.isConflict()) {
          return failed;
        }
      }
      return Attempt.failed(null, null);
    }

    /**
     * Where each task's policy prefers; or if those choices leave one out, wherever the planner
     * finds room for all.
     */
    private @Nullable Attempt placeIn(@Nullable List<String> among) {
      WhatIf.Savepoint start = whatIf.savepoint();
      MemberPlacer members = new MemberPlacer(cluster, rackLabel, whatIf, clearance, among);
      placed.clear();
      for (List<Task> kind : job.kinds()) {
        members.begin(avoided);
        for (Task task : kind) {
          Outcome outcome = members.place(task);
          if (outcome instanceof Refusal refusal) {
            whatIf.rollBackTo(start);
            Attempt failed =
                new Attempt(null, refusal, task, !members.anyClosed(), Set.of(), List.of());
            members.begin(avoided);
            return !failed.isConflict()
                    && planning.isWorthAsking(job, kind)
                    && planTogether(members.open())
                ? null
                : failed;
          }
          Container container = outcome.orThrow().container();
          placed.add(new Assignment(task, container.machineId(), container.devices()));
        }
      }
      return null;
    }

    private boolean planTogether(@Nullable List<String> among) {
      List<Assignment> planned = GangPlanning.place(cluster, whatIf, job, among);
      placed.clear();
      return planned != null && placed.addAll(planned);
    }
  }
}
