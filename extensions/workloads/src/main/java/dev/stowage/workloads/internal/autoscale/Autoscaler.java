package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Provisioner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Grows the cluster for the work that waits, and shrinks it again. */
final class Autoscaler {
  /** The least time between two passes that find something to do. */
  static final long INTERVAL = 10_000;

  private final Parts parts;
  private final Purchases purchases;
  private final Retirement retirement;
  private final Agenda.Alarm nextPass;

  /** For waiting work by name, the machine that the last pass found for it. */
  private Map<String, String> seats = Map.of();

  private ListMultimap<String, List<Work>> jobsByMachine = ArrayListMultimap.create();

  /** Whether limits left some work out. Who gets a new machine is then for the queues to say. */
  private boolean scarce;

  private long restsUntil = Long.MIN_VALUE;

  Autoscaler(Parts parts, Provisioner provisioner) {
    this.parts = parts;
    this.purchases = new Purchases(parts, provisioner);
    this.retirement = new Retirement(parts, purchases);
    this.nextPass = parts.agenda.alarm(() -> {});
    parts.machines.watch(
        id -> {
          purchases.changed(id);
          retirement.changed(id);
        });
  }

  /**
   * Starts work where it was planned, since a policy may not find the packing that was paid for.
   */
  void fillArrivals() {
    List<String> arrivals = purchases.takeArrivals();
    Set<List<Work>> waiting =
        new HashSet<>(arrivals.isEmpty() || scarce ? List.of() : parts.scheduler.demand());
    for (String id : arrivals) {
      retirement.arrived(id);
      int tried = 0;
      int started = 0;
      for (List<Work> job : jobsByMachine.get(id)) {
        Map<Work, String> machines = new LinkedHashMap<>();
        job.forEach(work -> machines.put(work, requireNonNull(seats.get(work.name()))));
        if (machines.values().stream().noneMatch(purchases::isBooting) && waiting.remove(job)) {
          Optional<Rejection> rejection = Guard.rejection(() -> parts.scheduler.start(machines));
          tried += rejection.filter(each -> !each.code().equals("no-room")).isEmpty() ? 1 : 0;
          started += rejection.isEmpty() ? 1 : 0;
        }
      }
      if (tried > 0) {
        purchases.judge(id, started > 0);
      }
    }
  }

  void reconcile() {
    if (parts.agenda.now() < restsUntil) {
      nextPass.setAt(restsUntil);
    } else {
      grow();
    }
    retirement.reconcile(jobsByMachine.keySet());
  }

  private void grow() {
    List<List<Work>> demand = parts.scheduler.demand();
    Shopping.Result result =
        demand.isEmpty() ? Shopping.Result.NOTHING : Shopping.plan(parts, purchases, demand, seats);
    Map<String, String> ids = new HashMap<>();
    boolean refused = false;
    for (Map.Entry<String, MachineType> wanted : result.machines().entrySet()) {
      Optional<String> id = purchases.order(wanted.getValue());
      ids.put(wanted.getKey(), id.orElse(""));
      refused |= id.isEmpty();
    }
    seats =
        new HashMap<>(Maps.transformValues(result.seats(), seat -> ids.getOrDefault(seat, seat)));
    if (!jobsByMachine.isEmpty()) {
      retirement.lookAgain();
    }
    jobsByMachine = ArrayListMultimap.create();
    for (List<Work> job : demand) {
      Set<String> machines =
          job.stream().map(work -> seats.getOrDefault(work.name(), "")).collect(Collectors.toSet());
      if (!machines.contains("")) {
        machines.forEach(id -> jobsByMachine.put(id, job));
      }
    }
    scarce = result.scarce();
    if (!demand.isEmpty()) {
      restsUntil = parts.agenda.now() + INTERVAL;
    }
    if (refused || result.unfinished()) {
      nextPass.setAt(restsUntil);
    }
  }
}
