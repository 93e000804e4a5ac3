package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.control.Reply;
import tools.jackson.databind.JsonNode;

/** What the API server's ways of saying no mean for a write. */
final class Failures {
  private Failures() {}

  static Reply replyTo(ApiServer.Response response, boolean isEviction) {
    String message = response.message();
    for (JsonNode cause : response.body().path("details").path("causes")) {
      if (cause.path("reason").asString("").equals("DisruptionBudget")) {
        return new Reply(Reply.Kind.REFUSED, cause.path("message").asString(message));
      }
    }
    return new Reply(kindOf(response, isEviction), message);
  }

  private static Reply.Kind kindOf(ApiServer.Response response, boolean isEviction) {
    String message = response.message();
    // Each comes before anything is stored. A webhook may pick any code, and the others have 500.
    if (message.startsWith("admission webhook ")
        || message.contains("failed calling webhook ")
        || message.contains("more than one PodDisruptionBudget")) {
      return Reply.Kind.REFUSED;
    }
    if (response.code() == 429) {
      // The server's own limiter answers in plain text. For an eviction, a Status is about its pod.
      return isEviction && response.body().has("message") ? Reply.Kind.REFUSED : Reply.Kind.BUSY;
    }
    if (response.code() >= 500) {
      return Reply.Kind.UNKNOWN;
    }
    return response.code() == 404 ? Reply.Kind.GONE : Reply.Kind.REFUSED;
  }
}
