package dev.stowage.simulator;

import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.RevocableFigures;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The figures of some schedulers as those of one, with waits counted from each submission. */
final class CombinedFigures implements Figures {
  private final List<Figures> parts;
  private final QueueShares shares;
  private final List<String> paths = new ArrayList<>(List.of("root"));
  private final ToIntFunction<String> waiting;
  private final Function<String, long[]> waits;
  private final Map<String, Integer> byReason = new TreeMap<>();
  private final Duration oldestWait;

  /** What waits in none of the schedulers gets a code of its own. */
  CombinedFigures(List<Figures> parts, List<QueueSpec> queues, Waits all, String outsideCode) {
    this.parts = parts;
    shares =
        QueueShares.of(
            queues,
            parts.stream()
                .map(each -> each.queues().get(0).guarantee())
                .reduce(Resources.NONE, Resources::saturatedPlus));
    addPaths("", queues);
    waiting = all.waitingNow();
    waits = all.endedNow();
    oldestWait = all.oldest();
    parts.forEach(
        part ->
            part.waitingByReason()
                .forEach((code, count) -> byReason.merge(code, count, Integer::sum)));
    int outside = all.count() - byReason.values().stream().mapToInt(Integer::intValue).sum();
    if (outside > 0) {
      byReason.put(outsideCode, outside);
    }
  }

  private void addPaths(String prefix, List<QueueSpec> queues) {
    for (QueueSpec queue : queues) {
      paths.add(prefix + queue.name());
      addPaths(prefix + queue.name() + ".", queue.children());
    }
  }

  @Override
  public List<QueueFigures> queues() {
    return paths.stream().<QueueFigures>map(OfQueue::new).toList();
  }

  @Override
  public Optional<QueueFigures> queue(String name) {
    return parts.stream()
        .flatMap(part -> part.queue(name).stream())
        .findFirst()
        .map(found -> new OfQueue(found.path()));
  }

  @Override
  public long decisions() {
    return parts.stream().mapToLong(Figures::decisions).sum();
  }

  @Override
  public Duration decisionTime(double percentile) {
    return parts.stream()
        .map(part -> part.decisionTime(percentile))
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }

  @Override
  public Map<String, Integer> waitingByReason() {
    return Collections.unmodifiableMap(byReason);
  }

  @Override
  public Duration oldestWait() {
    return oldestWait;
  }

  @Override
  public double busyShare() {
    return parts.stream().mapToDouble(Figures::busyShare).average().orElse(0);
  }

  private final class OfQueue implements QueueFigures {
    private final String path;

    OfQueue(String path) {
      this.path = path;
    }

    private Stream<QueueFigures> inParts() {
      return parts.stream().flatMap(part -> part.queue(path).stream());
    }

    private Resources sum(Function<QueueFigures, Resources> amounts) {
      return inParts().map(amounts).reduce(Resources.NONE, Resources::saturatedPlus);
    }

    @Override
    public String path() {
      return path;
    }

    @Override
    public Resources guarantee() {
      return shares.guarantee(path);
    }

    @Override
    public Resources ceiling() {
      return shares.ceiling(path);
    }

    @Override
    public Resources fairShare() {
      return sum(QueueFigures::fairShare);
    }

    @Override
    public Resources use() {
      return sum(QueueFigures::use);
    }

    @Override
    public Resources excess() {
      return sum(QueueFigures::excess);
    }

    @Override
    public double resourceSeconds(String resource) {
      return inParts().mapToDouble(each -> each.resourceSeconds(resource)).sum();
    }

    @Override
    public int running() {
      return inParts().mapToInt(QueueFigures::running).sum();
    }

    @Override
    public int waiting() {
      return waiting.applyAsInt(path);
    }

    @Override
    public long starts() {
      return inParts().mapToLong(QueueFigures::starts).sum();
    }

    @Override
    public Duration waitTime(double percentile) {
      long[] sorted = waits.apply(path);
      int rank = (int) Math.ceil(percentile / 100 * sorted.length);
      return Duration.ofMillis(sorted.length == 0 ? 0 : sorted[Math.max(0, rank - 1)]);
    }

    @Override
    public long evictions() {
      return inParts().mapToLong(QueueFigures::evictions).sum();
    }

    /** Such runs have no revocable work, so any part's will do. */
    @Override
    public RevocableFigures revocable() {
      return parts.get(0).queues().get(0).revocable();
    }
  }
}
