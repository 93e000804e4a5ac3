package dev.stowage.scheduler.internal.waiting;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.stowage.core.Cluster;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Knows what each refused shape waits for, and so which are worth another try.
 *
 * <p>Freed room may be enough for thousands of shapes, and is gone once one has started. So they
 * are not woken one by one. A refused shape simply counts as <i>ready</i> while it fits the {@link
 * FreedRoom}, and this class is the filter that finds such shapes in a {@link BacklogOrder}. Rarer
 * causes, such as a neighbour that leaves, make just the shapes that they concern untried again.
 */
public final class BlockedShapeIndex implements BacklogOrder.Filter {
  private final Cluster cluster;
  private final String rackLabel;
  private final BacklogChanges changes;
  private final FreedRoom freed;

  private final Set<Shape> refused = new LinkedHashSet<>();

  /** Refused although their amounts fit the freed room, so that only later room can help. */
  private final Set<Shape> refusedInFreedRoom = new LinkedHashSet<>();

  private final SetMultimap<String, Shape> byMachine = LinkedHashMultimap.create();
  private final SetMultimap<String, Shape> byRack = LinkedHashMultimap.create();
  private final Set<Shape> withNeighbourRules = new LinkedHashSet<>();
  private final Set<Shape> vetoed = new LinkedHashSet<>();

  /** Those that any new or changed machine may help, whatever room it has. */
  private final Set<Shape> awaitingMachines = new LinkedHashSet<>();

  private final Map<Shape, GangShortfall> shortfalls = new HashMap<>();

  // The machines that have freed room, or taken a container, since the last call of wake.
  private final Set<String> emptier = new LinkedHashSet<>();
  private final Set<String> fuller = new LinkedHashSet<>();

  public BlockedShapeIndex(Cluster cluster, Options options, BacklogChanges changes) {
    this.cluster = cluster;
    this.rackLabel = options.topology().rackLabel();
    this.changes = changes;
    this.freed = new FreedRoom(cluster);
  }

  /** Whether a bucket could ever pass this filter. */
  public static boolean mayBeReady(ShapeBucket bucket) {
    return bucket.isUntried() || bucket.awaitsRoom();
  }

  /** Whether a bucket is ready: worth trying now. */
  @Override
  public boolean passes(ShapeBucket bucket) {
    return !bucket.parked && !isRefused(bucket);
  }

  @Override
  public boolean mayPass(Bounds bounds, Bounds.Size size) {
    return bounds.anyUntried() || freed.fits(size.amounts());
  }

  @Override
  public boolean allPass(Bounds bounds) {
    return bounds.largest() == null || freed.fits(bounds.largest());
  }

  /** Whether the cluster is known to have no room for a bucket's jobs. */
  public boolean isRefused(ShapeBucket bucket) {
    Shape shape = bucket.shape;
    return shape.state != Shape.State.UNTRIED
        && !bucket.inDoubt
        && !(shape.awaitsRoom && fits(shape, freed::fits));
  }

  public boolean anyRefused() {
    return !refused.isEmpty();
  }

  private static boolean fits(Shape shape, Predicate<Resources> room) {
    for (Bounds.Size size : shape.sizes) {
      if (room.test(size.amounts())) {
        return true;
      }
    }
    return false;
  }

  /** Notes that the cluster has no room for a shape, or that no machine ever could have. */
  public void refuse(Shape shape, boolean never, boolean byVeto) {
    unwatch(shape);
    shape.checkedTo = freed.nextNumber();
    shape.vetoed |= byVeto;
    watch(shape, refused, true);
    boolean anywhere = !never && shape.key.reach() == Job.Reach.ANYWHERE;
    boolean fitsFreed = anywhere && fits(shape, freed::fits);
    boolean minds =
        !never && shape.key.needs().stream().anyMatch(need -> NeighbourRules.any(need.example()));
    watch(shape, refusedInFreedRoom, fitsFreed);
    watch(shape, withNeighbourRules, minds);
    watch(shape, awaitingMachines, never || minds || shape.key.reach() == Job.Reach.RACK);
    watch(shape, vetoed, !never && shape.vetoed && shape.failure == null);
    for (String id : shape.key.near()) {
      watch(shape, byMachine.get(id), true);
      rackOf(id)
          .ifPresent(rack -> watch(shape, byRack.get(rack), shape.key.reach() == Job.Reach.RACK));
    }
    update(shape, never ? Shape.State.NEVER : Shape.State.REFUSED, anywhere && !fitsFreed);
    changes.stuck();
  }

  /** Notes that a job's policy threw, which holds up only its shape. */
  public void fail(Shape shape, Job job, String message) {
    shape.failure = new Shape.Failure(message, job);
    refuse(shape, false, false);
    shape.buckets.values().forEach(changes::changed);
  }

  /** Spares a refused gang further tries until the shortfall may have been made up. */
  public void track(Shape shape, GangShortfall shortfall) {
    if (!shape.vetoed && !withNeighbourRules.contains(shape)) {
      shortfalls.put(shape, shortfall);
    }
  }

  /** Whether a gang is known to have too little room, with no need to try. */
  public boolean fallsShort(Shape shape) {
    GangShortfall shortfall = shortfalls.get(shape);
    return shortfall != null && shortfall.remains(cluster);
  }

  public void open(Shape shape) {
    discard(shape);
    shape.failure = null;
    update(shape, Shape.State.UNTRIED, false);
  }

  void discard(Shape shape) {
    unwatch(shape);
    shortfalls.remove(shape);
  }

  /**
   * A bucket is new, or no longer parked. Room that was freed while all were parked went unseen.
   */
  void beginWatching(ShapeBucket bucket) {
    Shape shape = bucket.shape;
    if (shape.wasParked
        && shape.state == Shape.State.REFUSED
        && shape.checkedTo != freed.nextNumber()) {
      bucket.inDoubt = true;
      shape.unwatch.add(
          () -> {
            bucket.inDoubt = false;
            changes.changed(bucket);
          });
    }
  }

  private static void watch(Shape shape, Set<Shape> watching, boolean wanted) {
    if (wanted) {
      watching.add(shape);
      shape.unwatch.add(() -> watching.remove(shape));
    }
  }

  private static void unwatch(Shape shape) {
    shape.unwatch.forEach(Runnable::run);
    shape.unwatch.clear();
  }

  private void update(Shape shape, Shape.State state, boolean awaitsRoom) {
    if (state != shape.state || awaitsRoom != shape.awaitsRoom) {
      shape.state = state;
      shape.awaitsRoom = awaitsRoom;
      shape.buckets.values().forEach(changes::changed);
    }
  }

  private Optional<String> rackOf(String machineId) {
    return cluster.machine(machineId).map(machine -> machine.labels().get(rackLabel));
  }

  public void roomFreed(String machineId) {
    if (anyRefused()) {
      emptier.add(machineId);
      shortfalls.values().forEach(shortfall -> shortfall.changed(machineId, true));
    }
  }

  /** Less room helps nothing but a veto, which may follow what the machine runs. */
  public void roomTaken(String machineId) {
    if (!vetoed.isEmpty()) {
      fuller.add(machineId);
    }
    shortfalls.values().forEach(shortfall -> shortfall.changed(machineId, false));
  }

  public void machinesChanged() {
    List.copyOf(awaitingMachines).forEach(this::open);
  }

  /** A container came or went, which may settle an affinity or a spread on any machine. */
  public void neighbourChanged(Request neighbour, boolean left) {
    Set<Shape> concerned =
        left && NeighbourRules.keepOthersAway(neighbour) ? refused : withNeighbourRules;
    if (!concerned.isEmpty()) {
      openIf(
          concerned,
          need ->
              NeighbourRules.count(need.example(), neighbour)
                  || (left && NeighbourRules.count(neighbour, need.example())));
    }
  }

  private void openIf(Set<Shape> shapes, Predicate<Task.Need> helped) {
    shapes.stream()
        .filter(
            shape ->
                shape.state == Shape.State.REFUSED && shape.key.needs().stream().anyMatch(helped))
        .toList()
        .forEach(this::open);
  }

  /** Takes in the machines that have changed. */
  public void wake() {
    if (!fuller.isEmpty()) {
      List<String> ids = List.copyOf(fuller);
      fuller.clear();
      openIf(vetoed, need -> mayGoTo(need, ids));
    }
    while (!emptier.isEmpty()) {
      String id = emptier.iterator().next();
      emptier.remove(id);
      cluster.free(id).ifPresent(free -> wake(id, free));
    }
  }

  private boolean mayGoTo(Task.Need need, List<String> machineIds) {
    try {
      return cluster
          .whatIf(whatIf -> whatIf.placeAmong(need.example(), need.policy(), machineIds))
          .isAccepted();
    } catch (PolicyException broken) {
      // Trying the shape will report it.
      return true;
    }
  }

  private void wake(String machineId, Resources free) {
    freed.add(machineId, free);
    Predicate<Shape> fitting = shape -> fits(shape, amounts -> Dimension.fits(amounts, free));
    refusedInFreedRoom.stream().filter(fitting).toList().forEach(this::awaitRoom);
    if (!byMachine.isEmpty()) {
      Sets.union(byMachine.get(machineId), rackOf(machineId).map(byRack::get).orElse(Set.of()))
          .stream()
          .filter(fitting)
          .toList()
          .forEach(this::open);
    }
  }

  private void awaitRoom(Shape shape) {
    refusedInFreedRoom.remove(shape);
    update(shape, shape.state, true);
  }

  /**
   * Makes sure of a ready bucket whose turn it is. If the room that made it ready has been taken,
   * it is ready no longer, and nor is any other that counted on that room.
   */
  public boolean isStillReady(ShapeBucket bucket) {
    Shape shape = bucket.shape;
    if (bucket.isUntried()
        || withNeighbourRules.contains(shape)
        || fitsAFreedMachine(shape, bucket.head().job)) {
      if (shape.failure != null) {
        open(shape);
      }
      return true;
    }
    freed.recheck();
    if (fits(shape, freed::fits)) {
      refuse(shape, false, false);
    }
    changes.stuck();
    return false;
  }

  private boolean fitsAFreedMachine(Shape shape, Job job) {
    // The members of a gang may need each other, and a job's own holds would count against it.
    boolean byAmounts = job.tasks().size() > 1 || job.reservation() != null;
    for (Map.Entry<Long, String> machine : freed.since(shape.checkedTo).entrySet()) {
      shape.checkedTo = machine.getKey();
      String id = machine.getValue();
      if (cluster
              .free(id)
              .filter(free -> fits(shape, amounts -> Dimension.fits(amounts, free)))
              .isPresent()
          && (byAmounts || cluster.verdict(job.first().request(), id).feasible())) {
        return true;
      }
    }
    shape.checkedTo = freed.nextNumber();
    return false;
  }

  /** No bucket is ready, so the freed room is of no use to any. */
  public void endRound() {
    freed.clear();
    List.copyOf(refusedInFreedRoom).forEach(this::awaitRoom);
  }
}
