package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.math.LongMath;
import dev.stowage.core.Cluster;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.core.WhatIf;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.runtime.PolicyGuard;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Finds, in a what-if, the machines that waiting work needs beyond those that run or boot. */
final class ScaleUpPlanner {
  /** A pass holds up the controllers, and what it buys in excess is given back later. */
  private static final double EFFORT = 0.01;

  /**
   * @param machines what to order, each under a made-up id
   * @param assignments for work by name, its machine
   * @param scarce whether some work was left out for a type's limit
   */
  record Result(
      Map<String, MachineType> machines, Map<String, String> assignments, boolean scarce) {
    static final Result NOTHING = new Result(Map.of(), Map.of(), false);
  }

  /** A job, and the capacity at which its queue's ceiling would allow it. */
  record Lift(List<Need> job, Resources capacity) {}

  private final Cluster cluster;
  private final MachineOrders orders;
  private final WhatIf whatIf;
  private final Map<String, MachineType> machines = new LinkedHashMap<>();
  private final Multiset<MachineType> bought = HashMultiset.create();
  private final Map<String, String> assignments = new HashMap<>();

  private ScaleUpPlanner(Cluster cluster, MachineOrders orders, WhatIf whatIf) {
    this.cluster = cluster;
    this.orders = orders;
    this.whatIf = whatIf;
    orders.booting().forEach(whatIf::addMachine);
  }

  /**
   * @param earlier the last pass's assignments, which are kept where they still hold
   * @param booked the machines whose idle room is kept for deadlines and windows
   */
  static Result plan(
      Cluster cluster,
      MachineOrders orders,
      List<List<Need>> jobs,
      List<Lift> lifts,
      Map<String, String> earlier,
      Supplier<List<String>> booked) {
    List<String> closed = jobs.isEmpty() ? List.of() : booked.get();
    return jobs.isEmpty() && lifts.isEmpty()
        ? Result.NOTHING
        : cluster.whatIf(
            whatIf -> {
              closed.forEach(whatIf::cordon);
              return new ScaleUpPlanner(cluster, orders, whatIf).plan(jobs, lifts, earlier);
            });
  }

  private Result plan(List<List<Need>> jobs, List<Lift> lifts, Map<String, String> earlier) {
    jobs.forEach(this::vacate);
    List<List<Need>> fresh = new ArrayList<>(jobs);
    fresh.removeIf(job -> keep(job, earlier));
    assign(fresh);
    boolean scarce =
        orders.types().stream()
            .anyMatch(
                type ->
                    available(type) == 0
                        && fresh.stream()
                            .flatMap(List::stream)
                            .anyMatch(
                                need ->
                                    !assignments.containsKey(need.name())
                                        && !type.model()
                                            .capacity()
                                            .minus(need.request().resources())
                                            .anyNegative()));
    lifts.forEach(this::raiseCeiling);
    return new Result(machines, assignments, scarce);
  }

  /** Frees what a job holds, or where it is being drained from. */
  private void vacate(List<Need> job) {
    for (Need need : job) {
      if (cluster.container(need.name()).isPresent() && !whatIf.release(need.name()).isAccepted()) {
        whatIf.stop(need.name());
      }
    }
  }

  private boolean keep(List<Need> job, Map<String, String> earlier) {
    if (!job.stream().allMatch(need -> earlier.containsKey(need.name()))) {
      return false;
    }
    Plan.Builder plan = Plan.builder();
    job.forEach(
        need ->
            plan.place(
                need.request(),
                Placement.on(requireNonNull(earlier.get(need.name()))).withPolicy(need.policy())));
    boolean holds = PolicyGuard.placed(() -> whatIf.commit(plan.build())).isPresent();
    if (holds) {
      job.forEach(need -> assignments.put(need.name(), requireNonNull(earlier.get(need.name()))));
    }
    return holds;
  }

  /**
   * If a policy throws, halving finds the jobs that it throws for, and the rest are still planned.
   */
  private void assign(List<List<Need>> jobs) {
    try {
      if (!jobs.isEmpty()) {
        Solution solution = solve(jobs);
        whatIf.commit(solution.plan()).orThrow();
        solution.bought().forEach((id, buyable) -> buy(id, orders.typeNamed(buyable.name())));
        assignments.putAll(solution.placements());
      }
    } catch (PolicyException broken) {
      if (jobs.size() > 1) {
        Lists.partition(jobs, (jobs.size() + 1) / 2).forEach(this::assign);
      }
    }
  }

  private Solution solve(List<List<Need>> jobs) {
    Planner planner = Need.planner(cluster, jobs).effort(EFFORT);
    orders.types().forEach(type -> planner.mayBuy(orders.buyableOf(type).withMax(available(type))));
    return planner.solve();
  }

  private void buy(String id, MachineType type) {
    machines.put(id, type);
    bought.add(type);
  }

  private int available(MachineType type) {
    return orders.available(type) - bought.count(type);
  }

  /** Buys the machines that raise a ceiling to one job, if that job could then run. */
  private void raiseCeiling(Lift lift) {
    WhatIf.Savepoint start = whatIf.savepoint();
    Map<String, MachineType> before = new LinkedHashMap<>(machines);
    if (lackOf(lift.capacity).equals(Resources.NONE)) {
      return;
    }
    if (!assignments.containsKey(lift.job.get(0).name())) {
      vacate(lift.job);
      assign(List.of(lift.job));
    }
    if (assignments.containsKey(lift.job.get(0).name()) && buyAtLeast(lift.capacity)) {
      return;
    }
    whatIf.rollBackTo(start);
    lift.job.forEach(need -> assignments.remove(need.name()));
    machines.keySet().retainAll(before.keySet());
    bought.clear();
    bought.addAll(machines.values());
  }

  /** Of the type that makes up the most of what is lacking for the least, and then of the next. */
  private boolean buyAtLeast(Resources capacity) {
    for (Resources lack = lackOf(capacity); !lack.equals(Resources.NONE); lack = lackOf(capacity)) {
      // GPUs first, as the machines that have them bring the rest too.
      String resource = Lists.reverse(lack.names()).get(0);
      long amount = lack.get(resource);
      ToLongFunction<MachineType> needed =
          type ->
              LongMath.divide(amount, type.model().capacity().get(resource), RoundingMode.CEILING);
      MachineType best =
          orders.types().stream()
              .filter(type -> available(type) > 0 && type.model().capacity().get(resource) > 0)
              .min(
                  Comparator.<MachineType>comparingDouble(
                          type -> orders.priceOf(type) * (double) needed.applyAsLong(type))
                      .thenComparingLong(needed))
              .orElse(null);
      if (best == null) {
        return false;
      }
      for (long count = Math.min(available(best), needed.applyAsLong(best)); count > 0; count--) {
        String id = "(new " + machines.size() + ")";
        whatIf.addMachine(best.machine(id)).orThrow();
        buy(id, best);
      }
    }
    return true;
  }

  private Resources lackOf(Resources capacity) {
    Resources total = FleetCapacity.of(cluster);
    Resources lack = Resources.NONE;
    for (String resource : capacity.names()) {
      lack = lack.with(resource, Math.max(0, capacity.get(resource) - total.get(resource)));
    }
    return lack;
  }
}
