package dev.stowage.federation;

import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkState;
import java.util.Optional;

/**
 * Where a piece of work stood at one moment, as far as its router had heard. Only Stowage
 * implements this.
 */
public interface Routing {
  /** What was submitted. */
  Work work();

  /** Where it stands. Work that a cell rejects has failed. */
  WorkState state();

  /** The cell that has it, or where it ended; empty while it waits at the router. */
  Optional<String> cell();

  /**
   * Why it waits at the router: {@code gang-incomplete}, {@code ceiling}, {@code no-cell} or {@code
   * not-tried}. Otherwise empty.
   */
  String waitCode();

  /**
   * Why it has failed, if its cell would not take it, or with the code {@code rule-failed} if the
   * rule threw.
   */
  Optional<Rejection> rejection();
}
