package dev.stowage.formats;

import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** One mapping of a YAML file, whose values are read by key. */
final class YamlFields {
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

  long milliCpu(String key) {
    return yaml.milliCpu(get(key), key);
  }

  long bytes(String key) {
    return yaml.bytes(get(key), key);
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
    BigDecimal nanos = yaml.amount(value, what, Dimension.TIME, Unit.ONE).movePointRight(9);
    if (nanos.toBigInteger().bitLength() >= Long.SIZE) {
      throw yaml.error(value, what + " must be a time of up to 290 years");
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
    return map(key, each -> yaml.text(each, "a key"), each -> yaml.bytes(each, "a size"));
  }

  Map<Duration, Double> curve(String key) {
    return map(
        key,
        each -> time(each, "a point's key"),
        each -> yaml.number(each, "a load", yaml.text(each, "a load")).doubleValue());
  }
}
