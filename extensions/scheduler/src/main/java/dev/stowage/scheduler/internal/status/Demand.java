package dev.stowage.scheduler.internal.status;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.waiting.Backlog;
import dev.stowage.scheduler.internal.waiting.ShapeBucket;
import dev.stowage.scheduler.internal.waiting.WaitingJob;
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

  static List<List<Work>> of(QueueTree queues, Backlog backlog) {
    Demand demand = new Demand();
    List<WaitingJob> inOrder =
        queues.leaves().stream()
            .flatMap(leaf -> backlog.bucketsOf(leaf).stream())
            .filter(bucket -> bucket.shape.lacksOnlyRoom())
            .flatMap(ShapeBucket::jobs)
            .sorted(WaitingJob.ORDER)
            .toList();
    List<List<Work>> wanted = new ArrayList<>();
    for (WaitingJob each : inOrder) {
      if (demand.take(each.amounts(), each.bucket.queue.lineage)) {
        wanted.add(each.job.tasks().stream().map(Demand::withTerms).toList());
      }
    }
    return Collections.unmodifiableList(wanted);
  }

  /** Equal to the work, and a controller that tries it in a what-if then meets the same vetoes. */
  private static Work withTerms(Task task) {
    Request request = task.work.request().withTerms(task.booked.terms().orElse(null));
    return task.work.toBuilder(request).build();
  }

  private boolean take(Resources amounts, List<QueueNode> lineage) {
    boolean fits = lineage.stream().allMatch(queue -> Dimension.fits(amounts, leftIn(queue)));
    if (fits) {
      lineage.forEach(queue -> left.put(queue, leftIn(queue).minus(amounts)));
    }
    return fits;
  }

  private Resources leftIn(QueueNode queue) {
    return left.computeIfAbsent(
        queue,
        key ->
            Dimension.each(each -> highestCeiling(queue, each)).minus(queue.account.projected()));
  }

  private static long highestCeiling(QueueNode queue, Dimension dimension) {
    long above =
        queue.parent == null ? ClusterCapacity.MOST : highestCeiling(queue.parent, dimension);
    Quota ceiling = queue.spec().ceiling();
    OptionalDouble percent = ceiling.percentOf(dimension.resource);
    return percent.isPresent()
        ? Math.round(above * (percent.getAsDouble() / 100))
        : ceiling.amountOf(dimension.resource).orElse(above);
  }
}
