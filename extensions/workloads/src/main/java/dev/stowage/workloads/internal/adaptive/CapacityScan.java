package dev.stowage.workloads.internal.adaptive;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.spi.Selector;
import dev.stowage.workloads.AdaptiveApplication;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One look that a pallet takes at the cluster, and the plans that it makes from what it saw. It
 * changes nothing.
 */
final class CapacityScan {
  private final Cluster cluster;
  private final Topology topology;
  private final AdaptiveApplication application;
  private final Request least;
  private final Sizing sizing;
  private final double need;
  private final Machine centre;
  private final Set<String> avoided;
  private final Map<String, MachineOffer> offersById = new LinkedHashMap<>();

  /**
   * @param avoided the machines that get no new container
   */
  CapacityScan(
      Cluster cluster,
      Topology topology,
      WorkerPool pool,
      Request least,
      Machine centre,
      Set<String> avoided) {
    this.cluster = cluster;
    this.topology = topology;
    this.application = pool.application;
    this.least = least;
    this.sizing = pool.sizing;
    this.need = pool.usualNeed;
    this.centre = centre;
    this.avoided = avoided;
    pool.all().stream()
        .filter(Worker::stays)
        .sorted(comparingLong(worker -> -worker.slots))
        .collect(
            Collectors.groupingBy(
                worker -> worker.member.machineId(), TreeMap::new, Collectors.toList()))
        .forEach(
            (id, workers) -> cluster.machine(id).ifPresent(machine -> visit(machine, workers)));
  }

  private void visit(MachineStatus machine, List<Worker> workers) {
    offersById.computeIfAbsent(
        machine.id(),
        id ->
            new MachineOffer(
                machine,
                topology.ring(centre, machine.machine()),
                workers,
                cluster.verdict(least, id).feasible(),
                application,
                sizing,
                need));
  }

  /** The machines in a ring around the pallet, and perhaps some of the inner rings. */
  private List<MachineStatus> around(int ring) {
    return switch (ring) {
      case 0 -> cluster.machine(centre.id()).stream().toList();
      case 1 -> sharing(topology.rackLabel(), topology.rackOf(centre));
      case 2 -> sharing(topology.zoneLabel(), topology.zoneOf(centre));
      default -> cluster.machines(Selector.ALL);
    };
  }

  private List<MachineStatus> sharing(String label, String value) {
    return value.isEmpty() ? List.of() : cluster.machines(Selector.is(label, value));
  }

  /** How many more slots the present containers could have, up to a number. */
  long roomInPlace(long upTo) {
    return offersById.values().stream().mapToLong(offer -> offer.room(upTo, false)).sum();
  }

  /** Where to put more slots, as many as there is room for. It looks no farther than could help. */
  List<MachineOffer.Allotment> add(long slots, boolean inNewOnes) {
    boolean balance = application.aim() == AdaptiveApplication.Aim.BALANCE;
    long containers = LongMath.divide(slots, sizing.mostSlots(need), RoundingMode.CEILING);
    long mostPerMachine =
        balance ? LongMath.divide(slots, containers, RoundingMode.CEILING) : slots;
    for (int ring = balance ? Topology.ANYWHERE : 0; ; ring++) {
      if (inNewOnes) {
        around(ring).forEach(machine -> visit(machine, List.of()));
      }
      List<MachineOffer> seen = List.copyOf(offersById.values());
      List<Split.Offer> offers =
          seen.stream()
              .map(
                  offer ->
                      offer.offerOfMore(
                          mostPerMachine, inNewOnes && !avoided.contains(offer.machine.id())))
              .toList();
      Split split =
          new Split(
              offers,
              sizing.mostSlots(need),
              application.price(AdaptiveApplication.Cost.CONTAINER));
      long[] shares = split.cheapest(slots);
      if (ring == Topology.ANYWHERE
          || !inNewOnes
          || !split.couldGainFrom(
              shares, slots, MachineOffer.perSlotIn(ring + 1, application, sizing))) {
        return IntStream.range(0, shares.length)
            .filter(i -> shares[i] > 0)
            .boxed()
            .flatMap(i -> seen.get(i).allot(shares[i], true).stream())
            .toList();
      }
    }
  }

  /**
   * How to keep just so many slots in the present containers. Growth comes first; 0 slots ends a
   * container.
   */
  List<MachineOffer.Allotment> keep(long slots) {
    List<MachineOffer> own =
        offersById.values().stream().filter(offer -> !offer.workers.isEmpty()).toList();
    long[] shares =
        new Split(
                own.stream().map(offer -> offer.offerToStay(slots)).toList(),
                sizing.mostSlots(need),
                application.price(AdaptiveApplication.Cost.CONTAINER))
            .cheapest(slots);
    List<MachineOffer.Allotment> growth = new ArrayList<>();
    List<MachineOffer.Allotment> cuts = new ArrayList<>();
    for (int i = 0; i < shares.length; i++) {
      MachineOffer offer = own.get(i);
      long excess = offer.slots() - shares[i];
      growth.addAll(offer.allot(Math.max(0, -excess), false));
      for (Worker worker : Lists.reverse(offer.workers)) {
        if (excess >= worker.slots || (excess > 0 && worker.isResizable())) {
          cuts.add(new MachineOffer.Allotment(offer, worker, Math.max(0, worker.slots - excess)));
          excess -= worker.slots;
        }
      }
    }
    growth.addAll(cuts);
    return growth;
  }
}
