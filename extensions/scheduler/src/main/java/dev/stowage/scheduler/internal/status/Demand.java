package dev.stowage.scheduler.internal.status;

import com.google.common.collect.Lists;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** The waiting work that more machines would start. */
final class Demand {
  /**
   * Less work means a smaller cluster, and so lower ceilings. This is how often that is followed.
   */
  private static final int MOST_ROUNDS = 200;

  private static final Resources UNBOUNDED = Dimension.each(each -> ClusterCapacity.MOST);

  private final Resources capacity;

  /** What each queue could still take. */
  private final Map<QueueNode, Resources> left = new HashMap<>();

  private Demand(Resources capacity) {
    this.capacity = capacity;
  }

  static List<List<Work>> of(QueueTree queues, Backlog backlog) {
    List<WaitingJob> waiting =
        buckets(queues.leaves().stream(), backlog)
            .flatMap(ShapeBucket::jobs)
            .sorted(WaitingJob.ORDER)
            .toList();
    Resources capacity = UNBOUNDED;
    List<WaitingJob> wanted = new Demand(capacity).allowed(waiting);
    for (int round = 0;
        round < MOST_ROUNDS
            && wanted.stream().anyMatch(each -> growsWithCluster(each.bucket.queue));
        round++) {
      capacity =
          Dimension.max(
              queues.root.guarantee(),
              wanted.stream()
                  .map(WaitingJob::amounts)
                  .reduce(queues.root.account.projected(), Resources::saturatedPlus));
      List<WaitingJob> fewer = new Demand(capacity).allowed(wanted);
      if (fewer.size() == wanted.size()) {
        break;
      }
      wanted = fewer;
    }
    return wanted.stream().map(each -> workOf(each.job)).toList();
  }

  static Map<List<Work>, Resources> capacityForCeilings(QueueTree queues, Backlog backlog) {
    Demand unbounded = new Demand(UNBOUNDED);
    Map<List<Work>, Resources> needs = new LinkedHashMap<>();
    buckets(queues.leaves().stream().filter(Demand::growsWithCluster), backlog)
        .forEach(
            bucket -> {
              Job job = bucket.head().job;
              if (bucket.queue.lineage.stream()
                  .allMatch(queue -> Dimension.fits(job.amounts(), unbounded.ceilingOf(queue)))) {
                needs.put(
                    workOf(job),
                    Dimension.each(
                        each ->
                            (long)
                                Math.ceil(
                                    (double) each.of(job.amounts())
                                        / shareOfCluster(bucket.queue, each).orElse(1)
                                        * (1 - 1e-12))));
              }
            });
    return Collections.unmodifiableMap(needs);
  }

  /**
   * Both now and on a larger cluster, since a ceiling counts as none while it is all that the
   * cluster has.
   */
  static boolean allowsAnother(QueueNode leaf, Task task) {
    Demand unbounded = new Demand(UNBOUNDED);
    return leaf.lineage.stream()
        .allMatch(
            queue ->
                queue.account.admits(task.job, task.amounts())
                    && Dimension.fits(task.amounts(), unbounded.leftIn(queue)));
  }

  private static Stream<ShapeBucket> buckets(Stream<QueueNode> leaves, Backlog backlog) {
    return leaves
        .flatMap(leaf -> backlog.bucketsOf(leaf).stream())
        .filter(bucket -> bucket.shape.lacksOnlyRoom());
  }

  private static List<Work> workOf(Job job) {
    return job.tasks().stream().map(task -> task.work).toList();
  }

  private static boolean growsWithCluster(QueueNode leaf) {
    return Dimension.ALL.stream().anyMatch(each -> shareOfCluster(leaf, each).isPresent());
  }

  /**
   * The least part of the cluster that a queue or one above it may use, if any has a ceiling that
   * comes to such a part.
   */
  private static OptionalDouble shareOfCluster(QueueNode leaf, Dimension dimension) {
    double share = 1;
    for (QueueNode queue : Lists.reverse(leaf.lineage)) {
      Quota ceiling = queue.spec().ceiling();
      if (ceiling.amountOf(dimension.resource).isPresent()) {
        break;
      }
      share *= ceiling.percentOf(dimension.resource).orElse(100) / 100;
    }
    return share > 0 && share < 1 ? OptionalDouble.of(share) : OptionalDouble.empty();
  }

  private List<WaitingJob> allowed(List<WaitingJob> inOrder) {
    List<WaitingJob> allowed = new ArrayList<>();
    for (WaitingJob each : inOrder) {
      List<QueueNode> lineage = each.bucket.queue.lineage;
      if (lineage.stream().allMatch(queue -> Dimension.fits(each.amounts(), leftIn(queue)))) {
        lineage.forEach(queue -> left.put(queue, leftIn(queue).minus(each.amounts())));
        allowed.add(each);
      }
    }
    return allowed;
  }

  private Resources leftIn(QueueNode queue) {
    return left.computeIfAbsent(queue, key -> ceilingOf(queue).minus(queue.account.projected()));
  }

  private Resources ceilingOf(QueueNode queue) {
    Resources above = queue.parent == null ? capacity : ceilingOf(queue.parent);
    Quota ceiling = queue.spec().ceiling();
    return Dimension.each(
        each -> {
          OptionalDouble percent = ceiling.percentOf(each.resource);
          return percent.isPresent()
              ? Math.round((double) each.of(above) * (percent.getAsDouble() / 100))
              : ceiling.amountOf(each.resource).orElse(each.of(above));
        });
  }
}
