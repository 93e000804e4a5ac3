package dev.stowage.scheduler.internal.status;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.scheduler.internal.queue.Charges;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The waiting work that more machines would start. */
final class Demand {
  /**
   * Less work means a smaller cluster, and so lower ceilings. This is how often that is followed.
   */
  private static final int MOST_ROUNDS = 200;

  /**
   * The same queues on a cluster without bounds, and on one of half that size. Only a ceiling that
   * is a part of the cluster differs between them.
   */
  private record Larger(List<QueueSpec> specs, QueueTree unbounded, QueueTree half) {}

  private final QueueTree queues;
  private final Backlog backlog;
  private @Nullable Larger larger;

  Demand(QueueTree queues, Backlog backlog) {
    this.queues = queues;
    this.backlog = backlog;
  }

  private Larger larger() {
    if (larger == null || !larger.specs.equals(queues.specs())) {
      larger =
          new Larger(
              queues.specs(),
              queues.on(resource -> ClusterCapacity.MOST),
              queues.on(resource -> ClusterCapacity.MOST / 2));
    }
    return larger;
  }

  List<List<Work>> work() {
    List<WaitingJob> wanted =
        allowed(
            buckets().flatMap(ShapeBucket::jobs).sorted(WaitingJob.ORDER).toList(),
            larger().unbounded);
    for (int round = 0;
        round < MOST_ROUNDS
            && wanted.stream().map(each -> each.bucket).distinct().anyMatch(this::growsWithCluster);
        round++) {
      Resources needed =
          wanted.stream()
              .map(WaitingJob::amounts)
              .reduce(queues.root.account.projected(), Resources::saturatedPlus);
      List<WaitingJob> fewer =
          allowed(
              wanted,
              queues.on(
                  resource ->
                      Math.min(
                          ClusterCapacity.MOST,
                          Math.max(queues.root.guarantee().get(resource), needed.get(resource)))));
      if (fewer.size() == wanted.size()) {
        break;
      }
      wanted = fewer;
    }
    return wanted.stream().map(each -> workOf(each.job)).toList();
  }

  List<List<Work>> firstOfEachShape() {
    return buckets()
        .map(ShapeBucket::head)
        .sorted(WaitingJob.ORDER)
        .map(each -> workOf(each.job))
        .toList();
  }

  Map<List<Work>, Resources> capacityForCeilings() {
    Map<List<Work>, Resources> needs = new LinkedHashMap<>();
    for (ShapeBucket bucket : buckets().filter(this::growsWithCluster).toList()) {
      Job job = bucket.head().job;
      if (Dimension.fits(job.charge(), larger().unbounded.sameAs(bucket.queue).account.ceiling())) {
        needs.put(
            workOf(job),
            Dimension.each(
                each ->
                    (long)
                        Math.ceil(
                            (double) each.of(job.amounts())
                                / shareOfCluster(bucket, each.resource)
                                * (1 - 1e-12))));
      }
    }
    return Collections.unmodifiableMap(needs);
  }

  /**
   * Both now and on a larger cluster, since a ceiling counts as none while it is all that the
   * cluster has.
   */
  boolean allowsAnother(Task task) {
    return queues.leafOf(task.job).lineage.stream()
        .allMatch(
            queue ->
                queue.account.admits(task.job, task.charge())
                    && Dimension.fits(task.charge(), leftIn(queue, larger().unbounded)));
  }

  private Stream<ShapeBucket> buckets() {
    return queues.leaves().stream()
        .flatMap(leaf -> backlog.bucketsOf(leaf).stream())
        .filter(bucket -> bucket.shape.lacksOnlyRoom());
  }

  private static List<Work> workOf(Job job) {
    return job.tasks().stream().map(task -> task.work).toList();
  }

  private boolean growsWithCluster(ShapeBucket bucket) {
    return !larger()
            .unbounded
            .sameAs(bucket.queue)
            .account
            .ceiling()
            .equals(larger().unbounded.root.account.ceiling())
        && larger().unbounded.root.guarantee().names().stream()
            .anyMatch(resource -> shareOfCluster(bucket, resource) < 1);
  }

  /** The least part of the cluster's amount of a resource that a bucket's work may use. */
  private double shareOfCluster(ShapeBucket bucket, String resource) {
    String asProtected = Charges.protectedUseOf(resource);
    double least = 1;
    for (String limited :
        bucket.head().amounts().get(asProtected) > 0
            ? List.of(resource, asProtected)
            : List.of(resource)) {
      for (QueueNode queue : bucket.queue.lineage) {
        long ceiling = larger().unbounded.sameAs(queue).account.ceiling().get(limited);
        if (ceiling != larger().half.sameAs(queue).account.ceiling().get(limited)) {
          least = Math.min(least, (double) ceiling / ClusterCapacity.MOST);
        }
      }
    }
    return least;
  }

  private static List<WaitingJob> allowed(List<WaitingJob> inOrder, QueueTree grown) {
    Map<QueueNode, Resources> left = new HashMap<>();
    List<WaitingJob> allowed = new ArrayList<>();
    for (WaitingJob each : inOrder) {
      List<QueueNode> lineage = each.bucket.queue.lineage;
      if (lineage.stream()
          .allMatch(
              queue ->
                  Dimension.fits(
                      each.amounts(), left.computeIfAbsent(queue, key -> leftIn(queue, grown))))) {
        lineage.forEach(queue -> left.merge(queue, each.amounts(), Resources::minus));
        allowed.add(each);
      }
    }
    return allowed;
  }

  private static Resources leftIn(QueueNode queue, QueueTree grown) {
    return grown.sameAs(queue).account.ceiling().minus(queue.account.projected());
  }
}
