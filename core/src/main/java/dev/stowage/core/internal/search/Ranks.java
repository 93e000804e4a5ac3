package dev.stowage.core.internal.search;

/** The one order of machines: the highest score first, then the smallest id. */
final class Ranks {
  private Ranks() {}

  static boolean before(long score, long idRank, long otherScore, long otherIdRank) {
    return score > otherScore || (score == otherScore && idRank < otherIdRank);
  }
}
