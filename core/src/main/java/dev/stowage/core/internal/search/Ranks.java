package dev.stowage.core.internal.search;

/** The one order of machines: the highest score first, then the smallest id. */
final class Ranks {
  private Ranks() {}

  static boolean before(long score, long idRank, long otherScore, long otherIdRank) {
    return score > otherScore || (score == otherScore && idRank < otherIdRank);
  }

  /** The same as 1 or 0, with no branch, for where the answer could not be predicted. */
  static int oneIfBefore(long score, long idRank, long otherScore, long otherIdRank) {
    // Subtracts one rank from the other as a number of two words, and takes the sign.
    long difference = otherScore - score - ((idRank - otherIdRank) >>> 63);
    return (int) ((difference ^ ((otherScore ^ score) & (otherScore ^ difference))) >>> 63);
  }
}
