package dev.stowage.scheduler.internal.records;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What a store can save and bring back. */
public interface Durable {
  /** Hands over the records that have changed, which agree with the ledger as it is now. */
  void takeChanges(BiConsumer<DirtyRecords.Key, @Nullable StateRecord> taker);

  /** A scheduler, whose records of work a store keeps with their containers. */
  interface OfWork extends Durable {
    /** As it is now; null if there is no such work. */
    @Nullable WorkRecord workRecord(String name);
  }

  /** The builder of something durable. */
  interface Builder {
    /**
     * Goes on from some records, over the ledger that was restored with them.
     *
     * @param epoch this leader's term, which is higher than any before
     */
    void restore(SavedRecords saved, long epoch);
  }

  /** Marks what a store gives out in place of its own scheduler. */
  interface Facade {}
}
