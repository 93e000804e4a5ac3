package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.EVICTED;
import static dev.stowage.scheduler.Event.Kind.FINISHED;
import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Event.Kind.TIMED_OUT;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Work that comes over time and runs for known times, played from event to event. Times are in
 * milliseconds.
 */
final class TimedHistory {
  record Arrival(long time, List<Work> job, long duration) {}

  private record Action(long time, Runnable run) {}

  final Host host;
  final Map<String, Arrival> accepted = new LinkedHashMap<>();
  final List<Rejection> rejections = new ArrayList<>();

  /** When each that runs began. */
  final Map<String, Long> running = new LinkedHashMap<>();

  final Map<String, Long> firstStarts = new HashMap<>();
  final Map<String, Long> finishes = new HashMap<>();
  Runnable afterEachInstant = () -> {};
  private final List<Action> actions = new ArrayList<>();
  private int heard;

  TimedHistory(Host host) {
    this.host = host;
  }

  void at(long time, Runnable action) {
    actions.add(new Action(time, action));
  }

  void submit(Arrival arrival) {
    at(
        arrival.time,
        () ->
            host.scheduler
                .submit(arrival.job)
                .ifPresentOrElse(
                    rejections::add,
                    () -> arrival.job.forEach(work -> accepted.put(work.name(), arrival))));
  }

  Stream<Work> work() {
    return accepted.values().stream().distinct().flatMap(arrival -> arrival.job.stream());
  }

  private long endOf(String name) {
    return running.get(name) + accepted.get(name).duration;
  }

  void play() {
    Deque<Action> ahead =
        new ArrayDeque<>(actions.stream().sorted(comparingLong(Action::time)).toList());
    for (int instants = 0; ; instants++) {
      assertThat(instants).as("instants").isLessThan(50_000);
      OptionalLong next =
          Stream.of(
                  running.keySet().stream().map(this::endOf),
                  ahead.stream().limit(1).map(Action::time),
                  host.scheduler.nextWake().map(Instant::toEpochMilli).stream())
              .flatMap(times -> times)
              .mapToLong(time -> time)
              .min();
      if (next.isEmpty()) {
        return;
      }
      long now = Math.max(host.millis(), next.getAsLong());
      host.jumpTo(now);
      running.keySet().stream()
          .filter(name -> endOf(name) <= now)
          .forEach(name -> host.scheduler.finish(host.id(name)));
      while (!ahead.isEmpty() && ahead.element().time <= now) {
        ahead.remove().run.run();
      }
      host.scheduler.schedule();
      hear();
      afterEachInstant.run();
    }
  }

  private void hear() {
    for (; heard < host.events.size(); heard++) {
      Event event = host.events.get(heard);
      switch (event.kind()) {
        case STARTED -> {
          running.put(event.subject(), host.millis());
          firstStarts.putIfAbsent(event.subject(), host.millis());
        }
        case FINISHED, TIMED_OUT -> {
          running.remove(event.subject());
          finishes.put(event.subject(), host.millis());
        }
        case EVICTED, LOST, CANCELLED -> running.remove(event.subject());
        default -> {}
      }
    }
  }
}
