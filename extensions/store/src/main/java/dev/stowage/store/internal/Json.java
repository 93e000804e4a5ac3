package dev.stowage.store.internal;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Short ways to build and read trees. What is empty is left out, and what is missing reads as
 * empty.
 */
final class Json {
  static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Whatever can be written can be read. */
  private static final JsonFactory UNLIMITED =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** ASCII, so that any name survives any database's encoding. */
  static final JsonMapper MAPPER =
      JsonMapper.builder(UNLIMITED).enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private Json() {}

  static ObjectNode object() {
    return NODES.objectNode();
  }

  static <T> ArrayNode array(Collection<T> items, Function<T, JsonNode> each) {
    ArrayNode array = NODES.arrayNode();
    items.forEach(item -> array.add(each.apply(item)));
    return array;
  }

  static <T> void putList(
      ObjectNode into, String field, Collection<T> items, Function<T, JsonNode> each) {
    if (!items.isEmpty()) {
      into.set(field, array(items, each));
    }
  }

  static <V> void putMap(
      ObjectNode into, String field, Map<String, V> map, Function<V, JsonNode> each) {
    if (!map.isEmpty()) {
      ObjectNode object = into.putObject(field);
      map.forEach((key, value) -> object.set(key, each.apply(value)));
    }
  }

  static void putIf(ObjectNode into, String field, boolean value) {
    if (value) {
      into.put(field, true);
    }
  }

  static void putUnless(ObjectNode into, String field, long value, long usual) {
    if (value != usual) {
      into.put(field, value);
    }
  }

  static void putFlag(ObjectNode into, String field, boolean value) {
    putUnless(into, field, value ? 1 : 0, 0);
  }

  static boolean flag(JsonNode object, String field) {
    return number(object, field, 0) == 1;
  }

  /** Puts a value inside an object whose one key says what it is. */
  static ObjectNode tag(ObjectNode into, String field, String tag, JsonNode value) {
    return into.set(field, object().set(tag, value));
  }

  static JsonNode tagged(JsonNode object, String field, String tag) {
    return object.required(field).required(tag);
  }

  static <T> List<T> list(JsonNode array, Function<JsonNode, T> each) {
    return array.valueStream().map(each).toList();
  }

  static Optional<JsonNode> optional(JsonNode object, String field) {
    return Optional.ofNullable(object.get(field));
  }

  static String text(JsonNode object, String field) {
    return object.required(field).stringValue();
  }

  static long number(JsonNode object, String field, long otherwise) {
    return object.has(field) ? object.get(field).longValue() : otherwise;
  }

  static int count(JsonNode object, String field, int otherwise) {
    return Math.toIntExact(number(object, field, otherwise));
  }

  static Duration time(JsonNode object, String field) {
    return Duration.parse(text(object, field));
  }
}
