package dev.stowage.kubernetes.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import com.google.common.collect.Sets;
import com.google.common.io.Closeables;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;

/**
 * Lists one kind of object and follows its changes. fabric8's informers reconnect in silence, but a
 * scheduler must know when it is blind, so after any break this says so and lists again.
 */
final class Watch {
  private static final int PAGE = 500;
  private static final Duration TIMEOUT = ofSeconds(60);
  private static final Duration SHORTEST_PAUSE = ofMillis(250);
  private static final Duration LONGEST_PAUSE = ofSeconds(8);

  /** Told on the watch's thread. */
  interface Listener {
    /** The object is null once it is gone. */
    void seen(String key, @Nullable JsonNode object);

    /** All that exists has been told. */
    void inSight();

    void outOfSight(String cause);
  }

  private final ApiServer api;
  private final String path;
  private final Duration watchTime;
  private final Listener listener;
  private Set<String> known = new HashSet<>();

  /**
   * @param watchTime how long one request watches. Silence for half as long again is a break.
   */
  Watch(
      ApiServer api, String resource, String fieldSelector, Duration watchTime, Listener listener) {
    this.api = api;
    this.path = "/api/v1/" + resource + "?fieldSelector=" + URLEncoder.encode(fieldSelector, UTF_8);
    this.watchTime = watchTime;
    this.listener = listener;
  }

  /** Until the thread is interrupted. */
  void follow() throws InterruptedException {
    Duration pause = SHORTEST_PAUSE;
    while (true) {
      try {
        for (String version = list(); ; pause = SHORTEST_PAUSE) {
          version = watch(version);
        }
      } catch (IOException | JacksonException e) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        listener.outOfSight(ApiServer.describe(e));
        Duration asked =
            e instanceof ApiServer.Refused refused && refused.code == 429
                ? refused.retryAfter
                : pause;
        Thread.sleep(Math.max(asked.toMillis(), pause.toMillis()));
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
      }
    }
  }

  /** With no version given the list is the latest, where a cached one could lack the last binds. */
  private String list() throws IOException, InterruptedException {
    Set<String> listed = new HashSet<>();
    JsonNode metadata;
    String next = "";
    do {
      JsonNode page = page(next);
      metadata = page.path("metadata");
      if (!metadata.has("resourceVersion")) {
        throw new IOException("the answer is not a list");
      }
      for (JsonNode item : page.path("items")) {
        listed.add(tell(item, true));
      }
      next = metadata.path("continue").asString("");
    } while (!next.isEmpty());
    Sets.difference(known, listed).forEach(key -> listener.seen(key, null));
    known = listed;
    return metadata.path("resourceVersion").asString("");
  }

  /** Waits out throttling between pages, since a long list that started again might never end. */
  private JsonNode page(String token) throws IOException, InterruptedException {
    String query = "&limit=" + PAGE + "&continue=" + URLEncoder.encode(token, UTF_8);
    while (true) {
      ApiServer.Response response = api.send("GET", path + query, null, TIMEOUT);
      if (response.code() != 429 || token.isEmpty()) {
        return response.orThrow();
      }
      Thread.sleep(response.retryAfter().toMillis());
    }
  }

  /** Gives the version to go on from, once the server has ended the request in the usual way. */
  private String watch(String from) throws IOException {
    String version = from;
    long began = System.nanoTime();
    String query =
        "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
            + watchTime.toSeconds()
            + "&resourceVersion="
            + from;
    CompletableFuture<Void> ended = new CompletableFuture<>();
    try (InputStream stream = api.stream(path + query, TIMEOUT)) {
      listener.inSight();
      closeIfOverdue(ended, stream);
      try (MappingIterator<JsonNode> events =
          ApiServer.JSON.readerFor(JsonNode.class).readValues(stream)) {
        while (events.hasNextValue()) {
          version = apply(events.nextValue());
        }
      }
    } finally {
      ended.complete(null);
    }
    if (ended.isCompletedExceptionally() || System.nanoTime() - began < SHORTEST_PAUSE.toNanos()) {
      throw new IOException(
          "the watch " + (ended.isCompletedExceptionally() ? "fell silent" : "was closed at once"));
    }
    return version;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The reader sees the result.
  private void closeIfOverdue(CompletableFuture<Void> ended, InputStream stream) {
    ended
        .orTimeout(watchTime.toMillis() * 3 / 2, TimeUnit.MILLISECONDS)
        .exceptionally(
            overdue -> {
              Closeables.closeQuietly(stream);
              return null;
            });
  }

  private String apply(JsonNode event) throws IOException {
    JsonNode object = event.path("object");
    switch (event.path("type").asString("")) {
      case "ADDED", "MODIFIED" -> tell(object, true);
      case "DELETED" -> tell(object, false);
      case "BOOKMARK" -> {}
      default -> throw new IOException(object.path("message").asString("the watch failed"));
    }
    return object.path("metadata").path("resourceVersion").asString("");
  }

  private String tell(JsonNode object, boolean exists) {
    String namespace = object.path("metadata").path("namespace").asString("");
    String key =
        (namespace.isEmpty() ? "" : namespace + "/")
            + object.path("metadata").path("name").asString("");
    if (exists) {
      known.add(key);
    } else {
      known.remove(key);
    }
    listener.seen(key, exists ? object : null);
    return key;
  }
}
