package dev.stowage.simulator;

import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Converts between a simulation's times, which count from {@link Instant#EPOCH}, and its
 * scheduler's clock, which a scenario starts at a date.
 *
 * @param millis the clock's reading at time zero
 */
record TimeZero(long millis) {
  private record Entry(
      Kind kind,
      String name,
      String queue,
      Optional<Instant> start,
      Optional<Instant> end,
      Resources amounts,
      List<String> machineIds)
      implements CalendarEntry {}

  private record Refused(
      String code, String subject, String message, Optional<Instant> earliestFinish)
      implements Rejection {}

  Work onClock(Work work) {
    return work.deadline()
        .map(time -> work.toBuilder(work.request()).deadline(time.plusMillis(millis)).build())
        .orElse(work);
  }

  Window onClock(Window window) {
    return Window.of(
        window.container(),
        window.count(),
        window.queue(),
        window.start().plusMillis(millis),
        window.end().plusMillis(millis));
  }

  CalendarEntry fromClock(CalendarEntry entry) {
    return new Entry(
        entry.kind(),
        entry.name(),
        entry.queue(),
        entry.start().map(this::fromClock),
        entry.end().map(this::fromClock),
        entry.amounts(),
        entry.machineIds());
  }

  /** With its earliest finish in seconds, as a workload's times are. */
  Rejection fromClock(Rejection rejection) {
    return rejection
        .earliestFinish()
        .<Rejection>map(
            time ->
                new Refused(
                    rejection.code(),
                    rejection.subject(),
                    rejection
                        .message()
                        .replace(
                            time.toString(),
                            BigDecimal.valueOf(fromClock(time).toEpochMilli(), 3)
                                    .stripTrailingZeros()
                                    .toPlainString()
                                + " s"),
                    Optional.of(fromClock(time))))
        .orElse(rejection);
  }

  private Instant fromClock(Instant time) {
    return time.minusMillis(millis);
  }

  Instant instantOf(long time) {
    return Instant.ofEpochMilli(millis + time);
  }
}
