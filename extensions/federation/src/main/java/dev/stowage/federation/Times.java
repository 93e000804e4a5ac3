package dev.stowage.federation;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;

/** How long a router waits. */
record Times(Duration poll, Duration timeout, Duration lease) {
  static final Duration NEVER = Duration.ofDays(365);

  static Instant after(Instant from, Duration time) {
    return time.compareTo(NEVER) >= 0 ? Instant.MAX : from.plus(time);
  }

  /** With a margin for clocks that run at other rates, and for a cell's host that wakes it late. */
  Instant failover(Instant lastHeard, Duration granted) {
    Duration longest = Comparators.max(lease, granted);
    return after(lastHeard, longest.plus(longest.dividedBy(10)));
  }
}
