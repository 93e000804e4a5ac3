package dev.stowage.core;

/** Where a container is in its life. {@link Operations} has the moves between states. */
public enum ContainerState {
  /** Not running yet, with its room reserved. */
  HELD,
  /** Not running yet, with a claim on room that others may still be using. */
  HELD_AHEAD,
  /** Running. */
  RUNNING,
  /** Paused, with its room still reserved. */
  PAUSED,
  /** Stopped, with its room freed. Its name may be used again. */
  STOPPED;

  /** Whether a container in this state keeps its resources, its ports and its name from others. */
  public boolean takesRoom() {
    return this != STOPPED;
  }
}
