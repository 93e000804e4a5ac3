package dev.stowage.scheduler.internal.calendar;

import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The times at which room comes free, the earliest first, read only as they are needed. */
public final class Ends {
  private final Iterator<End> rest;
  private @Nullable End first;

  Ends(Iterator<End> inOrder) {
    rest = inOrder;
    advance();
  }

  private void advance() {
    first = rest.hasNext() ? rest.next() : null;
  }

  /** {@link TimerQueue#NEVER} if none is left. */
  public long nextTime() {
    return first == null ? TimerQueue.NEVER : first.time();
  }

  /** The next, if it is no later than a time. */
  public @Nullable End takeBy(long time) {
    End taken = nextTime() <= time ? first : null;
    if (taken != null) {
      advance();
    }
    return taken;
  }
}
