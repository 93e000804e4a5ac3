package dev.stowage.scheduler.internal.shared;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A pause that doubles with each failure in a row, up to a limit. */
public final class Backoff {
  private final Duration first;
  private final Duration longest;
  private Duration next;

  public Backoff(Duration first, Duration longest) {
    this.first = first;
    this.longest = longest;
    this.next = first;
  }

  /** The pause after one more failure. */
  public Duration take() {
    Duration pause = next;
    next = Collections.min(List.of(pause.multipliedBy(2), longest));
    return pause;
  }

  public void reset() {
    next = first;
  }
}
