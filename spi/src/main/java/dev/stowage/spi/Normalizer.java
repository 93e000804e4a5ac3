package dev.stowage.spi;

/** Rescales one machine's score by the range of the scores of the feasible machines. */
@FunctionalInterface
public interface Normalizer {
  /** Gives the worst feasible machine 0 and the best 100, or all of them 0 if they tie. */
  Normalizer PERCENT_OF_RANGE =
      (score, least, most) ->
          least == most ? 0 : Math.round(100 * distance(least, score) / distance(least, most));

  /** Must follow from its arguments alone. The score lies between the least and the most. */
  long normalize(long score, long least, long most);

  /** Two longs can be further apart than a long can say. */
  private static double distance(long low, long high) {
    return high - low >= 0 ? (double) (high - low) : (double) high - (double) low;
  }
}
