package dev.stowage.scheduler.internal.records;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The records that have changed since a store last took them. Without a store it keeps nothing. */
public final class DirtyRecords {
  public record Key(Class<? extends StateRecord> type, String name) {}

  private Map<Key, Supplier<@Nullable StateRecord>> dirty = new LinkedHashMap<>();
  private boolean tracking;

  /** Called once what was stored has been put back, as that need not be written again. */
  public void startTracking() {
    tracking = true;
  }

  public boolean isTracking() {
    return tracking;
  }

  /** Notes a change. The record is made only when it is taken, and null deletes it. */
  public void mark(
      Class<? extends StateRecord> type, String name, Supplier<@Nullable StateRecord> latest) {
    if (tracking) {
      dirty.put(new Key(type, name), latest);
    }
  }

  public void put(StateRecord record) {
    mark(record.getClass(), record.name(), () -> record);
  }

  public void delete(Class<? extends StateRecord> type, String name) {
    mark(type, name, () -> null);
  }

  /** Hands over each changed record as it is now, or null for one that is deleted. */
  public void take(BiConsumer<Key, @Nullable StateRecord> taker) {
    Map<Key, Supplier<@Nullable StateRecord>> taken = dirty;
    dirty = new LinkedHashMap<>();
    taken.forEach((key, latest) -> taker.accept(key, latest.get()));
  }
}
