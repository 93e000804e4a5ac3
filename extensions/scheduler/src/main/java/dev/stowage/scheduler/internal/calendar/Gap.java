package dev.stowage.scheduler.internal.calendar;

import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.spi.Resources;
import java.util.List;

/** Room that is free from some time, without a break, until another. */
public record Gap(Resources room, long until) {
  /** Until when one of some gaps has room for these amounts; the least time if none has. */
  public static long longest(List<Gap> gaps, Resources amounts) {
    long until = Long.MIN_VALUE;
    for (Gap gap : gaps) {
      until = gap.until > until && Dimension.fits(amounts, gap.room) ? gap.until : until;
    }
    return until;
  }

  /** Adds this to gaps from the same time, and keeps only those that no other covers. */
  public void addTo(List<Gap> gaps) {
    if (longest(gaps, room) < until) {
      gaps.removeIf(other -> other.until <= until && Dimension.fits(other.room, room));
      gaps.add(this);
    }
  }
}
