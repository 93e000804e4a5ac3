package dev.stowage.core;

/** What {@link Cluster#subscribe} returns. */
public interface Subscription extends AutoCloseable {
  /**
   * Ends it. No call of the subscriber begins after this has returned. It may be called more than
   * once, from any thread, and by the subscriber itself.
   */
  @Override
  void close();
}
