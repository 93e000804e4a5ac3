package dev.stowage.kubernetes.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Lists objects a page at a time. */
final class Pages {
  private static final int SIZE = 500;
  private static final Duration TIMEOUT = ofSeconds(60);

  private Pages() {}

  /**
   * Gives the list's version. With none asked for it is the latest, where a cached one could lack
   * the last binds.
   *
   * @param path with a query
   */
  static String list(ApiServer api, String path, Consumer<JsonNode> items)
      throws IOException, InterruptedException {
    JsonNode metadata;
    String next = "";
    do {
      JsonNode page =
          page(api, path + "&limit=" + SIZE + "&continue=" + URLEncoder.encode(next, UTF_8));
      metadata = page.path("metadata");
      if (!metadata.has("resourceVersion")) {
        throw new IOException("the answer is not a list");
      }
      page.path("items").forEach(items);
      next = metadata.path("continue").asString("");
    } while (!next.isEmpty());
    return metadata.path("resourceVersion").asString("");
  }

  /** Waits out throttling, since a long list that started again might never end. */
  private static JsonNode page(ApiServer api, String path)
      throws IOException, InterruptedException {
    return api.sendUnthrottled("GET", path, null, TIMEOUT).orThrow();
  }
}
