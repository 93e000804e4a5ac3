package dev.stowage.scheduler;

import dev.stowage.core.Container;

/**
 * One run of a piece of work. Work that is placed again gets a new id, so a late report about an
 * earlier run is harmless.
 *
 * @param name the work's name
 * @param incarnation the ledger's {@link Container#incarnation} when the run was placed
 */
public record ContainerId(String name, long incarnation) {
  /** The id of a container that an {@link Event} or {@link Orders} gave. */
  public static ContainerId of(Container container) {
    return new ContainerId(container.name(), container.incarnation());
  }
}
