package dev.stowage.scheduler.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The figures at one moment, copied so that they stay as they were. */
final class Reading implements Figures {
  private final Map<String, QueueFigures> byName = new HashMap<>();
  private final List<QueueFigures> queues = new ArrayList<>();
  private final Distribution decisions;
  private final Duration oldestWait;
  private final double busyShare;
  private final Map<String, Integer> waitingByReason;

  Reading(Parts parts, Meter meter, Collection<Task> tasks, Statuses statuses) {
    waitingByReason = Collections.unmodifiableMap(statuses.countByReason());
    long now = parts.time.now();
    FairShares fairShares = new FairShares(parts);
    for (QueueNode queue : parts.tree.all()) {
      QueueFigures figures = read(parts, queue, fairShares.of(queue));
      queues.add(figures);
      for (String name :
          List.of(queue.path, QueueTree.ROOT + "." + queue.path, queue.spec.name())) {
        if (parts.tree.find(name) == queue) {
          byName.put(name, figures);
        }
      }
    }
    decisions = new Distribution().add(meter.decisions);
    busyShare = meter.busyShare();
    long earliest =
        tasks.stream()
            .filter(task -> task.run == null)
            .mapToLong(task -> task.job.waitingSince)
            .min()
            .orElse(now);
    oldestWait = Duration.ofMillis(now - earliest);
  }

  private static QueueFigures read(Parts parts, QueueNode queue, Resources fairShare) {
    QueueTotals totals = queue.totals;
    totals.accrue(queue.account.use, parts.time.now());
    Distribution waits = addWaits(queue, new Distribution());
    return new OfQueue(
        queue.path,
        queue.guarantee,
        Dimension.each(
            each -> Math.min(each.of(queue.account.ceiling), each.of(parts.fleet.capacity()))),
        fairShare,
        queue.account.use,
        Dimension.ALL.stream()
            .collect(Collectors.toMap(each -> each.resource, totals::resourceSeconds)),
        totals.running,
        totals.waiting,
        waits,
        totals.evictions);
  }

  private static Distribution addWaits(QueueNode queue, Distribution sum) {
    queue.children.forEach(child -> addWaits(child, sum));
    return sum.add(queue.totals.waits);
  }

  private record OfQueue(
      String path,
      Resources guarantee,
      Resources ceiling,
      Resources fairShare,
      Resources use,
      Map<String, Double> seconds,
      int running,
      int waiting,
      Distribution waits,
      long evictions)
      implements QueueFigures {
    @Override
    public double resourceSeconds(String resource) {
      checkArgument(
          seconds.containsKey(resource), "use is counted of cpu, memory and gpu, not %s", resource);
      return requireNonNull(seconds.get(resource));
    }

    @Override
    public long starts() {
      return waits.count();
    }

    @Override
    public Duration waitTime(double percentile) {
      return Duration.ofMillis(waits.at(percentile));
    }
  }

  @Override
  public List<QueueFigures> queues() {
    return Collections.unmodifiableList(queues);
  }

  @Override
  public Optional<QueueFigures> queue(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  @Override
  public long decisions() {
    return decisions.count();
  }

  @Override
  public Duration decisionTime(double percentile) {
    return Duration.ofNanos(decisions.at(percentile));
  }

  @Override
  public Map<String, Integer> waitingByReason() {
    return waitingByReason;
  }

  @Override
  public Duration oldestWait() {
    return oldestWait;
  }

  @Override
  public double busyShare() {
    return busyShare;
  }
}
