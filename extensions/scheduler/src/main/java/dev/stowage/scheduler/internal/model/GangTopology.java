package dev.stowage.scheduler.internal.model;

import dev.stowage.scheduler.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How close together a gang's members must be.
 *
 * @param within the label in one of whose domains it must lie
 * @param near those in whose domains it would like to, the narrowest first
 */
public record GangTopology(@Nullable String within, List<String> near) {
  private static final GangTopology ANYWHERE = new GangTopology(null, List.of());

  public static GangTopology of(Work work) {
    return work.gangWithin().isEmpty() && work.gangNear().isEmpty()
        ? ANYWHERE
        : new GangTopology(work.gangWithin().orElse(null), work.gangNear());
  }

  public boolean isAnywhere() {
    return within == null && near.isEmpty();
  }

  /** To follow "its gang" in a message. */
  public String inWords() {
    return within == null ? "" : " within one " + within;
  }
}
