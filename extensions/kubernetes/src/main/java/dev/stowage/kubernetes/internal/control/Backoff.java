package dev.stowage.kubernetes.internal.control;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A pause that doubles each time. */
final class Backoff {
  private final Duration longest;
  private Duration next;

  Backoff(Duration first, Duration longest) {
    this.next = first;
    this.longest = longest;
  }

  Duration take() {
    Duration pause = next;
    next = Collections.min(List.of(pause.multipliedBy(2), longest));
    return pause;
  }
}
