package dev.stowage.spi;

/** What a policy's scores depend on, which tells the engine how much work it may reuse. */
public enum ScoreScope {
  /**
   * The machine alone. Served from an ordered index, which scores each machine, full ones too, with
   * an empty request when it has changed. While that throws for a machine, requests are served by a
   * scan. A veto may still depend on the request.
   */
  MACHINE,

  /**
   * The machine and the request's shape, which is everything but its name and its terms. The veto
   * must keep to the same. Served by scoring only the machines that changed since that shape was
   * last seen.
   */
  SHAPE,

  /**
   * Anything that the policy is shown. Every feasible machine is scored for every request, but for
   * the {@linkplain PlacementPolicy#scoreParts parts} that say what they depend on.
   */
  ANYTHING
}
