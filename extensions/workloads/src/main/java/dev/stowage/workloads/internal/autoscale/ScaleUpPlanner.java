package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.solve.Mix;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Finds, in a what-if, the machines that waiting work needs beyond those that run or boot.
 * Arithmetic proposes a mix, the ledger says which of its seats hold, and the rest go round again.
 */
final class Shopping {
  private static final int MOST_ROUNDS = 200;
  private static final String PROBE = "(probe)";

  /**
   * @param machines what to order, each under a made-up id
   * @param seats for work by name, its machine
   * @param scarce whether some work was left out for a type's limit
   * @param unfinished whether another pass would find more
   */
  record Result(
      Map<String, MachineType> machines,
      Map<String, String> seats,
      boolean scarce,
      boolean unfinished) {
    static final Result NOTHING = new Result(Map.of(), Map.of(), false, false);
  }

  private record Shape(Request request, String policy) {}

  private final Parts parts;
  private final WhatIf whatIf;

  /** The cheapest first. */
  private final List<MachineType> types;

  private final int[] available;
  private final Map<String, MachineType> machines = new LinkedHashMap<>();
  private final Map<String, String> seats = new HashMap<>();
  private final Map<Shape, Deque<Request>> unseated = new LinkedHashMap<>();
  private boolean scarce;

  /** New machines that could not take all that arithmetic gave them. */
  private final Set<String> shortLoaded = new LinkedHashSet<>();

  private Shopping(Parts parts, Purchases purchases, WhatIf whatIf) {
    this.parts = parts;
    this.whatIf = whatIf;
    this.types = List.copyOf(purchases.types());
    this.available = types.stream().mapToInt(purchases::available).toArray();
    purchases.booting().forEach(whatIf::addMachine);
  }

  /**
   * @param earlier the last pass's seats, which are kept where they still hold
   */
  static Result plan(
      Parts parts, Purchases purchases, List<List<Work>> demand, Map<String, String> earlier) {
    List<List<Work>> jobs = new ArrayList<>(demand);
    boolean scarce = false;
    while (true) {
      Result result =
          parts.cluster.whatIf(
              whatIf -> new Shopping(parts, purchases, whatIf).seat(jobs, earlier));
      scarce |= result.scarce;
      List<List<Work>> broken = jobs.stream().filter(job -> isPartlySeated(job, result)).toList();
      if (broken.isEmpty() || result.unfinished) {
        return new Result(result.machines, result.seats, scarce, result.unfinished);
      }
      // Part of a gang is of no use. Without the later gangs, the earlier may fit.
      jobs.removeAll(Set.copyOf(broken.subList(broken.size() / 2, broken.size())));
    }
  }

  private static boolean isPartlySeated(List<Work> job, Result result) {
    return job.size() > 1
        && job.stream().map(work -> result.seats.containsKey(work.name())).distinct().count() > 1;
  }

  private Result seat(List<List<Work>> jobs, Map<String, String> earlier) {
    List<Work> all = jobs.stream().flatMap(List::stream).toList();
    all.stream()
        .filter(work -> parts.cluster.container(work.name()).isPresent())
        .forEach(work -> whatIf.release(work.name()));
    for (Work work : all) {
      Request request = parts.cluster.asBooked(work.request());
      String policy = parts.policyOf(work);
      String seat = earlier.get(work.name());
      if (seat == null || !seatOn(request, policy, seat)) {
        unseated
            .computeIfAbsent(new Shape(request.named("-"), policy), key -> new ArrayDeque<>())
            .add(request);
      }
    }
    boolean progress = true;
    for (int round = 0; progress && round < MOST_ROUNDS; round++) {
      int before = seats.size();
      seatInFreeRoom();
      if (!unseated.isEmpty()) {
        buy();
      }
      progress = seats.size() > before && !unseated.isEmpty();
    }
    if (!shortLoaded.isEmpty()) {
      downsize(all);
    }
    return new Result(machines, seats, scarce, progress);
  }

  /** Gives each short-loaded machine the cheapest type that takes what it got. */
  private void downsize(List<Work> all) {
    Set<String> domainKeys = new HashSet<>();
    ListMultimap<String, Work> loads = ArrayListMultimap.create();
    for (Work work : all) {
      work.request().affinities().forEach(affinity -> domainKeys.add(affinity.topologyKey()));
      work.request().spreads().forEach(spread -> domainKeys.add(spread.topologyKey()));
      Optional.ofNullable(seats.get(work.name())).ifPresent(id -> loads.put(id, work));
    }
    for (String id : shortLoaded) {
      MachineType planned = requireNonNull(machines.get(id));
      Map<String, String> domains =
          Maps.filterKeys(planned.machine(id).labels(), domainKeys::contains);
      for (int t = 0; types.get(t).pricePerHour() < planned.pricePerHour(); t++) {
        Machine cheaper = types.get(t).machine(id);
        // In other domains, it could break what holds for the seats on other machines.
        if (available[t] > 0
            && Maps.filterKeys(cheaper.labels(), domainKeys::contains).equals(domains)
            && reseat(loads.get(id), cheaper)) {
          machines.put(id, types.get(t));
          available[t]--;
          available[types.indexOf(planned)]++;
          break;
        }
      }
    }
  }

  private boolean reseat(List<Work> load, Machine machine) {
    Plan.Builder plan = Plan.builder().updateMachine(machine);
    for (Work work : load) {
      plan.stop(work.name())
          .placeAmong(work.request(), parts.policyOf(work), List.of(machine.id()));
    }
    return Guard.placed(() -> whatIf.commit(plan.build())).isPresent();
  }

  private boolean seatOn(Request request, String policy, String machineId) {
    return seated(() -> whatIf.placeAmong(request, policy, List.of(machineId)));
  }

  private boolean seated(Supplier<Outcome> placing) {
    Optional<Container> placed = Guard.placed(placing);
    placed.ifPresent(container -> seats.put(container.name(), container.machineId()));
    return placed.isPresent();
  }

  private void seatInFreeRoom() {
    unseated.forEach(
        (shape, requests) -> {
          while (!requests.isEmpty()
              && seated(() -> whatIf.place(requests.element(), shape.policy))) {
            requests.remove();
          }
        });
    unseated.values().removeIf(Deque::isEmpty);
  }

  private void buy() {
    List<Shape> shapes = List.copyOf(unseated.keySet());
    List<String> resources =
        shapes.stream()
            .flatMap(shape -> shape.request.resources().names().stream())
            .distinct()
            .toList();
    List<Mix.Type> offers = new ArrayList<>();
    for (int t = 0; t < types.size(); t++) {
      Machine model = types.get(t).machine(PROBE);
      offers.add(
          new Mix.Type(
              amounts(model.capacity(), resources, model.maxContainers()),
              types.get(t).pricePerHour(),
              available[t],
              copiesOn(model, shapes)));
    }
    List<Mix.Item> items =
        shapes.stream()
            .map(
                shape ->
                    new Mix.Item(
                        amounts(shape.request.resources(), resources, 1), requests(shape).size()))
            .toList();
    Mix mix = Mix.cheapest(items, offers);
    scarce = mix.scarce();
    Set<Shape> refusedAfresh = new HashSet<>();
    mix.bins().forEach(bin -> open(bin, shapes, refusedAfresh));
    unseated.values().removeIf(Deque::isEmpty);
  }

  private Deque<Request> requests(Shape shape) {
    return requireNonNull(unseated.get(shape));
  }

  /** The number of containers is one more resource. */
  private static long[] amounts(Resources amounts, List<String> resources, long containers) {
    return LongStream.concat(resources.stream().mapToLong(amounts::get), LongStream.of(containers))
        .toArray();
  }

  /** For each shape, how many one such machine could take, whatever it is that stops more. */
  private int[] copiesOn(Machine model, List<Shape> shapes) {
    return parts.cluster.whatIf(
        withProbe -> {
          withProbe.addMachine(model);
          return shapes.stream()
              .mapToInt(shape -> parts.cluster.whatIf(probe -> copies(probe, shape)))
              .toArray();
        });
  }

  private int copies(WhatIf probe, Shape shape) {
    int copies = 0;
    for (Request request : requests(shape)) {
      if (Guard.placed(() -> probe.placeAmong(request, shape.policy, List.of(PROBE))).isEmpty()) {
        break;
      }
      if (request.isPlain()) {
        return Integer.MAX_VALUE;
      }
      copies++;
    }
    return copies;
  }

  /**
   * A machine is added with its first container, so that none is ordered for nothing. The policy
   * has seen the probe; asking it again would sort the whole cluster for each new machine.
   */
  private void open(Mix.Bin bin, List<Shape> shapes, Set<Shape> refusedAfresh) {
    MachineType type = types.get(bin.type());
    String id = "(new " + machines.size() + ")";
    int seatsIfFull = seats.size() + bin.loads().stream().mapToInt(Mix.Load::count).sum();
    for (Mix.Load load : bin.loads()) {
      Shape shape = shapes.get(load.item());
      Deque<Request> requests = requests(shape);
      for (int i = 0; i < load.count() && !refusedAfresh.contains(shape); i++) {
        Request request = requests.element();
        if (machines.containsKey(id)) {
          if (!seated(() -> whatIf.placeOn(request, id))) {
            break;
          }
        } else if (seated(
            () ->
                whatIf.commit(
                    Plan.builder().addMachine(type.machine(id)).placeOn(request, id).build()))) {
          machines.put(id, type);
          available[bin.type()]--;
        } else {
          refusedAfresh.add(shape);
          break;
        }
        requests.remove();
      }
    }
    if (machines.containsKey(id) && seats.size() < seatsIfFull) {
      shortLoaded.add(id);
    }
  }
}
