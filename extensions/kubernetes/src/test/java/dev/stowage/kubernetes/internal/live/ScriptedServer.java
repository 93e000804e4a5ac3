package dev.stowage.kubernetes.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.stowage.core.Cluster;
import dev.stowage.kubernetes.internal.control.Rules;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server on loopback that answers as a test says. */
final class ScriptedServer implements AutoCloseable {
  interface Script {
    void answer(HttpExchange exchange) throws IOException, InterruptedException;
  }

  final ApiServer api;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ScriptedServer(Script script) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            script.answer(exchange);
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort());
    api = new ApiServer(new Access("test", config));
  }

  /** With single quotes for double. */
  static void reply(HttpExchange exchange, int code, String json) throws IOException {
    exchange.sendResponseHeaders(code, 0);
    exchange.getResponseBody().write(json.replace('\'', '"').getBytes(UTF_8));
    exchange.getResponseBody().flush();
  }

  static Setup setup() {
    return new Setup(
        new Rules("stowage", "0", List.of(), true, ofSeconds(20)),
        List::of,
        true,
        Cluster::builder,
        null,
        false,
        1000,
        null,
        ofSeconds(60),
        null,
        line -> {});
  }

  @Override
  public void close() {
    api.close();
    server.stop(0);
    threads.shutdownNow();
  }
}
