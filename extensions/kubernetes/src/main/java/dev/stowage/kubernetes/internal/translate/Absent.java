package dev.stowage.kubernetes.internal.translate;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The model leaves out what the manifest does. These give the API's defaults. */
public final class Absent {
  private Absent() {}

  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list.stream().filter(Objects::nonNull).toList();
  }

  public static String orEmpty(@Nullable String text) {
    return text == null ? "" : text;
  }

  /** A label with no value has the empty one. */
  public static Map<String, String> labels(@Nullable Map<String, String> labels) {
    Map<String, String> copy = new TreeMap<>();
    if (labels != null) {
      labels.forEach((key, value) -> copy.put(key, orEmpty(value)));
    }
    return copy;
  }

  public static boolean isTrue(@Nullable Boolean flag) {
    return flag != null && flag;
  }

  public static Instant time(@Nullable String text, Instant otherwise) {
    try {
      return orEmpty(text).isEmpty() ? otherwise : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time such as 2026-01-31T12:00:00Z", e);
    }
  }
}
