package dev.stowage.scheduler.internal;

import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The waiting work that a large enough cluster would start. */
final class Demand {
  /** What each queue could still take, however large the cluster. */
  private final Map<QueueNode, Resources> left = new HashMap<>();

  private Demand() {}

  static List<List<Work>> of(QueueTree tree) {
    Demand demand = new Demand();
    List<Job> inOrder =
        tree.leaves().stream()
            .flatMap(leaf -> leaf.line.groups().stream())
            .filter(group -> lacksOnlyRoom(group.shape))
            .flatMap(group -> group.lanes.stream())
            .flatMap(lane -> lane.jobs.stream())
            .sorted(Ranked.JOBS)
            .toList();
    List<List<Work>> wanted = new ArrayList<>();
    for (Job job : inOrder) {
      if (demand.take(job)) {
        wanted.add(job.tasks.stream().map(task -> task.work).toList());
      }
    }
    return Collections.unmodifiableList(wanted);
  }

  private static boolean lacksOnlyRoom(Shape shape) {
    return shape.failure == null
        && !shape.key.claiming()
        && shape.key.reach() == Job.Reach.ANYWHERE;
  }

  private boolean take(Job job) {
    for (QueueNode queue : job.queue.lineage) {
      if (!Dimension.fits(job.amounts, leftIn(queue))) {
        return false;
      }
    }
    job.queue.lineage.forEach(queue -> left.put(queue, leftIn(queue).minus(job.amounts)));
    return true;
  }

  private Resources leftIn(QueueNode queue) {
    return left.computeIfAbsent(
        queue,
        key ->
            Dimension.each(each -> highestCeiling(queue, each)).minus(queue.account.projected()));
  }

  private static long highestCeiling(QueueNode queue, Dimension dimension) {
    long above = queue.parent == null ? Fleet.MOST : highestCeiling(queue.parent, dimension);
    Quota ceiling = queue.spec.ceiling();
    OptionalDouble percent = ceiling.percentOf(dimension.resource);
    return percent.isPresent()
        ? Math.round(above * (percent.getAsDouble() / 100))
        : ceiling.amountOf(dimension.resource).orElse(above);
  }
}
