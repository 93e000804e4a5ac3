package dev.stowage.scheduler.internal.shared;

import java.util.Collection;
import java.util.List;

/** What a store can save and bring back. */
public interface Durable {
  /**
   * The memos that have changed since the last call, which agree with the ledger as it is now.
   * Always empty unless it was built with {@link Builder#restore}.
   */
  List<Memo> takeMemos();

  /** The builder of something durable. */
  interface Builder {
    /**
     * Goes on from the latest memo of each key, over what was restored with them.
     *
     * @param epoch this leader's term, which is higher than any before
     */
    void restore(Collection<Memo> memos, long epoch);
  }
}
