package dev.stowage.scheduler.internal.queue;

import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.spi.Resources;

/** What a leaf queue would start next. */
public interface Bid {
  Resources amounts();

  /** The {@linkplain Dimension#asked resources} that it asks for. */
  int asked();

  /** Breaks ties between queues: the lowest goes first. */
  long arrival();
}
