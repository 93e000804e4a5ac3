package dev.stowage.scheduler.internal.shared;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import java.util.List;
import java.util.Map;

/**
 * One thing that a scheduler or its controllers must remember across a restart. Only a store needs
 * this type: it keeps the latest memo of each key, and need not understand the fields. Immutable.
 */
public final class Memo {
  private final String key;
  private final Map<String, Object> fields;

  private Memo(String key, Map<String, Object> fields) {
    this.key = key;
    this.fields = fields;
  }

  /**
   * A memo.
   *
   * @param fields none if the key is to be forgotten. Each is a {@code Long}, a {@code String}, a
   *     {@link Machine}, {@link Work}, an {@link Application}, a {@link QueueSpec}, a workload, or
   *     a list of those
   */
  public static Memo of(String key, Map<String, ?> fields) {
    return new Memo(key, ImmutableMap.copyOf(fields));
  }

  /** What it is about. */
  public String key() {
    return key;
  }

  /** Its fields, by name. */
  public Map<String, Object> fields() {
    return fields;
  }

  /** A field that is a number, or a default if it has none of that name. */
  public long number(String field, long otherwise) {
    return (Long) fields.getOrDefault(field, otherwise);
  }

  /** A field that it has. */
  public <T> T get(String field, Class<T> type) {
    return type.cast(requireNonNull(fields.get(field), field));
  }

  /** A field that is a list; empty if it has none of that name. */
  public <T> List<T> list(String field, Class<T> type) {
    return ((List<?>) fields.getOrDefault(field, List.of())).stream().map(type::cast).toList();
  }

  @Override
  public String toString() {
    return key + " " + fields;
  }
}
