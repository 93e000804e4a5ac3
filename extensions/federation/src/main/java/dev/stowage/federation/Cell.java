package dev.stowage.federation;

import java.util.function.Consumer;

/**
 * The way from a router to one cell. A host puts its own transport behind this, and has a {@link
 * LocalCell} at the other end.
 */
@FunctionalInterface
public interface Cell {
  /**
   * Sends orders, and passes on the report that answers them. It should not block. Either may be
   * lost, late or repeated, and the reply may come on any thread. An exception counts as a loss.
   */
  void send(CellOrders orders, Consumer<CellReport> reply);
}
