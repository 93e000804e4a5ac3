package dev.stowage.core;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a request could go at one moment, with the scores, and why not elsewhere. */
public interface Explanation {
  /** The machine that placing it would have picked. */
  Optional<String> chosen();

  /** One verdict for each machine that was asked, in id order. */
  List<Verdict> verdicts();

  /** For each {@linkplain Reason#code code}, how many machines have it; the most common first. */
  Map<String, Integer> machinesByReason();

  /** Whether any machine could take it when empty. */
  boolean canEverFit();

  /**
   * The refusing machine that came closest: first one that could ever take it, then one that is
   * large enough, then the fewest reasons that are not shortages, then the smallest shortages as
   * shares of the request.
   */
  Optional<Verdict> nearestMiss();
}
