package dev.stowage.scheduler.internal.model;

import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a running job was let into room that others have booked. Holders are named by
 * their {@linkplain Job#arrival arrivals}.
 *
 * @param passed the holders to which it gives way if it overruns its time limit
 * @param lenders the holders to which it gives way whenever their room is due
 * @param until from when it gives way to a promise or a window
 * @param window the open window whose room it runs in
 */
public record Loan(List<Long> passed, List<Long> lenders, long until, @Nullable String window) {
  public static final Loan NONE = new Loan(List.of(), List.of(), TimerQueue.NEVER, null);

  /** Whether it may have to end before its time limit. */
  public boolean mayEndEarly() {
    return until != TimerQueue.NEVER || !lenders.isEmpty();
  }

  public Loan withUntil(long time) {
    return new Loan(passed, lenders, time, window);
  }

  public Loan inWindow(@Nullable String name) {
    return new Loan(passed, lenders, until, name);
  }
}
