package dev.stowage.formats;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.Resources;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** One mapping of a YAML file, whose values are read by key. */
final class YamlFields {
  private static final Pattern TIME =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?) ?(ms|d|h|m|s|$) ?");
  private static final Map<String, Long> NANOS =
      Map.of(
          "d",
          86_400_000_000_000L,
          "h",
          3_600_000_000_000L,
          "m",
          60_000_000_000L,
          "s",
          1_000_000_000L,
          "",
          1_000_000_000L,
          "ms",
          1_000_000L);

  private final YamlNodes yaml;
  private final Node node;
  private final Map<String, Node> fields;

  YamlFields(YamlNodes yaml, Node node, List<String> known) {
    this.yaml = yaml;
    this.node = node;
    this.fields = yaml.fields(node, known);
  }

  boolean has(String key) {
    return fields.containsKey(key);
  }

  private Node get(String key) {
    Node value = fields.get(key);
    if (value == null) {
      throw error(key + " is missing");
    }
    return value;
  }

  /** Acts on a key if it is there, giving its line to any complaint. */
  void ifPresent(String key, Consumer<String> action) {
    if (has(key)) {
      yaml.at(
          get(key),
          () -> {
            action.accept(key);
            return key;
          });
    }
  }

  /** Gives this mapping's line to any complaint. */
  <T> T checked(Supplier<T> step) {
    return yaml.at(node, step);
  }

  InputException error(String cause) {
    return yaml.error(node, cause);
  }

  String text(String key) {
    return yaml.text(get(key), key);
  }

  boolean truth(String key) {
    return yaml.truth(get(key), key);
  }

  long scaled(String key, long scale) {
    return yaml.scaled(get(key), key, scale);
  }

  /** A percentage may have its sign. */
  double number(String key) {
    return yaml.number(get(key), key, text(key).replaceFirst(" ?%$", "")).doubleValue();
  }

  int whole(String key) {
    try {
      return Integer.parseInt(text(key));
    } catch (NumberFormatException e) {
      throw yaml.error(get(key), key + " must be a whole number within 2,147,483,647 of zero");
    }
  }

  <E extends Enum<E>> E choice(String key, Class<E> type) {
    List<String> names =
        Stream.of(type.getEnumConstants())
            .map(each -> each.name().toLowerCase(Locale.ROOT))
            .toList();
    int index = names.indexOf(text(key).toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw yaml.error(get(key), key + " must be one of " + String.join(", ", names));
    }
    return type.getEnumConstants()[index];
  }

  Duration time(String key) {
    return time(get(key), key);
  }

  Duration time(Node value, String what) {
    String text = yaml.text(value, what);
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher part = TIME.matcher(text);
    int end = 0;
    // A bare number is seconds only when it stands alone: 1h30 would be misread.
    while (end < text.length()
        && part.region(end, text.length()).lookingAt()
        && (end == 0 || !part.group(2).isEmpty())) {
      nanos =
          nanos.add(
              new BigDecimal(part.group(1))
                  .multiply(BigDecimal.valueOf(requireNonNull(NANOS.get(part.group(2))))));
      end = part.end();
    }
    if (text.isEmpty() || end < text.length() || nanos.toBigInteger().bitLength() >= Long.SIZE) {
      throw yaml.error(
          value, what + " must be a time such as 90s, 1h30m or 250ms, of up to 290 years");
    }
    return Duration.ofNanos(nanos.longValue());
  }

  YamlFields child(String key, List<String> known) {
    return new YamlFields(yaml, get(key), known);
  }

  /** Empty if the key is not there. */
  List<YamlFields> children(String key, List<String> known) {
    if (!has(key)) {
      return List.of();
    }
    if (!(get(key) instanceof SequenceNode list)) {
      throw yaml.error(get(key), key + " must be a list, each item starting with '- '");
    }
    return list.getValue().stream().map(each -> new YamlFields(yaml, each, known)).toList();
  }

  /** A mapping whose keys are the user's own. */
  <K, V> Map<K, V> map(String key, Function<Node, K> keys, Function<Node, V> values) {
    if (!(get(key) instanceof MappingNode mapping)) {
      throw yaml.error(get(key), key + " must be keys and values, such as {a: 1, b: 2}");
    }
    Map<K, V> map = new LinkedHashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      if (map.put(keys.apply(entry.getKeyNode()), values.apply(entry.getValueNode())) != null) {
        throw yaml.error(entry.getKeyNode(), key + " has this key twice");
      }
    }
    return map;
  }

  Map<String, String> texts(String key) {
    return map(key, each -> yaml.text(each, "a key"), each -> yaml.text(each, "a value"));
  }

  Map<String, Long> sizes(String key) {
    return map(
        key, each -> yaml.text(each, "a key"), each -> yaml.scaled(each, "a size", Resources.MB));
  }

  Map<Duration, Double> curve(String key) {
    return map(
        key,
        each -> time(each, "a point's key"),
        each -> yaml.number(each, "a load", yaml.text(each, "a load")).doubleValue());
  }
}
