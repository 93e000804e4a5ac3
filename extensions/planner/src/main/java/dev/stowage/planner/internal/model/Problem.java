package dev.stowage.planner.internal.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.core.Snapshot;
import dev.stowage.core.WhatIf;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Goal;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Measurement;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items, the bins and the rules of one task. It is built in a what-if from which the movable
 * containers have been taken, and to which one machine of each buyable kind has been added; its
 * {@link Judge} goes on asking that what-if for as long as the search runs.
 */
public final class Problem {
  /** Beyond any real use, and small enough that no sum over a machine overflows. */
  private static final long MOST_LOAD = 1L << 44;

  public final Task task;
  public final List<Goal> goals;
  public final List<Item> items = new ArrayList<>();
  public final List<Kind> kinds;
  public final List<BinClass> classes = new ArrayList<>();

  /** The cluster's machines, and then new ones as they are needed. */
  public final List<Bin> bins = new ArrayList<>();

  /** For each dimension, what one unit adds to an item's bulk. */
  public final double[] weights;

  final Judge judge;
  final boolean tracksDevices;
  private final Dimensions dimensions;
  private final Rules rules;

  public Problem(Cluster cluster, WhatIf whatIf, Task task) {
    this.task = task;
    goals =
        task.movable() == null
            ? task.goals()
            : Stream.concat(task.goals().stream(), Stream.of(Goals.FEWEST_MOVES))
                .distinct()
                .toList();
    judge = new Judge(cluster, task.allows());
    Snapshot before = cluster.snapshot();
    List<Container> running = task.movable() == null ? List.of() : movable(before, task.movable());
    List<Request> requests =
        Stream.concat(
                task.entries().stream().map(entry -> cluster.asBooked(entry.request())),
                running.stream().map(Container::request))
            .toList();
    running.forEach(container -> whatIf.stop(container.name()).orThrow());
    List<MachineStatus> machines =
        running.isEmpty() ? before.machines() : cluster.snapshot().machines();
    Map<Buyable, MachineStatus> models = addModels(cluster, whatIf);
    List<MachineStatus> all = Stream.concat(machines.stream(), models.values().stream()).toList();

    dimensions = new Dimensions(requests, all);
    tracksDevices = dimensions.tracksDevices;
    Map<Request, Profile> profiles = new LinkedHashMap<>();
    kinds = addItems(requests, running, before, profiles);
    addBins(machines, new Classifier(profiles.values(), all, task), before, running);
    models.forEach(
        (buyable, model) ->
            classes.add(
                new BinClass(classes.size(), buyable, model, true, dimensions.roomOn(model))));
    List<BinClass> buyableClasses = classes.stream().filter(type -> type.buyable != null).toList();
    rules = new Rules(profiles.values(), machines, buyableClasses);
    buyableClasses.forEach(this::addNewBin);
    for (BinClass type : classes) {
      Bin first = type.bins.get(0);
      type.costsOfUsing =
          goals.stream()
              .mapToDouble(
                  goal -> first.containerCount() > 0 ? 0 : Math.max(0, goal.leastCostOfUse(first)))
              .toArray();
    }
    rules.ruleOutSmallDomains(this);
    weights = weights();
    kinds.forEach(kind -> kind.bulk = bulkOf(kind.size));
  }

  private static List<Container> movable(Snapshot snapshot, Predicate<Container> test) {
    Map<Boolean, List<Container>> moves =
        snapshot.machines().stream()
            .flatMap(machine -> machine.containers().stream())
            .collect(
                Collectors.partitioningBy(
                    each -> each.state() == ContainerState.RUNNING && test.test(each)));
    List<Selector> needed =
        requireNonNull(moves.get(false)).stream()
            .flatMap(each -> each.request().affinities().stream())
            .filter(each -> each.required() && !each.apart())
            .map(Affinity::containers)
            .distinct()
            .toList();
    List<Container> free = requireNonNull(moves.get(true));
    Set<String> pinned =
        free.stream()
            .filter(
                each ->
                    needed.stream().anyMatch(selector -> selector.matches(each.request().labels())))
            .map(Container::name)
            .collect(toSet());
    return pinned.isEmpty()
        ? free
        : movable(snapshot, test.and(each -> !pinned.contains(each.name())));
  }

  private Map<Buyable, MachineStatus> addModels(Cluster cluster, WhatIf whatIf) {
    Map<Buyable, MachineStatus> models = new LinkedHashMap<>();
    for (Buyable buyable : task.buyables()) {
      if (buyable.max() > 0) {
        String id = "(any " + buyable.name() + ")";
        whatIf.commit(buyable.adding(id).build()).orThrow();
        models.put(buyable, cluster.machine(id).orElseThrow());
      }
    }
    return models;
  }

  private List<Kind> addItems(
      List<Request> requests,
      List<Container> running,
      Snapshot before,
      Map<Request, Profile> profiles) {
    Map<RequestShape, Kind> byShape = new HashMap<>();
    Map<List<Object>, Kind> distinct = new LinkedHashMap<>();
    for (Request request : requests) {
      Kind kind =
          byShape.computeIfAbsent(
              request.shape(),
              unused -> {
                Profile profile =
                    profiles.computeIfAbsent(
                        constraintsOf(request, true),
                        constraints -> new Profile(request, constraintsOf(request, false)));
                // A goal of the caller's may tell any two shapes apart.
                Object rest =
                    goals.stream().allMatch(Goals.class::isInstance) ? List.of() : request.shape();
                return distinct.computeIfAbsent(
                    List.of(
                        request.resources(),
                        dimensions.limitsOf(request),
                        request.gpus(),
                        profile,
                        rest),
                    key -> new Kind(dimensions.sizeOf(request), profile, request.gpus()));
              });
      Resources load =
          running.isEmpty() ? request.estimatedUse() : loadOf(running.get(items.size()), before);
      Item item =
          new Item(
              items.size(),
              request,
              task.policyOf().apply(request).orElse(null),
              kind,
              countable(load));
      items.add(item);
      kind.items.add(item);
    }
    return List.copyOf(distinct.values());
  }

  private static Resources loadOf(Container container, Snapshot snapshot) {
    return snapshot
        .machine(container.machineId())
        .orElseThrow()
        .measuredUse(container)
        .filter(use -> !use.isStale())
        .map(Measurement::value)
        .orElse(container.request().estimatedUse());
  }

  private static Resources countable(Resources load) {
    return Resources.of(
        Math.max(0, Math.min(MOST_LOAD, load.milliCpu())),
        Math.max(0, Math.min(MOST_LOAD, load.memoryBytes())));
  }

  /**
   * A request for nothing with the hard constraints of another: all, or only those that items
   * cannot help to meet.
   */
  private static Request constraintsOf(Request request, boolean all) {
    Request.Builder bare = Request.builder("(any)", Resources.NONE);
    if (request.isPlain()) {
      return bare.build();
    }
    bare.labels(request.labels())
        .require(request.machineSelector())
        .requirements(request.requirements());
    request.ports().forEach(bare::port);
    request.tolerations().forEach(bare::tolerate);
    if (request.toleratesCordon()) {
      bare.tolerateCordon();
    }
    if (!request.gpus().models().isEmpty()) {
      bare.gpus(GpuRequest.share(1).ofModels(request.gpus().models()));
    }
    for (Affinity affinity : request.affinities().stream().filter(Affinity::required).toList()) {
      if (all || affinity.apart()) {
        bare.affinity(affinity);
      } else {
        bare.require(Selector.has(affinity.topologyKey()));
      }
    }
    for (Spread spread : request.spreads().stream().filter(Spread::required).toList()) {
      if (all) {
        bare.spread(spread);
      } else {
        bare.require(Selector.has(spread.topologyKey()));
      }
    }
    return bare.build();
  }

  private void addBins(
      List<MachineStatus> machines,
      Classifier classifier,
      Snapshot before,
      List<Container> running) {
    ListMultimap<String, Item> residents =
        running.isEmpty()
            ? ImmutableListMultimap.of()
            : Multimaps.index(items, item -> running.get(item.index).machineId());
    Map<Object, BinClass> byKey = new HashMap<>();
    for (MachineStatus machine : machines) {
      long[] room = dimensions.roomOn(machine);
      int[] devices = dimensions.devicesOn(machine);
      boolean open = task.isOpen().test(machine.id());
      List<Container> fixed = task.workOn(machine);
      BinClass type =
          byKey.computeIfAbsent(
              classifier.keyOf(machine, room, devices, open, !fixed.isEmpty()),
              unused -> new BinClass(classes.size(), null, machine, open, room));
      if (type.bins.isEmpty()) {
        classes.add(type);
      }
      List<Item> own = residents.get(machine.id());
      Resources load =
          own.isEmpty()
              ? machine.load()
              : own.stream()
                  .map(item -> item.load)
                  .reduce(before.machine(machine.id()).orElseThrow().load(), Resources::minus);
      Bin bin = add(new Bin(bins.size(), type, machine.machine(), fixed, devices, countable(load)));
      bin.residents = own.size();
      for (Item item : own) {
        item.home = bin;
        item.homeDevices =
            running.get(item.index).devices().stream()
                .mapToInt(device -> device)
                .filter(device -> device < devices.length)
                .toArray();
      }
    }
  }

  private Bin add(Bin bin) {
    bins.add(bin);
    bin.type.bins.add(bin);
    return bin;
  }

  private Bin addNewBin(BinClass type) {
    Buyable buyable = requireNonNull(type.buyable);
    Machine machine = buyable.machine("(new " + bins.size() + ")");
    rules.countDaemons(machine, buyable.daemons());
    return add(
        new Bin(
            bins.size(),
            type,
            machine,
            List.of(),
            dimensions.devicesOn(type.example),
            countable(type.example.load())));
  }

  /**
   * The first of a class's bins that has no items and passes a test; null if it can have no more.
   */
  public @Nullable Bin spare(BinClass type, Predicate<Bin> test) {
    for (Bin bin : type.bins) {
      if (bin.items.isEmpty() && test.test(bin)) {
        return bin;
      }
    }
    return type.bins.size() < type.most() ? addNewBin(type) : null;
  }

  /**
   * A usual bin has a bulk of about 1, and a dimension counts by how much of all its room is asked
   * for.
   */
  private double[] weights() {
    double[] shares = new double[dimensions.count()];
    double[] usual = new double[shares.length];
    for (int d = 0; d < shares.length; d++) {
      int dimension = d;
      usual[d] =
          Math.max(
              1,
              bins.stream()
                  .mapToDouble(bin -> (double) bin.type.room[dimension])
                  .filter(room -> room > 0)
                  .average()
                  .orElse(1));
      shares[d] =
          kinds.stream()
                  .mapToDouble(kind -> (double) kind.size[dimension] * kind.items.size())
                  .sum()
              / usual[d];
    }
    double sum = Math.max(Double.MIN_NORMAL, Arrays.stream(shares).sum());
    Arrays.setAll(shares, d -> shares[d] / sum / usual[d]);
    return shares;
  }

  public double bulkOf(long[] amounts) {
    double bulk = 0;
    for (int d = 0; d < amounts.length; d++) {
      bulk += weights[d] * (double) amounts[d];
    }
    return bulk;
  }

  /**
   * Whether an empty bin of a class has the room for a kind, and nothing that stays is against it.
   */
  public boolean couldTake(BinClass type, Kind kind) {
    return Layout.fits(kind.size, type.room) && judge.suits(kind.profile, type);
  }

  /** Whether a search of all layouts covers all that the ledger would take. */
  public boolean isExact() {
    return rules.exact && !judge.metAVeto;
  }

  /** The what-if that it was built in is about to be taken back. */
  public void settle() {
    judge.settled = true;
  }

  boolean isOneGang(List<Kind> some) {
    Set<Integer> gangs =
        rearranges()
            ? Set.of()
            : some.stream()
                .flatMap(kind -> kind.items.stream())
                .map(item -> task.entries().get(item.index).gang())
                .collect(toSet());
    return gangs.size() == 1 && !gangs.contains(Task.ALONE);
  }

  public boolean rearranges() {
    return task.movable() != null;
  }
}
