package dev.stowage.scheduler.internal.calendar;

import dev.stowage.spi.Resources;
import java.util.Comparator;

/**
 * Room that comes free at a time.
 *
 * @param machineId empty if it is only under a ceiling
 */
public record End(long time, String machineId, Resources amounts) {
  static final Comparator<End> ORDER = (a, b) -> Long.compare(a.time, b.time);
}
