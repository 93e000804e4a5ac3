package dev.stowage.core.internal.policy;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import dev.stowage.core.Request;
import dev.stowage.spi.Settings;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Settings that note which keys a policy reads, which is how unknown keys are found. */
final class GivenSettings implements Settings {
  private final Map<String, String> values;
  private final Outlook outlook;
  private final Map<String, String> defaultsRead = new TreeMap<>();

  GivenSettings(Map<String, String> values, Outlook outlook) {
    this.values = Map.copyOf(values);
    this.outlook = outlook;
  }

  Map<String, String> defaultsRead() {
    return Collections.unmodifiableMap(defaultsRead);
  }

  @Override
  public long seed() {
    return outlook.seed();
  }

  @Override
  public List<Request> mix() {
    return outlook.mix();
  }

  @Override
  public Map<String, Long> gpusByModel() {
    return outlook.gpusByModel();
  }

  @Override
  public String getString(String key, String fallback) {
    return read(key, fallback, "text", text -> text);
  }

  @Override
  public long getLong(String key, long fallback) {
    return read(key, fallback, "a whole number", text -> Longs.tryParse(text.strip()));
  }

  @Override
  public double getDouble(String key, double fallback) {
    return read(
        key,
        fallback,
        "a number",
        text -> {
          Double value = Doubles.tryParse(text.strip());
          return value != null && Double.isFinite(value) ? value : null;
        });
  }

  @Override
  public boolean getBoolean(String key, boolean fallback) {
    return read(
        key,
        fallback,
        "true or false",
        text -> Map.of("true", true, "false", false).get(text.strip()));
  }

  private interface Parser<T> {
    @Nullable T parse(String text);
  }

  private <T> T read(String key, T fallback, String expected, Parser<T> parser) {
    defaultsRead.put(key, String.valueOf(fallback));
    String text = values.get(key);
    T value = text == null ? fallback : parser.parse(text);
    if (value == null) {
      throw new IllegalArgumentException(
          "setting %s must be %s, not '%s'".formatted(key, expected, text));
    }
    return value;
  }
}
