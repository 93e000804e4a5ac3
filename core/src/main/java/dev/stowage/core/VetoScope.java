package dev.stowage.core;

/**
 * What a policy's veto has been seen to read of a request, from the least to the most. It tells a
 * scheduler for which other requests a refusal stands.
 *
 * @see Cluster#vetoScope
 */
public enum VetoScope {
  /** Nothing, as it has not vetoed. */
  NONE,
  /**
   * Only the {@linkplain RequestShape shape}, so a refusal stands for all requests of that shape.
   */
  SHAPE,
  /** The {@linkplain Request#terms terms} too, so a refusal stands only for equal terms. */
  TERMS,
  /** The name too, so a refusal stands for no other request. */
  NAME
}
