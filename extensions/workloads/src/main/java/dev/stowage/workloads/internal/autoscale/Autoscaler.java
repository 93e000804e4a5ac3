package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.workloads.internal.rebalance.Drains;
import dev.stowage.workloads.internal.rebalance.Movable;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.LedgerWatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Grows the cluster for the work that waits, and shrinks it again. */
public final class Autoscaler implements LedgerWatcher.Listener {
  /** The least time between two passes that find something to do. */
  static final long INTERVAL = 10_000;

  private final Cluster cluster;
  private final Control control;
  private final Agenda agenda;
  private final MachineOrders orders;
  private final ScaleDownPlanner scaleDown;
  private final Drains drains;
  private final Agenda.Alarm nextPass;

  /** For waiting work by name, the machine that the last pass found for it. */
  private Map<String, String> assignments = Map.of();

  private ListMultimap<String, List<Work>> jobsByMachine = ArrayListMultimap.create();

  /** Whether limits left some work out. Who gets a new machine is then for the queues to say. */
  private boolean scarce;

  /** The capacities that percentage ceilings need for the work that waits. */
  private Set<Resources> forCeilings = Set.of();

  private long restsUntil = Long.MIN_VALUE;

  public Autoscaler(
      Cluster cluster,
      Control control,
      Agenda agenda,
      MachineOrders orders,
      ScaleDownPlanner scaleDown,
      Drains drains) {
    this.drains = drains;
    this.cluster = cluster;
    this.control = control;
    this.agenda = agenda;
    this.orders = orders;
    this.scaleDown = scaleDown;
    this.nextPass = agenda.alarm(() -> {});
  }

  @Override
  public void machineChanged(String id, @Nullable Machine now) {
    orders.machineChanged(id, now);
    scaleDown.changed(id);
  }

  @Override
  public void containersChanged(String machineId) {
    scaleDown.changed(machineId);
  }

  /**
   * Starts work where it was planned, since a policy may not find the packing that was paid for.
   */
  public void fillArrivals() {
    List<String> arrivals = orders.takeArrivals();
    Set<List<Work>> waiting =
        new HashSet<>(arrivals.isEmpty() || scarce ? List.of() : control.demand());
    for (String id : arrivals) {

      int tried = 0;
      int started = 0;
      for (List<Work> job : jobsByMachine.get(id)) {
        Map<Work, String> machines = new LinkedHashMap<>();
        job.forEach(work -> machines.put(work, requireNonNull(assignments.get(work.name()))));
        if (machines.values().stream().noneMatch(orders::isBooting) && waiting.remove(job)) {
          Optional<Rejection> rejection = control.start(machines);
          tried += rejection.filter(each -> !each.code().equals("no-room")).isEmpty() ? 1 : 0;
          started += rejection.isEmpty() ? 1 : 0;
        }
      }
      if (tried > 0) {
        orders.judge(id, started > 0);
      }
    }
  }

  public void setPrice(String type, double price) {
    orders.setPrice(type, price).forEach(scaleDown::repriced);
    nextPass.setAt(agenda.now());
  }

  public void reconcile() {
    if (agenda.now() < restsUntil) {
      nextPass.setAt(restsUntil);
    } else {
      grow();
    }
    scaleDown.reconcile(jobsByMachine.keySet(), forCeilings);
  }

  private void grow() {
    List<List<Work>> demand = new ArrayList<>(control.demand());
    List<List<Need>> jobs = new ArrayList<>(Lists.transform(demand, this::needsOf));
    for (Movable homeless : drains.carryOn(this::hasItsMachine)) {
      Container record = homeless.record();
      demand.add(List.of(Work.of(record.request())));
      jobs.add(
          List.of(
              new Need(
                  record.request().toBuilder()
                      .require(Selector.is(MachineView.ID_KEY, record.machineId()).negate())
                      .build()
                      .withTerms(record.request().terms().orElse(null)),
                  homeless.policy())));
    }
    List<ScaleUpPlanner.Lift> lifts = lifts();
    ScaleUpPlanner.Result result =
        ScaleUpPlanner.plan(cluster, orders, jobs, lifts, assignments, scaleDown::bookedMachines);
    Map<String, String> ids = new HashMap<>();
    List<Optional<String>> ordered = orders.order(result.machines().values());
    for (String planned : result.machines().keySet()) {
      ids.put(planned, ordered.get(ids.size()).orElse(""));
    }
    assignments =
        new HashMap<>(
            Maps.transformValues(
                result.assignments(), machineId -> ids.getOrDefault(machineId, machineId)));
    if (!jobsByMachine.isEmpty()) {
      scaleDown.lookAgain();
    }
    jobsByMachine = ArrayListMultimap.create();
    for (List<Work> job : demand) {
      Set<String> machines =
          job.stream()
              .map(work -> assignments.getOrDefault(work.name(), ""))
              .collect(Collectors.toSet());
      if (!machines.contains("")) {
        machines.forEach(id -> jobsByMachine.put(id, job));
      }
    }
    scarce = result.scarce();
    if (!demand.isEmpty() || !lifts.isEmpty()) {
      restsUntil = agenda.now() + INTERVAL;
    }
    if (ordered.contains(Optional.<String>empty())) {
      nextPass.setAt(restsUntil);
    }
  }

  private boolean hasItsMachine(String name) {
    return assignments.containsKey(name) && cluster.free(assignments.get(name)).isPresent();
  }

  private List<Need> needsOf(List<Work> job) {
    return job.stream()
        .map(work -> Need.of(work, control.requestOf(work), control.policy()))
        .toList();
  }

  private List<ScaleUpPlanner.Lift> lifts() {
    Map<List<Work>, Resources> capacities = control.capacityForCeilings();
    Set<Resources> before = forCeilings;
    forCeilings = Set.copyOf(capacities.values());
    if (!forCeilings.containsAll(before)) {
      scaleDown.lookAgain();
    }
    Resources total = capacities.isEmpty() ? Resources.NONE : FleetCapacity.of(cluster);
    return capacities.entrySet().stream()
        .filter(each -> total.minus(each.getValue()).anyNegative())
        .map(each -> new ScaleUpPlanner.Lift(needsOf(each.getKey()), each.getValue()))
        .toList();
  }
}
