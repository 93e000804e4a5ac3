package dev.stowage.workloads.internal;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.shared.Topology;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.internal.solve.Split;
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
final class Survey {
  private final Parts parts;
  private final AdaptiveApplication application;
  private final Sizing sizing;
  private final double need;
  private final Machine centre;
  private final Set<String> avoided;
  private final Map<String, Site> sites = new LinkedHashMap<>();

  /**
   * @param avoided the machines that get no new container
   */
  Survey(Parts parts, Crew crew, Machine centre, Set<String> avoided) {
    this.parts = parts;
    this.application = crew.application;
    this.sizing = crew.sizing;
    this.need = crew.usualNeed;
    this.centre = centre;
    this.avoided = avoided;
    crew.all().stream()
        .filter(Worker::stays)
        .sorted(comparingLong(worker -> -worker.slots))
        .collect(
            Collectors.groupingBy(
                worker -> worker.member.machineId(), TreeMap::new, Collectors.toList()))
        .forEach(this::visit);
  }

  private void visit(String id, List<Worker> workers) {
    if (!sites.containsKey(id)) {
      parts
          .cluster
          .machine(id)
          .ifPresent(
              machine ->
                  sites.put(
                      id,
                      new Site(
                          machine,
                          parts.scheduler.topology().ring(centre, machine.machine()),
                          workers,
                          application,
                          sizing,
                          need)));
    }
  }

  /** How many more slots the present containers could have, up to a number. */
  long roomInPlace(long upTo) {
    return sites.values().stream().mapToLong(site -> site.room(upTo, false)).sum();
  }

  /** Where to put more slots, as many as there is room for. It looks no farther than could help. */
  List<Site.Seat> add(long slots, boolean inNewOnes) {
    boolean balance = application.aim() == AdaptiveApplication.Aim.BALANCE;
    long containers = LongMath.divide(slots, sizing.mostSlots(need), RoundingMode.CEILING);
    long mostPerMachine =
        balance ? LongMath.divide(slots, containers, RoundingMode.CEILING) : slots;
    for (int ring = balance ? Topology.ANYWHERE : 0; ; ring++) {
      if (inNewOnes) {
        parts.machines.around(centre, ring).forEach(id -> visit(id, List.of()));
      }
      List<Site> seen = List.copyOf(sites.values());
      List<Split.Offer> offers =
          seen.stream()
              .map(
                  site ->
                      site.offerOfMore(
                          mostPerMachine, inNewOnes && !avoided.contains(site.machine.id())))
              .toList();
      Split split =
          new Split(
              offers,
              sizing.mostSlots(need),
              application.price(AdaptiveApplication.Cost.CONTAINER));
      long[] shares = split.cheapest(slots);
      if (ring == Topology.ANYWHERE
          || !inNewOnes
          || !split.couldGainFrom(shares, slots, Site.perSlotIn(ring + 1, application, sizing))) {
        return IntStream.range(0, shares.length)
            .filter(i -> shares[i] > 0)
            .boxed()
            .flatMap(i -> seen.get(i).seat(shares[i], true).stream())
            .toList();
      }
    }
  }

  /**
   * How to keep just so many slots in the present containers. Growth comes first; 0 slots ends a
   * container.
   */
  List<Site.Seat> keep(long slots) {
    List<Site> own = sites.values().stream().filter(site -> !site.workers.isEmpty()).toList();
    long[] shares =
        new Split(
                own.stream().map(site -> site.offerToStay(slots)).toList(),
                sizing.mostSlots(need),
                application.price(AdaptiveApplication.Cost.CONTAINER))
            .cheapest(slots);
    List<Site.Seat> growth = new ArrayList<>();
    List<Site.Seat> cuts = new ArrayList<>();
    for (int i = 0; i < shares.length; i++) {
      Site site = own.get(i);
      long excess = site.slots() - shares[i];
      growth.addAll(site.seat(Math.max(0, -excess), false));
      for (Worker worker : Lists.reverse(site.workers)) {
        if (excess >= worker.slots || (excess > 0 && worker.isResizable())) {
          cuts.add(new Site.Seat(site, worker, Math.max(0, worker.slots - excess)));
          excess -= worker.slots;
        }
      }
    }
    growth.addAll(cuts);
    return growth;
  }
}
