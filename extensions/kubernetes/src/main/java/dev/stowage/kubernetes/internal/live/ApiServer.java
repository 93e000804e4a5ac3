package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Requests to the API server, over fabric8's authenticated client. Each is sent once: a retry that
 * the caller did not see could turn an unknown outcome into a wrong one, or outlive the lease.
 */
final class ApiServer implements AutoCloseable {
  static final JsonMapper JSON = new JsonMapper();

  record Response(int code, JsonNode body, Duration retryAfter) {
    boolean isOk() {
      return code / 100 == 2;
    }

    String message() {
      return body.path("message").asString("the API server answered " + code);
    }

    JsonNode orThrow() throws IOException {
      if (!isOk()) {
        throw new Refused(this);
      }
      return body;
    }
  }

  /** The API server answered, with a failure. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    final int code;
    final Duration retryAfter;

    Refused(Response response) {
      super(response.message());
      code = response.code;
      retryAfter = response.retryAfter;
    }
  }

  private static final int LONGEST_RETRY_AFTER = 30;

  final String url;
  private final HttpClient http;

  ApiServer(Config config) {
    config.setRequestRetryBackoffLimit(0);
    config.setUserAgent("stowage");
    // A watch that goes dead then takes no other request with it.
    config.setHttp2Disable(true);
    url = config.getMasterUrl().replaceFirst("/+$", "");
    http = new JdkHttpClientFactory().newBuilder(config).build();
  }

  /** The server too is told the timeout, so that a request cannot take effect much later. */
  Response send(String method, String path, @Nullable Object body, Duration timeout)
      throws IOException {
    HttpRequest.Builder request =
        request(
            path + (path.contains("?") ? "&" : "?") + "timeout=" + timeout.toMillis() + "ms",
            timeout);
    if (body != null) {
      String type =
          method.equals("PATCH") ? "application/strategic-merge-patch+json" : "application/json";
      request.method(method, type, JSON.writeValueAsString(body));
    }
    HttpResponse<byte[]> response =
        answer(() -> http.sendAsync(request.build(), byte[].class), timeout);
    return response(response, response.body());
  }

  /** Opens a response that goes on. */
  InputStream stream(String path, Duration timeout) throws IOException {
    HttpResponse<InputStream> response =
        answer(
            () -> http.sendAsync(request(path, timeout).forStreaming().build(), InputStream.class),
            timeout);
    if (response.isSuccessful()) {
      return response.body();
    }
    response.body().close();
    throw new Refused(response(response, null));
  }

  private HttpRequest.Builder request(String path, Duration timeout) {
    return http.newHttpRequestBuilder()
        .uri(url + path)
        .header("Accept", "application/json")
        .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static Response response(HttpResponse<?> response, byte @Nullable [] bytes) {
    JsonNode body;
    try {
      body = bytes == null ? MissingNode.getInstance() : JSON.readTree(bytes);
    } catch (JacksonException fromAProxyOrALimiter) {
      body = MissingNode.getInstance();
    }
    String seconds = requireNonNullElse(response.header("Retry-After"), "");
    long pause = Math.min(requireNonNullElse(Longs.tryParse(seconds), 1L), LONGEST_RETRY_AFTER);
    return new Response(response.code(), body, ofSeconds(Math.max(1, pause)));
  }

  private static <T> T answer(Supplier<CompletableFuture<T>> sending, Duration timeout)
      throws IOException {
    CompletableFuture<T> answer;
    try {
      answer = sending.get();
    } catch (RuntimeException credentialsOrAddress) {
      throw new IOException(describe(credentialsOrAddress), credentialsOrAddress);
    }
    try {
      return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IOException(describe(e), e);
    } catch (TimeoutException e) {
      answer.cancel(true);
      throw new IOException("no answer in " + timeout.toMillis() + " ms", e);
    } catch (InterruptedException e) {
      answer.cancel(true);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  /** The JDK's client leaves many of its exceptions without a message. */
  static String describe(Throwable failure) {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    Throwable root = chain.get(chain.size() - 1);
    if (root.getMessage() != null) {
      return root.getMessage();
    }
    return chain.stream().anyMatch(ConnectException.class::isInstance)
        ? "no connection could be made"
        : root.getClass().getSimpleName();
  }

  @Override
  public void close() {
    http.close();
  }
}
