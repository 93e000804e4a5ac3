package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import dev.stowage.kubernetes.KubeException;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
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
  private static final int MOST_TRIES = 10;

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

  private final Access access;

  ApiServer(Access access) {
    this.access = access;
    Config config = access.config();
    config.setRequestRetryBackoffLimit(0);
    config.setUserAgent("stowage");
    // A watch that goes dead then takes no other request with it.
    config.setHttp2Disable(true);
    url = config.getMasterUrl().replaceFirst("/+$", "");
    if (needsItsAddress() && config.getHttpsProxy() != null) {
      throw new KubeException(
          access.source()
              + ": tls-server-name is not supported together with proxy-url, unless the server is given by its IP address");
    }
    try {
      http = new Clients(access.serverName()).newBuilder(config).build();
    } catch (RuntimeException e) {
      throw new KubeException(
          access.source()
              + ": its certificates, keys or tls-server-name cannot be used: "
              + describe(e)
              + (Throwables.getRootCause(e) instanceof NoSuchFileException
                  ? " does not exist"
                  : ""));
    }
  }

  private static final class Clients extends JdkHttpClientFactory {
    private final String serverName;

    Clients(String serverName) {
      this.serverName = serverName;
    }

    @Override
    protected void additionalConfig(java.net.http.HttpClient.Builder builder) {
      if (!serverName.isEmpty()) {
        SSLParameters parameters = new SSLParameters();
        parameters.setServerNames(List.of(new SNIHostName(serverName)));
        builder.sslParameters(parameters);
      }
    }
  }

  /** The JDK's client asks for, and checks, the name that it is given only if the URL has none. */
  private boolean needsItsAddress() {
    if (access.serverName().isEmpty()) {
      return false;
    }
    String host = requireNonNullElse(URI.create(url).getHost(), access.serverName());
    return !host.equals(access.serverName()) && !InetAddresses.isUriInetAddress(host);
  }

  private String base() throws IOException {
    if (!needsItsAddress()) {
      return url;
    }
    String host = URI.create(url).getHost();
    return url.replaceFirst(
        Pattern.quote("//" + host), "//" + InetAddresses.toUriString(InetAddress.getByName(host)));
  }

  /** For a failure of the first requests, before there is anything to ride out. */
  KubeException unusable(IOException failure) {
    if (failure instanceof Refused refused) {
      return new KubeException(
          url
              + (refused.code == 401
                  ? " does not accept the credentials: "
                  : " refused a request: ")
              + refused.getMessage());
    }
    return new KubeException(
        Throwables.getCausalChain(failure).stream().anyMatch(CertificateException.class::isInstance)
            ? "the certificate of " + url + " is not trusted: " + failure.getMessage()
            : "cannot reach the API server at " + url + ": " + failure.getMessage());
  }

  /** Waits and sends it again while the server throttles it, up to a limit. */
  Response sendUnthrottled(String method, String path, @Nullable Object body, Duration timeout)
      throws IOException, InterruptedException {
    for (int tries = 1; ; tries++) {
      Response response = send(method, path, body, timeout);
      if (response.code() != 429 || tries == MOST_TRIES) {
        return response;
      }
      Thread.sleep(response.retryAfter().toMillis());
    }
  }

  /** The server too is told the timeout, so that a request cannot take effect much later. */
  Response send(String method, String path, @Nullable Object body, Duration timeout)
      throws IOException {
    HttpRequest.Builder request =
        request(
            path + (path.contains("?") ? "&" : "?") + "timeout=" + timeout.toMillis() + "ms",
            timeout);
    // A list shrinks tenfold, and to unpack it costs less than to decrypt it.
    request.header("Accept-Encoding", "gzip");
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
    HttpRequest request = request(path, timeout).forStreaming().build();
    HttpResponse<InputStream> response =
        answer(() -> http.sendAsync(request, InputStream.class), timeout);
    if (response.isSuccessful()) {
      return response.body();
    }
    response.body().close();
    throw new Refused(response(response, null));
  }

  private HttpRequest.Builder request(String path, Duration timeout) throws IOException {
    HttpRequest.Builder request =
        http.newHttpRequestBuilder()
            .uri(base() + path)
            .header("Accept", "application/json")
            .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    access.headers().forEach(request::header);
    return request;
  }

  private static Response response(HttpResponse<?> response, byte @Nullable [] bytes)
      throws IOException {
    InputStream in = new ByteArrayInputStream(bytes == null ? new byte[0] : bytes);
    JsonNode body;
    try {
      body =
          JSON.readTree(
              bytes != null && "gzip".equals(response.header("Content-Encoding"))
                  ? new GZIPInputStream(in, 1 << 16)
                  : in);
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
