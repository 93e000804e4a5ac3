package dev.stowage.workloads.internal.job;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The times of a cron expression in a zone. The library is asked only about clocks that never
 * change. When they do, as in Debian's cron, a job at a set time runs once, and one with a wildcard
 * minute or hour follows the clock.
 */
public final class Timetable {
  private final ExecutionTime times;
  private final ZoneId zone;
  private final boolean followsTheClock;

  public Timetable(String schedule, ZoneId zone) {
    String[] fields;
    try {
      fields = CronFields.of(schedule);
      CronParser parser =
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
      times = ExecutionTime.forCron(parser.parse(String.join(" ", fields)).validate());
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "the schedule '" + schedule + "' cannot be read: " + e.getMessage(), e);
    }
    this.zone = zone;
    followsTheClock = fields[0].startsWith("*") || fields[1].startsWith("*");
  }

  /** The first time that is later than an instant. */
  public Optional<Instant> next(Instant after) {
    ZoneOffset offset = zone.getRules().getOffset(after);
    LocalDateTime from = LocalDateTime.ofInstant(after, offset);
    ZoneOffsetTransition repeating = zone.getRules().getTransition(from);
    if (!followsTheClock && repeating != null && offset.equals(repeating.getOffsetAfter())) {
      from = repeating.getDateTimeBefore().minusSeconds(1);
    }
    for (Instant since = after; ; ) {
      LocalDateTime next = nextLocal(from);
      ZoneOffsetTransition change = zone.getRules().nextTransition(since);
      if (next == null || change == null || next.isBefore(change.getDateTimeBefore())) {
        return next == null ? Optional.empty() : Optional.of(next.toInstant(offset));
      }
      if (!followsTheClock && next.isBefore(change.getDateTimeAfter())) {
        return Optional.of(change.getInstant());
      }
      since = change.getInstant();
      offset = change.getOffsetAfter();
      boolean skipsRepeat = !followsTheClock && change.isOverlap();
      from = (skipsRepeat ? change.getDateTimeBefore() : change.getDateTimeAfter()).minusSeconds(1);
    }
  }

  private @Nullable LocalDateTime nextLocal(LocalDateTime after) {
    return times
        .nextExecution(after.withNano(0).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime)
        .orElse(null);
  }
}
