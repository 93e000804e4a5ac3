package dev.stowage.kubernetes.internal.control;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Things to do later, in order of time. */
final class Timers {
  private final InstantSource clock;
  private final NavigableMap<Instant, List<Runnable>> due = new TreeMap<>();

  Timers(InstantSource clock) {
    this.clock = clock;
  }

  Instant now() {
    return clock.instant();
  }

  void at(Instant time, Runnable action) {
    due.computeIfAbsent(time, key -> new ArrayList<>(1)).add(action);
  }

  void after(Duration delay, Runnable action) {
    at(now().plus(delay), action);
  }

  void runDue() {
    for (Instant now = now(); !due.isEmpty() && !due.firstKey().isAfter(now); ) {
      due.pollFirstEntry().getValue().forEach(Runnable::run);
    }
  }

  Instant next() {
    return due.isEmpty() ? Instant.MAX : due.firstKey();
  }
}
