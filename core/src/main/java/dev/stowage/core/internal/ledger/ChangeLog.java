package dev.stowage.core.internal.ledger;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Which positions of a table changed, for readers that catch up only when they are used. So an
 * unused index costs nothing, and a broken policy cannot fail a stop.
 */
public final class ChangeLog {
  /** For each position, the time of its last change. */
  private long[] changedAt = {};

  /** The latest changes, indexed by time. Its length is a power of two. */
  private int[] ring = new int[1];

  /** The time at which the ring was made, before which it knows nothing. */
  private long ringStart;

  private int positions;
  private long clock;

  /** Positions must first be recorded in ascending order, with no gaps. */
  void record(int position) {
    if (position == positions && positions++ == changedAt.length) {
      changedAt = Arrays.copyOf(changedAt, Math.max(16, 2 * changedAt.length));
      ring = new int[changedAt.length];
      ringStart = clock;
    }
    changedAt[position] = clock;
    ring[(int) clock++ & (ring.length - 1)] = position;
  }

  /** A reader that has yet to hear of every position. */
  public Reader readFromStart() {
    return new Reader(0);
  }

  /** A reader that will hear only of later changes. */
  public Reader readFromNow() {
    return new Reader(clock);
  }

  /** One reader's place in the log. */
  public final class Reader {
    private long seen;

    private Reader(long seen) {
      this.seen = seen;
    }

    /**
     * Gives each position that changed since the last call, once. If the action throws, the next
     * call gives them all again.
     */
    public void catchUp(IntConsumer action) {
      if (seen < ringStart || clock - seen > ring.length) {
        for (int position = 0; position < positions; position++) {
          if (changedAt[position] >= seen) {
            action.accept(position);
          }
        }
      } else {
        for (long time = seen; time < clock; time++) {
          int position = ring[(int) time & (ring.length - 1)];
          if (changedAt[position] == time) {
            action.accept(position);
          }
        }
      }
      seen = clock;
    }
  }
}
