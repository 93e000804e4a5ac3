package dev.stowage.store.internal;

import static dev.stowage.store.internal.Json.NODES;

import dev.stowage.spi.Selector;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Selectors as JSON. */
final class SelectorJson implements Selector.Visitor<JsonNode> {
  private SelectorJson() {}

  static JsonNode write(Selector selector) {
    return selector.visit(new SelectorJson());
  }

  static Selector read(JsonNode json) {
    if (json.has("not")) {
      return read(json.get("not")).negate();
    }
    if (json.has("all")) {
      return Json.list(json.get("all"), SelectorJson::read).stream()
          .reduce(Selector.ALL, Selector::and);
    }
    if (json.has("any")) {
      return Json.list(json.get("any"), SelectorJson::read).stream()
          .reduce(Selector.NONE, Selector::or);
    }
    String key = Json.text(json, "key");
    if (json.has("in")) {
      return Selector.in(key, Json.list(json.get("in"), JsonNode::stringValue));
    }
    if (json.has("above")) {
      return Selector.greaterThan(key, json.get("above").longValue());
    }
    return json.has("below")
        ? Selector.lessThan(key, json.get("below").longValue())
        : Selector.has(key);
  }

  @Override
  public JsonNode in(String key, List<String> values) {
    return Json.object().put("key", key).set("in", Json.array(values, NODES::stringNode));
  }

  @Override
  public JsonNode has(String key) {
    return Json.object().put("key", key);
  }

  @Override
  public JsonNode greaterThan(String key, long bound) {
    return Json.object().put("key", key).put("above", bound);
  }

  @Override
  public JsonNode lessThan(String key, long bound) {
    return Json.object().put("key", key).put("below", bound);
  }

  @Override
  public JsonNode not(JsonNode negated) {
    return Json.object().set("not", negated);
  }

  @Override
  public JsonNode allOf(List<JsonNode> parts) {
    return Json.object().set("all", Json.array(parts, part -> part));
  }

  @Override
  public JsonNode anyOf(List<JsonNode> parts) {
    return Json.object().set("any", Json.array(parts, part -> part));
  }
}
