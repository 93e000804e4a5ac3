package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.stowage.scheduler.QueueSpec;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** Files waiting jobs by shape and queue, in the order of their turns. */
final class WaitingRoom {
  /** How much later a job as large as the largest machine counts as arriving, by size. */
  private static final double MILLIS_PER_MACHINE = 600_000;

  private static final int FEW_LANES = 32;
  private static final double SLACK = 0.05;

  private final Fleet fleet;
  private final Wakeups wakeups;
  private final Map<Shape.Key, Shape> shapes = new HashMap<>();
  private boolean newlyStuck;

  WaitingRoom(Fleet fleet, Wakeups wakeups) {
    this.fleet = fleet;
    this.wakeups = wakeups;
  }

  void enter(Job job) {
    QueueSpec.Order order = job.queue.spec.order();
    if (order == QueueSpec.Order.FAIR && job.app.lanes.isEmpty()) {
      reshare(job.app);
    }
    job.timeLimit = job.longestTimeLimit();
    job.rank =
        order == QueueSpec.Order.SIZE_WEIGHTED
            ? LongMath.saturatedAdd(
                job.arrivedAt,
                (long) (Dimension.dominantShare(job.amounts, fleet.largest()) * MILLIS_PER_MACHINE))
            : 0;
    Shape shape = shapes.computeIfAbsent(Shape.Key.of(job), Shape::new);
    Group group = shape.groups.computeIfAbsent(job.queue, queue -> new Group(shape, job));
    job.queue.line.groups().add(group);
    App app = order == QueueSpec.Order.FAIR ? job.app : job.queue.anonymous;
    Lane lane = group.lanesByApp.computeIfAbsent(app, key -> new Lane(group, app, job));
    job.lane = lane;
    job.queue.line.orderChanged();
    if (job.timeLimit != Time.NEVER) {
      group.limited.add(job);
    }
    if (!lane.jobs.isEmpty() && Ranked.JOBS.compare(job, lane.head) > 0) {
      lane.jobs.add(job);
      return;
    }
    if (order == QueueSpec.Order.FAIR) {
      app.lanes.add(lane);
    }
    unfile(lane);
    lane.jobs.add(job);
    file(lane);
  }

  void leave(Job job) {
    Lane lane = requireNonNull(job.lane);
    job.lane = null;
    if (job.timeLimit != Time.NEVER) {
      lane.group.limited.remove(job);
    }
    unfile(lane);
    lane.jobs.remove(job);
    file(lane);
  }

  /** A job is about to be forgotten. If its policy threw, the rest of its shape may fare better. */
  void retryWithout(Job job) {
    Shape shape = requireNonNull(job.lane).group.shape;
    if (shape.failedFor == job) {
      wakeups.open(shape);
    }
  }

  /** Files a job anew around a change to what its shape is made from. */
  void change(Job job, Runnable change) {
    leave(job);
    change.run();
    enter(job);
  }

  /**
   * Moves an application's lanes after its use has changed; if it has very many, only now and then.
   */
  void reshare(App app) {
    double share =
        app.queue.spec.order() == QueueSpec.Order.FAIR
            ? Dimension.dominantShare(app.use, fleet.capacity())
            : 0;
    if (share == app.share
        || (app.lanes.size() > FEW_LANES && Math.abs(share - app.share) < SLACK * app.share)) {
      return;
    }
    app.share = share;
    for (Lane lane : app.lanes) {
      unfile(lane);
      file(lane);
    }
  }

  /** For after the cluster's capacity has changed, of which shares are a part. */
  void reshare(QueueNode leaf) {
    if (leaf.spec.order() == QueueSpec.Order.FAIR) {
      leaf.line.groups().stream()
          .flatMap(group -> group.lanes.stream())
          .map(lane -> lane.app)
          .distinct()
          .toList()
          .forEach(this::reshare);
    }
  }

  private static void unfile(Lane lane) {
    lane.group.queue.line.unfile(lane.group);
    lane.group.queue.line.orderChanged();
    if (!lane.jobs.isEmpty()) {
      lane.group.lanes.remove(lane);
    }
  }

  private void file(Lane lane) {
    Group group = lane.group;
    if (lane.jobs.isEmpty()) {
      group.lanesByApp.remove(lane.app);
      lane.app.lanes.remove(lane);
    } else {
      lane.head = lane.jobs.first();
      lane.share = lane.app.share;
      group.lanes.add(lane);
    }
    if (group.lanes.isEmpty()) {
      discard(group);
      return;
    }
    Lane first = group.lanes.first();
    group.head = first.head;
    group.share = first.share;
    group.queue.line.file(group);
  }

  private void discard(Group group) {
    if (group.parkedOn != null) {
      group.parkedOn.parked.remove(group);
    }
    group.queue.line.groups().remove(group);
    group.shape.groups.remove(group.queue);
    if (group.shape.groups.isEmpty()) {
      wakeups.forget(group.shape);
      shapes.remove(group.shape.key);
    }
  }

  void refuse(Shape shape, Shape.State state) {
    wakeups.refuse(shape, state);
    newlyStuck = true;
  }

  void park(Group group, Account ceiling) {
    group.parkedOn = ceiling;
    ceiling.parked.add(group);
    group.queue.line.file(group);
    newlyStuck = true;
  }

  /** Lets the groups under a ceiling try again, once it has made way for them. */
  void unpark(Account ceiling) {
    if (ceiling.parked.isEmpty()) {
      return;
    }
    for (Iterator<Group> groups = ceiling.parked.iterator(); groups.hasNext(); ) {
      Group group = groups.next();
      if (ceiling.admits(group.head)) {
        groups.remove();
        group.parkedOn = null;
        group.queue.line.file(group);
      }
    }
  }

  /** Whether a group has been refused or parked since the last call. */
  boolean takeNewlyStuck() {
    boolean was = newlyStuck;
    newlyStuck = false;
    return was;
  }
}
