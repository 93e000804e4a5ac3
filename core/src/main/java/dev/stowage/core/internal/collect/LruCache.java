package dev.stowage.core.internal.collect;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A map that drops the least recently used entries when there are too many, or they weigh too much.
 * Values may grow, so each is weighed again when it is used. The latest is always kept.
 */
public final class LruCache<K, V> {
  private static final class Weighed<V> {
    final V value;
    long weight;

    Weighed(V value) {
      this.value = value;
    }
  }

  private final Map<K, Weighed<V>> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int maxEntries;
  private final long maxWeight;
  private final ToLongFunction<V> weigher;
  private final Consumer<V> onDropped;
  private long weight;

  /** Limited by the number of entries and by their weight. */
  public LruCache(int maxEntries, long maxWeight, ToLongFunction<V> weigher) {
    this(maxEntries, maxWeight, weigher, value -> {});
  }

  /** Limited by the number of entries, and telling of each that is dropped to make room. */
  public LruCache(int maxEntries, Consumer<V> onDropped) {
    this(maxEntries, 0, value -> 0, onDropped);
  }

  private LruCache(
      int maxEntries, long maxWeight, ToLongFunction<V> weigher, Consumer<V> onDropped) {
    this.maxEntries = maxEntries;
    this.maxWeight = maxWeight;
    this.weigher = weigher;
    this.onDropped = onDropped;
  }

  public @Nullable V find(K key) {
    Weighed<V> entry = entries.get(key);
    return entry == null ? null : used(entry);
  }

  /** The key's value, made now if it has none. */
  public V get(K key, Function<K, V> maker) {
    Weighed<V> entry = entries.get(key);
    if (entry == null) {
      entry = new Weighed<>(maker.apply(key));
      entries.put(key, entry);
    }
    return used(entry);
  }

  /** Whether one more entry of the usual weight would push another out. */
  public boolean isFull() {
    return entries.size() >= maxEntries
        || (!entries.isEmpty() && weight + weight / entries.size() > maxWeight);
  }

  public void clear() {
    entries.clear();
    weight = 0;
  }

  /** Counts as no use. */
  public void forEach(Consumer<V> action) {
    for (Weighed<V> entry : entries.values()) {
      action.accept(entry.value);
    }
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  private V used(Weighed<V> entry) {
    long now = weigher.applyAsLong(entry.value);
    weight += now - entry.weight;
    entry.weight = now;
    while (entries.size() > maxEntries || (weight > maxWeight && entries.size() > 1)) {
      Iterator<Weighed<V>> eldestFirst = entries.values().iterator();
      Weighed<V> eldest = eldestFirst.next();
      eldestFirst.remove();
      weight -= eldest.weight;
      onDropped.accept(eldest.value);
    }
    return entry.value;
  }
}
