package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.core.WhatIf;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.runtime.PolicyGuard;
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
 * Arithmetic proposes a mix, the ledger says which of its assignments hold, and the rest go round
 * again.
 */
final class ScaleUpPlanner {
  private static final int MOST_ROUNDS = 200;
  private static final String PROBE = "(probe)";

  /**
   * @param machines what to order, each under a made-up id
   * @param assignments for work by name, its machine
   * @param scarce whether some work was left out for a type's limit
   * @param unfinished whether another pass would find more
   */
  record Result(
      Map<String, MachineType> machines,
      Map<String, String> assignments,
      boolean scarce,
      boolean unfinished) {
    static final Result NOTHING = new Result(Map.of(), Map.of(), false, false);
  }

  private record Shape(RequestShape request, String policy) {
    Resources resources() {
      return request.named(PROBE).resources();
    }
  }

  private final Cluster cluster;
  private final String defaultPolicy;
  private final WhatIf whatIf;

  /** The cheapest first. */
  private final List<MachineType> types;

  private final int[] available;
  private final Map<String, MachineType> machines = new LinkedHashMap<>();
  private final Map<String, String> assignments = new HashMap<>();
  private final Map<Shape, Deque<Request>> unassigned = new LinkedHashMap<>();
  private boolean scarce;

  /** New machines that could not take all that arithmetic gave them. */
  private final Set<String> shortLoaded = new LinkedHashSet<>();

  private ScaleUpPlanner(
      Cluster cluster, String defaultPolicy, MachineOrders orders, WhatIf whatIf) {
    this.cluster = cluster;
    this.defaultPolicy = defaultPolicy;
    this.whatIf = whatIf;
    this.types = List.copyOf(orders.types());
    this.available = types.stream().mapToInt(orders::available).toArray();
    orders.booting().forEach(whatIf::addMachine);
  }

  /**
   * @param earlier the last pass's assignments, which are kept where they still hold
   */
  static Result plan(
      Cluster cluster,
      String defaultPolicy,
      MachineOrders orders,
      List<List<Work>> demand,
      Map<String, String> earlier) {
    List<List<Work>> jobs = new ArrayList<>(demand);
    boolean scarce = false;
    while (true) {
      Result result =
          cluster.whatIf(
              whatIf ->
                  new ScaleUpPlanner(cluster, defaultPolicy, orders, whatIf).assign(jobs, earlier));
      scarce |= result.scarce;
      List<List<Work>> broken = jobs.stream().filter(job -> isPartlyAssigned(job, result)).toList();
      if (broken.isEmpty() || result.unfinished) {
        return new Result(result.machines, result.assignments, scarce, result.unfinished);
      }
      // Part of a gang is of no use. Without the later gangs, the earlier may fit.
      jobs.removeAll(Set.copyOf(broken.subList(broken.size() / 2, broken.size())));
    }
  }

  private static boolean isPartlyAssigned(List<Work> job, Result result) {
    return job.size() > 1
        && job.stream().map(work -> result.assignments.containsKey(work.name())).distinct().count()
            > 1;
  }

  private Result assign(List<List<Work>> jobs, Map<String, String> earlier) {
    List<Work> all = jobs.stream().flatMap(List::stream).toList();
    all.stream()
        .filter(work -> cluster.container(work.name()).isPresent())
        .forEach(work -> whatIf.release(work.name()));
    for (Work work : all) {
      Request request = cluster.asBooked(work.request());
      String policy = work.policy().orElse(defaultPolicy);
      String machineId = earlier.get(work.name());
      if (machineId == null || !assignTo(request, policy, machineId)) {
        unassigned
            .computeIfAbsent(new Shape(request.shape(), policy), key -> new ArrayDeque<>())
            .add(request);
      }
    }
    boolean progress = true;
    for (int round = 0; progress && round < MOST_ROUNDS; round++) {
      int before = assignments.size();
      assignToFreeRoom();
      if (!unassigned.isEmpty()) {
        buy();
      }
      progress = assignments.size() > before && !unassigned.isEmpty();
    }
    if (!shortLoaded.isEmpty()) {
      downsize(all);
    }
    return new Result(machines, assignments, scarce, progress);
  }

  /** Gives each short-loaded machine the cheapest type that takes what it got. */
  private void downsize(List<Work> all) {
    Set<String> domainKeys = new HashSet<>();
    ListMultimap<String, Work> loads = ArrayListMultimap.create();
    for (Work work : all) {
      work.request().affinities().forEach(affinity -> domainKeys.add(affinity.topologyKey()));
      work.request().spreads().forEach(spread -> domainKeys.add(spread.topologyKey()));
      Optional.ofNullable(assignments.get(work.name())).ifPresent(id -> loads.put(id, work));
    }
    for (String id : shortLoaded) {
      MachineType planned = requireNonNull(machines.get(id));
      Map<String, String> domains =
          Maps.filterKeys(planned.machine(id).labels(), domainKeys::contains);
      for (int t = 0; types.get(t).pricePerHour() < planned.pricePerHour(); t++) {
        Machine cheaper = types.get(t).machine(id);
        // In other domains, it could break what holds for the assignments on other machines.
        if (available[t] > 0
            && Maps.filterKeys(cheaper.labels(), domainKeys::contains).equals(domains)
            && reassign(loads.get(id), cheaper)) {
          machines.put(id, types.get(t));
          available[t]--;
          available[types.indexOf(planned)]++;
          break;
        }
      }
    }
  }

  private boolean reassign(List<Work> load, Machine machine) {
    Plan.Builder plan = Plan.builder().updateMachine(machine);
    for (Work work : load) {
      plan.stop(work.name())
          .placeAmong(work.request(), work.policy().orElse(defaultPolicy), List.of(machine.id()));
    }
    return PolicyGuard.placed(() -> whatIf.commit(plan.build())).isPresent();
  }

  private boolean assignTo(Request request, String policy, String machineId) {
    return assigned(() -> whatIf.placeAmong(request, policy, List.of(machineId)));
  }

  private boolean assigned(Supplier<Outcome> placing) {
    Optional<Container> placed = PolicyGuard.placed(placing);
    placed.ifPresent(container -> assignments.put(container.name(), container.machineId()));
    return placed.isPresent();
  }

  private void assignToFreeRoom() {
    unassigned.forEach(
        (shape, requests) -> {
          while (!requests.isEmpty()
              && assigned(() -> whatIf.place(requests.element(), shape.policy))) {
            requests.remove();
          }
        });
    unassigned.values().removeIf(Deque::isEmpty);
  }

  private void buy() {
    List<Shape> shapes = List.copyOf(unassigned.keySet());
    List<String> resources =
        shapes.stream().flatMap(shape -> shape.resources().names().stream()).distinct().toList();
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
                    new Mix.Item(amounts(shape.resources(), resources, 1), requests(shape).size()))
            .toList();
    Mix mix = Mix.cheapest(items, offers);
    scarce = mix.scarce();
    Set<Shape> refusedAfresh = new HashSet<>();
    mix.bins().forEach(bin -> open(bin, shapes, refusedAfresh));
    unassigned.values().removeIf(Deque::isEmpty);
  }

  private Deque<Request> requests(Shape shape) {
    return requireNonNull(unassigned.get(shape));
  }

  /** The number of containers is one more resource. */
  private static long[] amounts(Resources amounts, List<String> resources, long containers) {
    return LongStream.concat(resources.stream().mapToLong(amounts::get), LongStream.of(containers))
        .toArray();
  }

  /** For each shape, how many one such machine could take, whatever it is that stops more. */
  private int[] copiesOn(Machine model, List<Shape> shapes) {
    WhatIf.Savepoint without = whatIf.savepoint();
    whatIf.addMachine(model);
    WhatIf.Savepoint empty = whatIf.savepoint();
    int[] copies = new int[shapes.size()];
    for (int i = 0; i < copies.length; i++) {
      copies[i] = copies(shapes.get(i));
      whatIf.rollBackTo(empty);
    }
    whatIf.rollBackTo(without);
    return copies;
  }

  private int copies(Shape shape) {
    int copies = 0;
    for (Request request : requests(shape)) {
      if (PolicyGuard.placed(() -> whatIf.placeAmong(request, shape.policy, List.of(PROBE)))
          .isEmpty()) {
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
    int assignedIfFull = assignments.size() + bin.loads().stream().mapToInt(Mix.Load::count).sum();
    for (Mix.Load load : bin.loads()) {
      Shape shape = shapes.get(load.item());
      Deque<Request> requests = requests(shape);
      for (int i = 0; i < load.count() && !refusedAfresh.contains(shape); i++) {
        Request request = requests.element();
        if (machines.containsKey(id)) {
          if (!assigned(() -> whatIf.placeOn(request, id))) {
            break;
          }
        } else if (assigned(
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
    if (machines.containsKey(id) && assignments.size() < assignedIfFull) {
      shortLoaded.add(id);
    }
  }
}
