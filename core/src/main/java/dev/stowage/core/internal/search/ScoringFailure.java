package dev.stowage.core.internal.search;

/**
 * A policy threw, or its scores overflowed, in an index. That may have been on a machine which
 * cannot take the request, so it is the policy's fault only if a scan fails too.
 */
final class ScoringFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  ScoringFailure(RuntimeException cause) {
    super(null, cause, false, false);
  }
}
