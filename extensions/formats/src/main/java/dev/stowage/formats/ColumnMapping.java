package dev.stowage.formats;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Says which of a table's columns stand for Stowage's, where their headers do not. It is immutable.
 *
 * <pre>{@code
 * ColumnMapping.none().with("id", "Asset tag").with("memory_gb", "Installed")
 * }</pre>
 */
public final class ColumnMapping {
  private static final ColumnMapping NONE = new ColumnMapping(Map.of());

  private final Map<String, String> headers;

  private ColumnMapping(Map<String, String> headers) {
    this.headers = headers;
  }

  /** Leaves every column to be known by its header. */
  public static ColumnMapping none() {
    return NONE;
  }

  /**
   * Also reads the column under one header as if it had another.
   *
   * @param column a header that Stowage knows, which may end in a unit: {@code memory_gb}, {@code
   *     duration_minutes} or {@code price_per_month}
   * @param header the one in the file; or empty, to read the file as if it had no such column
   * @throws IllegalArgumentException if the column is mapped already
   */
  public ColumnMapping with(String column, String header) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    if (more.put(column.strip(), header.strip()) != null) {
      throw new IllegalArgumentException("the column " + column + " is mapped twice");
    }
    return new ColumnMapping(Collections.unmodifiableMap(more));
  }

  Map<String, String> headers() {
    return headers;
  }

  @Override
  public String toString() {
    return headers.toString();
  }
}
