package dev.stowage.workloads.internal.rebalance;

import dev.stowage.core.Container;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.spi.Resources;

/**
 * How a container could leave its machine.
 *
 * @param use what it is measured to use
 * @param replaceable whether a second one may run beside it for a while
 * @param restarts how many of its application's containers one plan may restart
 * @param obstacle why it cannot move, or empty
 */
public record Movable(
    Container record,
    ContainerId id,
    Resources use,
    String policy,
    boolean replaceable,
    String application,
    int restarts,
    String obstacle) {

  static Movable pinned(Container record, String why) {
    return new Movable(record, ContainerId.of(record), Resources.NONE, "", false, "", 0, why);
  }

  boolean isPinned() {
    return !obstacle.isEmpty();
  }

  /** Whether its budget allows it to move at all. */
  boolean canMove() {
    return replaceable || restarts > 0;
  }

  String name() {
    return record.name();
  }
}
