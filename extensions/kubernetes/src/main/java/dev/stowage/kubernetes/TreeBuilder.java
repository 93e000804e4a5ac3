package dev.stowage.kubernetes;

import dev.stowage.kubernetes.Documents.Document;
import dev.stowage.kubernetes.Tokens.Kind;
import dev.stowage.kubernetes.Tokens.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds one object's tree at a time from tokens, with anchors and merge keys, within the limits.
 */
final class TreeBuilder {
  /** A tree, with its size and depth as if its aliases were written out. */
  private record Anchored(JsonNode tree, long values, int height) {}

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final String source;
  private final Tokens tokens;
  private final Consumer<Document> sink;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private long anchoredValues;
  private long values;
  private int deepest;

  TreeBuilder(String source, Tokens tokens, Consumer<Document> sink) {
    this.source = source;
    this.tokens = tokens;
    this.sink = sink;
  }

  void readAll() {
    for (Token token = tokens.next(); token.kind() != Kind.END_OF_INPUT; token = tokens.next()) {
      Token start = token;
      anchors.clear();
      anchoredValues = 0;
      values = 0;
      if (token.kind() == Kind.LIST) {
        emitItems("").forEach(kindless -> emit(start, kindless, ""));
      } else {
        emit(token, value(token, 0), "");
      }
    }
  }

  /** Returns the items that must wait, as neither they nor their list have named a kind. */
  private ArrayNode emitItems(String listKind) {
    ArrayNode kindless = NODES.arrayNode();
    for (Token token = tokens.next(); token.kind() != Kind.END; token = tokens.next()) {
      JsonNode item = value(token, 1);
      if (listKind.isEmpty() && !item.has("kind")) {
        kindless.add(item);
      } else {
        emit(token, item, listKind);
      }
    }
    return kindless;
  }

  private void emit(Token start, JsonNode tree, String listKind) {
    values = 0;
    sink.accept(new Document(source, start.line(), tree, listKind));
  }

  private JsonNode value(Token token, int depth) {
    if (token.kind() == Kind.ALIAS) {
      Anchored anchored = anchors.get(token.text());
      if (anchored == null) {
        throw error(token, "the alias *" + token.text() + " has no finished anchor before it");
      }
      count(token, anchored.values, depth + anchored.height);
      return anchored.tree;
    }
    long valuesBefore = values;
    int deepestOutside = deepest;
    deepest = 0;
    count(token, 1, depth);
    JsonNode tree =
        switch (token.kind()) {
          case MAP -> map(depth);
          case LIST -> list(depth);
          case NULL -> NODES.nullNode();
          default -> NODES.stringNode(token.text());
        };
    if (token.anchor() != null) {
      anchor(
          token,
          token.anchor(),
          new Anchored(tree, Math.max(1, values - valuesBefore), deepest - depth));
    }
    deepest = Math.max(deepest, deepestOutside);
    return tree;
  }

  private void anchor(Token token, String name, Anchored anchored) {
    Anchored replaced = anchors.put(name, anchored);
    anchoredValues += anchored.values - (replaced == null ? 0 : replaced.values);
    if (anchoredValues > Limits.OBJECT_VALUES) {
      throw error(
          token, "anchors and aliases hold over the limit of " + Limits.OBJECT_VALUES + " values");
    }
  }

  private ArrayNode list(int depth) {
    ArrayNode list = NODES.arrayNode();
    for (Token token = tokens.next(); token.kind() != Kind.END; token = tokens.next()) {
      list.add(value(token, depth + 1));
    }
    return list;
  }

  private ObjectNode map(int depth) {
    ObjectNode map = NODES.objectNode();
    List<JsonNode> merged = new ArrayList<>(0);
    for (Token key = tokens.next(); key.kind() != Kind.END; key = tokens.next()) {
      JsonNode name = value(key, depth + 1);
      if (name.isContainer()) {
        throw error(key, "a key is not text; if this is a template, render it first");
      }
      Token token = tokens.next();
      String field = key.kind() == Kind.ALIAS ? name.asString() : key.text();
      if (key.kind() == Kind.MERGE) {
        JsonNode sources = value(token, depth + 1);
        (sources.isArray() ? sources : List.of(sources)).forEach(merged::add);
        if (!merged.stream().allMatch(JsonNode::isObject)) {
          throw error(key, "<< must be given a map or a list of maps");
        }
      } else if (map.has(field)) {
        throw error(
            key,
            "the key '"
                + field
                + "' is repeated"
                + (depth == 0 ? "; is a --- missing between two objects?" : ""));
      } else if (depth == 0
          && field.equals("items")
          && token.kind() == Kind.LIST
          && map.path("kind").asString("List").endsWith("List")) {
        map.set(field, emitItems(map.path("kind").asString("").replaceFirst("List$", "")));
      } else {
        map.set(field, value(token, depth + 1));
      }
    }
    merged.forEach(
        other ->
            other.properties().forEach(field -> map.putIfAbsent(field.getKey(), field.getValue())));
    return map;
  }

  private void count(Token token, long more, int depth) {
    values += more;
    deepest = Math.max(deepest, depth);
    if (depth > Limits.DEPTH) {
      throw error(token, "nesting is over the limit of " + Limits.DEPTH + " levels");
    }
    if (values > Limits.OBJECT_VALUES) {
      throw error(
          token,
          "an object is over the limit of "
              + Limits.OBJECT_VALUES
              + " values, with its aliases written out");
    }
  }

  private ManifestException error(Token token, String cause) {
    return new ManifestException(source + ", line " + token.line(), cause);
  }
}
