package dev.stowage.core.internal.plan;

import dev.stowage.core.ContainerState;
import org.jspecify.annotations.Nullable;

/** The container state machine. */
enum Transition {
  CONFIRM(ContainerState.RUNNING, ContainerState.HELD, ContainerState.HELD_AHEAD),
  RELEASE(null, ContainerState.HELD, ContainerState.HELD_AHEAD),
  PAUSE(ContainerState.PAUSED, ContainerState.RUNNING),
  RESUME(ContainerState.RUNNING, ContainerState.PAUSED),
  STOP(ContainerState.STOPPED, ContainerState.RUNNING, ContainerState.PAUSED),
  START(ContainerState.RUNNING, ContainerState.STOPPED),
  REMOVE(null, ContainerState.STOPPED);

  /** Null when the record is forgotten. */
  final @Nullable ContainerState to;

  private final ContainerState from;
  private final ContainerState orFrom;

  Transition(@Nullable ContainerState to, ContainerState from) {
    this(to, from, from);
  }

  Transition(@Nullable ContainerState to, ContainerState from, ContainerState orFrom) {
    this.to = to;
    this.from = from;
    this.orFrom = orFrom;
  }

  boolean startsFrom(ContainerState state) {
    return state == from || state == orFrom;
  }
}
