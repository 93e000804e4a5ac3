package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * How long a write may take. A standby must wait that long before it takes over, so it is short
 * until some write is slow, as behind a webhook. It grows only once the Lease says so, and the
 * Lease shrinks only once no long write can be under way. Thread-safe.
 */
final class WriteTimeout {
  /** A webhook may take 30 s, and the API server ends a write after 34. */
  private static final Duration FOR_WEBHOOKS = ofSeconds(35);

  private static final Duration REMEMBERED = ofMinutes(10);

  final Duration usual;
  private final Duration extended;
  private final LongSupplier nanos;
  private long slowUntil;
  private boolean declared;

  WriteTimeout(Duration leaseDuration, LongSupplier nanos) {
    this.nanos = nanos;
    usual = leaseDuration.dividedBy(3);
    extended = Collections.max(List.of(usual, FOR_WEBHOOKS));
    slowUntil = nanos.getAsLong() - extended.toNanos();
  }

  synchronized Duration forNextWrite() {
    return declared && slowUntil - nanos.getAsLong() > 0 ? extended : usual;
  }

  /** Of any write that may be under way. */
  synchronized Duration longest() {
    return declared ? extended : usual;
  }

  /** Says whether that was slow. The server gives up a little before the client does. */
  synchronized boolean writeTook(Duration time) {
    boolean slow = time.compareTo(usual.multipliedBy(4).dividedBy(5)) > 0;
    if (slow) {
      slowUntil = nanos.getAsLong() + REMEMBERED.toNanos();
    }
    return slow;
  }

  /** What the Lease that is about to be written must allow for. */
  synchronized Duration toDeclare() {
    boolean needed = slowUntil + extended.toNanos() - nanos.getAsLong() > 0;
    declared &= needed;
    return needed ? extended : usual;
  }

  /** The Lease has been written. Says whether writes have just been given longer. */
  synchronized boolean declared(Duration allowed) {
    boolean before = declared;
    declared = allowed.compareTo(usual) > 0;
    return declared && !before;
  }
}
