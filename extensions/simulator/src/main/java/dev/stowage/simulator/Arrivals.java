package dev.stowage.simulator;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Draws each seed's order of machines and requests. */
final class Arrivals {
  private static final int MOST_ARRIVALS = 5_000_000;

  /**
   * @param machines in a random order, under one another's ids
   * @param ownIds each machine's own id, by the one that it has here, as they were listed
   * @param once the workload, shuffled
   * @param filling the arrivals up to the fill
   */
  record Draw(
      List<Machine> machines,
      Map<String, String> ownIds,
      List<Request> once,
      List<Request> filling) {}

  final List<Machine> machines;
  final List<Request> workload;

  /**
   * How many are left out, as no policy could place them and each could end the arrivals by itself.
   */
  final int tooLarge;

  Arrivals(List<Machine> machines, List<Request> workload) {
    if (machines.isEmpty() || workload.isEmpty()) {
      throw new IllegalArgumentException(
          "a comparison needs at least one machine and one container");
    }
    this.machines = machines;
    List<Resources> sizes = machines.stream().map(Machine::capacity).distinct().toList();
    Map<Resources, Boolean> fits = new HashMap<>();
    this.workload =
        workload.stream()
            .filter(
                request ->
                    fits.computeIfAbsent(
                        request.resources(),
                        asked -> sizes.stream().anyMatch(size -> !size.minus(asked).anyNegative())))
            .sorted(comparing(Request::name))
            .toList();
    this.tooLarge = workload.size() - this.workload.size();
  }

  static double capacity(List<Machine> machines, String resource) {
    return machines.stream()
        .mapToDouble(machine -> (double) machine.capacity().get(resource))
        .sum();
  }

  /** The same, as a cluster would book them. */
  Arrivals asBookedBy(Cluster cluster) {
    return new Arrivals(machines, workload.stream().map(cluster::asBooked).toList());
  }

  /** Under another's id, a machine would meet other requests' wishes. */
  private static boolean namesMachines(Request request) {
    return !request.isPlain()
        && (request.machineSelector().toString() + request.preferences())
            .contains(MachineView.ID_KEY);
  }

  private double demandShare(String resource) {
    double demand =
        workload.stream().mapToDouble(request -> (double) request.resources().get(resource)).sum();
    return demand == 0 ? 0 : demand / capacity(machines, resource);
  }

  String mainResource() {
    String most = Collections.max(Dimensions.NAMES, comparingDouble(this::demandShare));
    if (demandShare(most) == 0) {
      throw new IllegalArgumentException(
          "the containers ask for no CPU, memory or GPU that the machines could give");
    }
    return 2 * demandShare(Resources.GPU) >= demandShare(most) ? Resources.GPU : most;
  }

  void checkDemanded(String resource) {
    if (!Dimensions.NAMES.contains(resource)) {
      throw new IllegalArgumentException("the fill is of cpu, memory or gpu, not " + resource);
    }
    if (demandShare(resource) == 0) {
      throw new IllegalArgumentException(
          "the containers ask for no " + resource + " that the machines could give");
    }
  }

  Draw draw(long seed, String resource, int fill) {
    // Neighbouring seeds start java.util.Random with like numbers.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<String> ids = new ArrayList<>(machines.stream().map(Machine::id).toList());
    if (workload.stream().noneMatch(Arrivals::namesMachines)) {
      Collections.shuffle(ids, random);
    }
    List<Machine> renamed = new ArrayList<>();
    Map<String, String> ownIds = new LinkedHashMap<>();
    for (int i = 0; i < ids.size(); i++) {
      renamed.add(machines.get(i).named(ids.get(i)));
      ownIds.put(ids.get(i), machines.get(i).id());
    }
    Collections.shuffle(renamed, random);
    List<Request> once = new ArrayList<>(workload);
    Collections.shuffle(once, random);
    return new Draw(renamed, ownIds, numbered(once), numbered(fill(once, resource, fill, random)));
  }

  /** The shuffled workload, less what would pass the fill; or all of it and then draws from it. */
  private List<Request> fill(List<Request> once, String resource, int fill, Random random) {
    if (fill / 100.0 / demandShare(resource) * workload.size() > MOST_ARRIVALS) {
      throw new IllegalArgumentException(
          "filling "
              + fill
              + "% of the "
              + resource
              + " would take over "
              + MOST_ARRIVALS
              + " containers; use fewer machines");
    }
    double capacity = capacity(machines, resource);
    double room = capacity * fill / 100;
    List<Request> arrivals = new ArrayList<>();
    for (int i = 0; ; i++) {
      Request next = i < once.size() ? once.get(i) : workload.get(random.nextInt(workload.size()));
      room -= (double) next.resources().get(resource);
      if (room < 0) {
        return arrivals;
      }
      arrivals.add(next);
    }
  }

  /** A request may be drawn twice, and each container needs a name of its own. */
  private static List<Request> numbered(List<Request> requests) {
    return IntStream.range(0, requests.size())
        .mapToObj(i -> requests.get(i).named(requests.get(i).name() + "#" + i))
        .toList();
  }
}
