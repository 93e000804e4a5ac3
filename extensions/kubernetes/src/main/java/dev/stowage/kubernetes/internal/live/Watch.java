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
 * scheduler must know when it is blind, so after any break this says so. It then lists again,
 * unless it was only throttled.
 */
final class Watch {

  private static final Duration TIMEOUT = ofSeconds(60);
  private static final Duration SHORTEST_PAUSE = ofMillis(250);
  private static final Duration LONGEST_PAUSE = ofSeconds(8);

  /** How long a watch that was throttled is given to tell what it missed. */
  private static final Duration CATCH_UP = ofSeconds(1);

  private static final Duration LOOK_AGAIN = ofSeconds(10);

  /** Told on the watch's thread. */
  interface Listener {
    /** The object is null once it is gone. */
    void seen(String key, @Nullable JsonNode object);

    /** All that exists has been told. */
    void inSight();

    void outOfSight(String cause);

    /**
     * The server does not have this kind now. Says whether that is as good as having none of it.
     */
    default boolean notServed() {
      return false;
    }
  }

  private final ApiServer api;
  private final String path;
  private final Duration watchTime;
  private final Listener listener;
  private Set<String> known = new HashSet<>();

  /** What has been told; null if it must be listed. */
  private @Nullable String version;

  private boolean behind;

  /**
   * @param watchTime how long one request watches. Silence for half as long again is a break.
   */
  Watch(
      ApiServer api,
      Resource resource,
      String fieldSelector,
      Duration watchTime,
      Listener listener) {
    this.api = api;
    this.path = resource.path("") + "?fieldSelector=" + URLEncoder.encode(fieldSelector, UTF_8);
    this.watchTime = watchTime;
    this.listener = listener;
  }

  /** Until the thread is interrupted. */
  void follow() throws InterruptedException {
    Duration pause = SHORTEST_PAUSE;
    while (true) {
      try {
        if (version == null) {
          version = list();
        }
        watch();
        pause = SHORTEST_PAUSE;
      } catch (IOException | JacksonException e) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        Thread.sleep(Collections.max(List.of(pause, recoverFrom(e))).toMillis());
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
      }
    }
  }

  /** Gives the least time to wait. */
  private Duration recoverFrom(Exception failure) {
    ApiServer.Refused refused = failure instanceof ApiServer.Refused each ? each : null;
    if (refused != null && refused.code == 429) {
      listener.outOfSight(ApiServer.describe(failure));
      behind = version != null;
      return refused.retryAfter;
    }
    version = null;
    if (refused != null && refused.code == 404 && listener.notServed()) {
      forgetAllBut(new HashSet<>());
      return LOOK_AGAIN;
    }
    listener.outOfSight(ApiServer.describe(failure));
    return Duration.ZERO;
  }

  private String list() throws IOException, InterruptedException {
    Set<String> listed = new HashSet<>();
    String listedAt = Pages.list(api, path, item -> listed.add(tell(item, true)));
    forgetAllBut(listed);
    return listedAt;
  }

  private void forgetAllBut(Set<String> existing) {
    Sets.difference(known, existing).forEach(key -> listener.seen(key, null));
    known = existing;
  }

  /** Returns once the server has ended the request in the usual way. */
  private void watch() throws IOException {
    long began = System.nanoTime();
    String query =
        "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
            + watchTime.toSeconds()
            + "&resourceVersion="
            + version;
    CompletableFuture<Void> ended = new CompletableFuture<>();
    try (InputStream stream = api.stream(path + query, TIMEOUT)) {
      tellInSight(ended);
      closeIfOverdue(ended, stream);
      try (MappingIterator<JsonNode> events =
          ApiServer.JSON.readerFor(JsonNode.class).readValues(stream)) {
        while (events.hasNextValue()) {
          version = apply(events.nextValue());
        }
      }
    } finally {
      synchronized (this) {
        ended.complete(null);
      }
    }
    if (ended.isCompletedExceptionally() || System.nanoTime() - began < SHORTEST_PAUSE.toNanos()) {
      throw new IOException(
          "the watch " + (ended.isCompletedExceptionally() ? "fell silent" : "was closed at once"));
    }
  }

  private void tellInSight(CompletableFuture<Void> ended) {
    if (!behind) {
      listener.inSight();
      return;
    }
    behind = false;
    CompletableFuture.delayedExecutor(CATCH_UP.toMillis(), TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              synchronized (this) {
                if (!ended.isDone()) {
                  listener.inSight();
                }
              }
            });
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
      default ->
          throw new ApiServer.Refused(
              new ApiServer.Response(object.path("code").asInt(500), object, ofSeconds(1)));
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
