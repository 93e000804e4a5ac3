package dev.stowage.kubernetes.internal.volumes;

import tools.jackson.databind.JsonNode;

/** One state of one object on an API server. Both are empty for a manifest. */
public record Revision(String uid, String version) {
  static final Revision NONE = new Revision("", "");

  static Revision of(JsonNode metadata) {
    return new Revision(
        metadata.path("uid").asString(""), metadata.path("resourceVersion").asString(""));
  }
}
