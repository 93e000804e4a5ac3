package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.WorkStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Who waits and for how long, where work also waits outside any one scheduler. */
final class Waits {
  private record Open(String queue, long since) {}

  private final Timeline time;
  private final Map<String, Open> open = new LinkedHashMap<>();

  /** By leaf, in milliseconds. They only grow, so a length stands for one at some moment. */
  private final Map<String, List<Long>> ended = new HashMap<>();

  Waits(Timeline time) {
    this.time = time;
  }

  void begin(String name, String queue) {
    open.put(name, new Open(queue, time.now));
  }

  void drop(String name) {
    open.remove(name);
  }

  void hear(Event event) {
    if (event.kind() == Event.Kind.STARTED) {
      Open wait = open.remove(event.subject());
      if (wait != null) {
        ended.computeIfAbsent(wait.queue, unused -> new ArrayList<>()).add(time.now - wait.since);
      }
    } else if (event.kind() == Event.Kind.EVICTED || event.kind() == Event.Kind.LOST) {
      event
          .container()
          .flatMap(run -> run.request().terms())
          .ifPresent(terms -> begin(event.subject(), terms.queue()));
    }
  }

  WorkStatus.Wait outside(String name, String code, String message) {
    return new Dispatch.Outside(
        code, message, 1, Instant.ofEpochMilli(requireNonNull(open.get(name)).since));
  }

  int count() {
    return open.size();
  }

  Duration oldest() {
    return Duration.ofMillis(open.isEmpty() ? 0 : time.now - open.values().iterator().next().since);
  }

  private static boolean isUnder(String leaf, String path) {
    return path.equals("root") || leaf.equals(path) || leaf.startsWith(path + ".");
  }

  ToIntFunction<String> waitingNow() {
    Map<String, Integer> counts = new HashMap<>();
    open.values().forEach(wait -> counts.merge(wait.queue, 1, Integer::sum));
    return path ->
        counts.entrySet().stream()
            .filter(each -> isUnder(each.getKey(), path))
            .mapToInt(Map.Entry::getValue)
            .sum();
  }

  /** Gives a queue's waits so far, sorted. */
  Function<String, long[]> endedNow() {
    Map<String, Integer> lengths = new HashMap<>();
    ended.forEach((leaf, all) -> lengths.put(leaf, all.size()));
    return path ->
        lengths.entrySet().stream()
            .filter(each -> isUnder(each.getKey(), path))
            .flatMap(
                each -> requireNonNull(ended.get(each.getKey())).stream().limit(each.getValue()))
            .mapToLong(Long::longValue)
            .sorted()
            .toArray();
  }
}
