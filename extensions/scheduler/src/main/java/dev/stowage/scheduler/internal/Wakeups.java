package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Knows what each refused shape waits for, and opens just those that a change could help. */
final class Wakeups {
  private record Watch(Shape shape, Resources amounts, long dominant, long number) {}

  private final Cluster cluster;
  private final Fleet fleet;

  /**
   * Each is filed under its dominant resource, so that a machine meets only those it has enough
   * for.
   */
  private final List<NavigableSet<Watch>> byAmount =
      Dimension.ALL.stream()
          .<NavigableSet<Watch>>map(
              each ->
                  new TreeSet<>(comparingLong(Watch::dominant).thenComparingLong(Watch::number)))
          .toList();

  private final SetMultimap<String, Watch> byMachine = LinkedHashMultimap.create();
  private final SetMultimap<String, Watch> byRack = LinkedHashMultimap.create();
  private final Set<Shape> refused = new LinkedHashSet<>();
  private final Set<Shape> withNeighbourRules = new LinkedHashSet<>();

  /** Those that any new or changed machine may help, whatever room it has. */
  private final Set<Shape> awaitingMachines = new LinkedHashSet<>();

  private final Set<Shape> vetoed = new LinkedHashSet<>();

  /** The machines that have taken a container since vetoed shapes were last asked about. */
  private final Set<String> filled = new LinkedHashSet<>();

  private final Set<Node> freed = new LinkedHashSet<>();

  /** The machines that have freed room lately. Only those can take a shape that they woke. */
  private final List<Node> log = new ArrayList<>();

  private long epoch;
  private long watches;

  Wakeups(Cluster cluster, Fleet fleet) {
    this.cluster = cluster;
    this.fleet = fleet;
  }

  boolean anyRefused() {
    return !refused.isEmpty();
  }

  void refuse(Shape shape, Shape.State state) {
    forget(shape);
    shape.setState(state);
    join(shape, refused, shape);
    if (state == Shape.State.NEVER || shape.key.reach() == Job.Reach.RACK) {
      join(shape, awaitingMachines, shape);
    }
    if (state == Shape.State.NEVER) {
      return;
    }
    for (Task.Need need : shape.key.needs()) {
      watch(shape, need.request().resources());
    }
    if (shape.vetoed && shape.failure == null) {
      join(shape, vetoed, shape);
    }
    if (hasNeighbourRules(shape)) {
      join(shape, withNeighbourRules, shape);
      join(shape, awaitingMachines, shape);
    }
  }

  private void watch(Shape shape, Resources amounts) {
    Dimension dominant = Dimension.dominant(amounts, fleet.largest());
    Watch watch = new Watch(shape, amounts, dominant.of(amounts), watches++);
    if (shape.key.reach() == Job.Reach.ANYWHERE) {
      join(shape, byAmount.get(dominant.index()), watch);
    }
    for (String id : shape.key.near()) {
      join(shape, byMachine.get(id), watch);
      Node node = shape.key.reach() == Job.Reach.RACK ? fleet.find(id) : null;
      String rack = node == null ? null : fleet.rackOf(node);
      if (rack != null) {
        join(shape, byRack.get(rack), watch);
      }
    }
  }

  private static <T> void join(Shape shape, Set<T> set, T member) {
    set.add(member);
    shape.unwatch.add(() -> set.remove(member));
  }

  void forget(Shape shape) {
    shape.unwatch.forEach(Runnable::run);
    shape.unwatch.clear();
  }

  void open(Shape shape) {
    forget(shape);
    shape.failure = null;
    shape.failedFor = null;
    shape.logEpoch = -1;
    shape.setState(Shape.State.OPEN);
  }

  void roomFreed(Node node) {
    freed.add(node);
  }

  /** Less room helps nothing but a veto, which may follow what the machine runs. */
  void roomTaken(String machineId) {
    if (!vetoed.isEmpty()) {
      filled.add(machineId);
    }
  }

  void machinesChanged() {
    List.copyOf(awaitingMachines).forEach(this::open);
    epoch++;
  }

  /** A container came or went, which may settle an affinity or a spread on any machine. */
  void neighbourChanged(Request neighbour, boolean left) {
    boolean keptOthersAway =
        left
            && !neighbour.isPlain()
            && neighbour.affinities().stream().anyMatch(each -> each.required() && each.apart());
    if (keptOthersAway) {
      epoch++;
    } else if (withNeighbourRules.isEmpty()) {
      return;
    }
    (keptOthersAway ? refused : withNeighbourRules)
        .stream()
            .filter(shape -> shape.state == Shape.State.BLOCKED)
            .filter(
                shape ->
                    shape.key.needs().stream()
                        .anyMatch(
                            need ->
                                minds(need.request(), neighbour)
                                    || (left && minds(neighbour, need.request()))))
            .toList()
            .forEach(this::open);
  }

  private static boolean minds(Request one, Request other) {
    return neighbourRules(one).anyMatch(containers -> containers.matches(other.labels()));
  }

  private static boolean hasNeighbourRules(Shape shape) {
    for (Task.Need need : shape.key.needs()) {
      if (hasNeighbourRules(need.request())) {
        return true;
      }
    }
    return false;
  }

  static boolean hasNeighbourRules(Request request) {
    return !request.isPlain() && neighbourRules(request).findAny().isPresent();
  }

  private static Stream<Selector> neighbourRules(Request request) {
    return Stream.concat(
        request.affinities().stream().filter(Affinity::required).map(Affinity::containers),
        request.spreads().stream().filter(Spread::required).map(Spread::containers));
  }

  private void wakeTheVetoed() {
    List<String> ids = List.copyOf(filled);
    filled.clear();
    vetoed.stream()
        .filter(shape -> shape.key.needs().stream().anyMatch(need -> mayGoTo(need, ids)))
        .toList()
        .forEach(this::open);
  }

  private boolean mayGoTo(Task.Need need, List<String> machineIds) {
    try {
      return cluster
          .whatIf(whatIf -> whatIf.placeAmong(need.request(), need.policy(), machineIds))
          .isAccepted();
    } catch (PolicyException broken) {
      // Trying the shape will report it.
      return true;
    }
  }

  /** Opens the shapes whose amounts fit a machine that has freed room, or whose veto has lifted. */
  void wake() {
    if (!filled.isEmpty()) {
      wakeTheVetoed();
    }
    if (freed.isEmpty()) {
      return;
    }
    for (Node node : freed) {
      for (Shape shape : fitting(node)) {
        open(shape);
        if (!hasNeighbourRules(shape)) {
          shape.logEpoch = epoch;
          shape.logCursor = log.size();
        }
      }
      log.add(node);
    }
    freed.clear();
  }

  private List<Shape> fitting(Node node) {
    if (refused.isEmpty()) {
      return List.of();
    }
    List<Watch> watching = new ArrayList<>();
    for (Dimension each : Dimension.ALL) {
      for (Watch watch : byAmount.get(each.index())) {
        if (watch.dominant > Math.max(0, each.of(node.free))) {
          break;
        }
        watching.add(watch);
      }
    }
    if (!byMachine.isEmpty()) {
      watching.addAll(byMachine.get(node.id));
      String rack = fleet.rackOf(node);
      watching.addAll(rack == null ? Set.of() : byRack.get(rack));
    }
    watching.removeIf(watch -> !Dimension.fits(watch.amounts, node.free));
    return Lists.transform(watching, Watch::shape);
  }

  /**
   * False if the room that woke a job's shape has been taken, which spares a search of them all.
   */
  boolean mayStillFit(Shape shape, Job job) {
    if (shape.logEpoch != epoch) {
      return true;
    }
    for (; shape.logCursor < log.size(); shape.logCursor++) {
      Node node = log.get(shape.logCursor);
      for (List<Task> kind : job.kinds()) {
        Task task = kind.get(0);
        if (fleet.find(node.id) == node
            && Dimension.fits(task.amounts, node.free)
            && !(job.tasks.size() == 1
                && hasMoreThanAmounts(node.machine, task.request)
                && refuses(node, task))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean refuses(Node node, Task task) {
    Plan plan = Plan.builder().placeOn(task.request, node.id).build();
    return cluster.trial(plan).outcome() instanceof Refusal refusal
        && refusal.kind() != Refusal.Kind.CONFLICT;
  }

  /** Whether something else could stand in the way, so that the ledger is worth asking. */
  private static boolean hasMoreThanAmounts(Machine machine, Request request) {
    return !request.isPlain()
        || !request.resources().others().isEmpty()
        || machine.cordoned()
        || !machine.taints().isEmpty()
        || machine.maxContainers() != Integer.MAX_VALUE;
  }

  void endRound() {
    log.clear();
    epoch++;
  }
}
