package dev.stowage.kubernetes.internal.translate;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** An object's {@code status.conditions}. */
public final class Conditions {
  private Conditions() {}

  /** A missing node if it has none of this type. */
  public static JsonNode of(JsonNode object, String type) {
    for (JsonNode condition : object.path("status").path("conditions")) {
      if (condition.path("type").asString("").equals(type)) {
        return condition;
      }
    }
    return MissingNode.getInstance();
  }
}
