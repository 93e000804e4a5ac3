package dev.stowage.scheduler.internal.calendar;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/**
 * What is free on one machine or under one ceiling, from now on. It reads the ends of running work
 * only as far as a question needs, so it must not be kept once any work has started or stopped.
 */
public final class RoomOverTime {
  private final Resources free;
  private final Ends ends;
  private final NavigableMap<Long, Resources> changes = new TreeMap<>();

  /** After this the room only grows. */
  private long lastBooked = Long.MIN_VALUE;

  /**
   * @param ends the earliest first
   */
  RoomOverTime(Resources free, Iterator<End> ends) {
    this.free = free;
    this.ends = new Ends(ends);
  }

  void book(Resources amounts, long start, long end) {
    changes.merge(start, Dimension.signed(amounts, -1), Resources::plus);
    if (end != TimerQueue.NEVER) {
      changes.merge(end, amounts, Resources::plus);
    }
    lastBooked = Math.max(lastBooked, start);
  }

  /** Goes from one change to the next. */
  private final class Cursor {
    long time = Long.MIN_VALUE;
    Resources room = free;

    Cursor(long from) {
      while (next() <= from) {
        advance();
      }
      time = from;
    }

    long next() {
      long next = requireNonNullElse(changes.higherKey(time), TimerQueue.NEVER);
      for (End end = ends.takeBy(next); end != null; end = ends.takeBy(next)) {
        changes.merge(end.time(), end.amounts(), Resources::plus);
        next = end.time();
      }
      return next;
    }

    void advance() {
      time = next();
      room = room.plus(requireNonNull(changes.get(time)));
    }
  }

  /**
   * The gaps that begin at a time, each smaller and longer than the one before. The last has no
   * end.
   */
  public List<Gap> gapsFrom(long from) {
    List<Gap> gaps = new ArrayList<>();
    Cursor cursor = new Cursor(from);
    Resources least = cursor.room;
    while (cursor.time < lastBooked) {
      cursor.advance();
      Resources less = Dimension.min(least, cursor.room);
      if (!less.equals(least)) {
        gaps.add(new Gap(least, cursor.time));
        least = less;
      }
    }
    gaps.add(new Gap(least, TimerQueue.NEVER));
    return gaps;
  }

  /** What is free all the way from one time to another. */
  public Resources least(long from, long until) {
    return gapsFrom(from).stream()
        .filter(gap -> gap.until() >= until)
        .findFirst()
        .orElseThrow()
        .room();
  }

  /**
   * The first time from which some amounts are free for long enough, or {@link TimerQueue#NEVER}.
   *
   * @param endOf the end for each start
   */
  public long earliest(Resources amounts, long from, LongUnaryOperator endOf) {
    long start = TimerQueue.NEVER;
    for (Cursor cursor = new Cursor(from); ; cursor.advance()) {
      start =
          Dimension.fits(amounts, cursor.room) ? Math.min(start, cursor.time) : TimerQueue.NEVER;
      if (cursor.next() == TimerQueue.NEVER
          || (start != TimerQueue.NEVER
              && (cursor.time >= lastBooked || cursor.next() >= endOf.applyAsLong(start)))) {
        return start;
      }
    }
  }
}
