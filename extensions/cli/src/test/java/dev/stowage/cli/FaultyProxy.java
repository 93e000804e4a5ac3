package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands before a test's API server, and spoils requests by turns. */
final class FaultyProxy implements AutoCloseable {
  enum Fault {
    THROTTLED,
    REQUEST_LOST,
    REPLY_LOST,
    WATCH_EXPIRED
  }

  final Multiset<Fault> faults = ConcurrentHashMultiset.create();
  private final ControlPlane plane;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger binds = new AtomicInteger();

  FaultyProxy(ControlPlane plane) throws IOException {
    this.plane = plane;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            handle(exchange);
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handle(HttpExchange exchange) throws IOException, InterruptedException {
    String target = exchange.getRequestURI().toString();
    int turn = target.contains("/binding") ? binds.incrementAndGet() % 25 : 0;
    if (turn == 5) {
      faults.add(Fault.THROTTLED);
      exchange.getResponseHeaders().set("Retry-After", "1");
      exchange.sendResponseHeaders(429, -1);
      return;
    }
    if (turn == 10) {
      faults.add(Fault.REQUEST_LOST);
      exchange.sendResponseHeaders(504, -1);
      return;
    }
    HttpResponse<InputStream> response = forward(exchange);
    try (InputStream body = response.body()) {
      if (turn == 15) {
        faults.add(Fault.REPLY_LOST);
        return;
      }
      exchange.sendResponseHeaders(response.statusCode(), 0);
      if (target.contains("watch=true")) {
        relayWatch(
            new BufferedReader(new InputStreamReader(body, UTF_8)), exchange.getResponseBody());
      } else {
        body.transferTo(exchange.getResponseBody());
      }
    }
  }

  private HttpResponse<InputStream> forward(HttpExchange exchange)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(plane.url() + exchange.getRequestURI()))
            .method(
                exchange.getRequestMethod(),
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
    for (String header : List.of("Authorization", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(header, List.of())
          .forEach(value -> request.header(header, value));
    }
    return plane.admin().http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
  }

  /** After a few events it ends as the API server ends a watch whose version is too old. */
  private void relayWatch(BufferedReader events, OutputStream out) throws IOException {
    out.flush();
    for (int i = 0; i < 30; i++) {
      String event = events.readLine();
      if (event == null) {
        return;
      }
      out.write((event + "\n").getBytes(UTF_8));
      out.flush();
    }
    faults.add(Fault.WATCH_EXPIRED);
    out.write(
        """
        {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired", "message": "too old resource version"}}
        """
            .getBytes(UTF_8));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
