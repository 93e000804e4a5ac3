package dev.stowage.workloads.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Selector;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Purchase;
import dev.stowage.workloads.internal.autoscale.Need;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Has the planner place some work and buy for it, and says why any is left. */
public final class Buyer {
  private static final String POLICY = "binpack";

  private record Bought(
      Solution solution,
      Map<String, MachineType> machines,
      List<String> refused,
      List<Purchase.Unsuited> unsuited,
      List<String> warnings)
      implements Purchase {}

  private Buyer() {}

  public static Purchase buy(
      Cluster cluster,
      List<Work> work,
      List<MachineType> types,
      Function<Machine, List<Request>> daemons,
      double effort) {
    check(cluster, work);
    boolean anySpot = types.stream().anyMatch(MachineType::isSpot);
    Map<Object, List<Need>> jobs = new LinkedHashMap<>();
    for (Work each : work) {
      Request request =
          anySpot && !each.preemptible()
              ? each.request().toBuilder()
                  .require(Selector.has(Scheduler.SPOT_LABEL).negate())
                  .build()
              : each.request();
      jobs.computeIfAbsent(
              each.gang().isPresent() ? each.gang().get() : each, job -> new ArrayList<>())
          .add(Need.of(each, request, POLICY));
    }
    List<Buyable> buyables =
        types.stream()
            .sorted(comparingDouble(MachineType::pricePerHour).thenComparing(MachineType::bootTime))
            .map(
                type ->
                    Buyable.of(type.name(), type::machine)
                        .withMax(type.max())
                        .withDaemons(daemons.apply(type.model())))
            .toList();
    Planner planner = Need.planner(cluster, List.copyOf(jobs.values())).effort(effort);
    buyables.forEach(planner::mayBuy);
    Solution solution = planner.solve();
    cluster.commit(solution.plan()).orThrow();
    for (Work each : work) {
      // Without the constraints that were added for the planner.
      if (each.gangWithin().isPresent() || (anySpot && !each.preemptible())) {
        cluster
            .container(each.name())
            .filter(placed -> placed.state().takesRoom())
            .ifPresent(
                placed ->
                    cluster
                        .adopt(
                            cluster.asBooked(each.request()), placed.machineId(), placed.devices())
                        .orThrow());
      }
    }

    Map<String, MachineType> byName = Maps.uniqueIndex(types, MachineType::name);
    Map<String, MachineType> machines =
        Collections.unmodifiableMap(
            new LinkedHashMap<>(
                Maps.transformValues(
                    solution.bought(), buyable -> requireNonNull(byName.get(buyable.name())))));
    List<Need> left =
        jobs.values().stream()
            .flatMap(List::stream)
            .filter(need -> !solution.placements().containsKey(need.name()))
            .toList();
    return new Bought(
        solution,
        machines,
        work.stream()
            .map(Work::name)
            .filter(name -> !solution.placements().containsKey(name))
            .toList(),
        List.copyOf(UnsuitedWork.among(left, buyables, solution.bought().values(), cluster)),
        missingDomains(cluster, machines));
  }

  private static void check(Cluster cluster, List<Work> work) {
    Set<String> names = new HashSet<>();
    Multiset<String> members = HashMultiset.create();
    work.forEach(each -> each.gang().ifPresent(members::add));
    for (Work each : work) {

      checkArgument(
          names.add(each.name()) && !isPlaced(each, cluster),
          "%s: other work, or a container, has this name",
          each.name());
      int given = each.gang().map(members::count).orElse(1);
      checkArgument(
          given == each.gangSize(),
          "%s: its gang has %s members, and %s were given",
          each.name(),
          each.gangSize(),
          given);
    }
  }

  private static boolean isPlaced(Work work, Cluster cluster) {
    return cluster.container(work.name()).filter(each -> each.state().takesRoom()).isPresent();
  }

  /** Without the label, nothing keeps replicas apart here; the real machine would have it. */
  private static List<String> missingDomains(Cluster cluster, Map<String, MachineType> ordered) {
    Map<String, String> typeByKey = new TreeMap<>();
    ordered.forEach(
        (id, type) -> {
          MachineStatus machine = cluster.machine(id).orElseThrow();
          machine.containers().stream()
              .flatMap(each -> each.request().affinities().stream())
              .filter(each -> each.required() && machine.label(each.topologyKey()) == null)
              .forEach(each -> typeByKey.putIfAbsent(each.topologyKey(), type.name()));
        });
    return typeByKey.entrySet().stream()
        .map(
            each ->
                "type %s has no label %s, so containers that must keep apart by it may be put together"
                    .formatted(each.getValue(), each.getKey()))
        .toList();
  }
}
