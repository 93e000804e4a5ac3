package dev.stowage.core.internal.search;

import dev.stowage.core.internal.collect.LruCache;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Indexes for the keys that recur, within a bound on memory. A key gets its index only when it
 * comes a second time, so keys that never repeat cost one scan and one map entry each.
 */
final class IndexCache<K, V> {
  private static final int MAX_INDEXES = 1024;
  private static final long MAX_BYTES = 64L << 20;

  /** A full cache takes in one of this many keys, or building would cost more than it saves. */
  private static final int ONE_IN = 16;

  private final LruCache<K, V> indexes;

  /** Oldest first. */
  private final Set<K> seenOnce = new LinkedHashSet<>();

  private int turnedAway;

  IndexCache(ToLongFunction<V> bytes) {
    indexes = new LruCache<>(MAX_INDEXES, MAX_BYTES, bytes);
  }

  /** The key's index, or null if it has not earned one. */
  @Nullable V find(K key, Function<K, V> maker) {
    V index = indexes.find(key);
    if (index != null) {
      return index;
    }
    if (seenOnce.remove(key) && (!indexes.isFull() || ++turnedAway % ONE_IN == 0)) {
      return indexes.get(key, maker);
    }
    seenOnce.add(key);
    if (seenOnce.size() > MAX_INDEXES) {
      seenOnce.remove(seenOnce.iterator().next());
    }
    return null;
  }

  void clear() {
    indexes.clear();
  }
}
