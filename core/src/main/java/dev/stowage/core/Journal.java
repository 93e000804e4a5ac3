package dev.stowage.core;

import java.util.List;

/**
 * The persist step of a commit, between the check and the moment that anyone can see the result.
 */
@FunctionalInterface
public interface Journal {
  /**
   * Makes the changes of one plan, or one group of plans, durable: all or none. It runs under the
   * cluster's lock and must not call the cluster. If it throws, the changes are undone and the
   * caller gets the exception.
   */
  void write(List<Change> changes);
}
