package dev.stowage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** A validating webhook on loopback, with the API server's own certificate. */
final class Webhook implements AutoCloseable {
  private static final String HOOKS =
      "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

  interface Verdict {
    /** The code with which a request about a pod is refused, or 0. */
    int on(String pod) throws InterruptedException;
  }

  final Multiset<String> asked = ConcurrentHashMultiset.create();

  private final KubeClient admin;
  private final HttpsServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Webhook(ControlPlane plane, String resource, Verdict verdict) throws Exception {
    admin = plane.admin();
    Config keys = Config.empty();
    keys.setClientCertFile(plane.certificate().toString());
    keys.setClientKeyFile(plane.certificate().resolveSibling("apiserver.key").toString());
    keys.setClientKeyAlgo("RSA");
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(SSLUtils.sslContext(keys)));
    server.setExecutor(threads);
    server.createContext("/", exchange -> answer(exchange, verdict));
    server.start();
    admin.call(
        "POST",
        HOOKS,
        """
        {"metadata": {"name": "test"}, "webhooks": [{"name": "test.example.com", "sideEffects": "None",
          "admissionReviewVersions": ["v1"], "timeoutSeconds": 30,
          "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["%s"]}],
          "clientConfig": {"url": "https://127.0.0.1:%s/", "caBundle": "%s"}}]}
        """
            .formatted(
                resource,
                server.getAddress().getPort(),
                Base64.getEncoder().encodeToString(Files.readAllBytes(plane.certificate()))));
  }

  private void answer(HttpExchange exchange, Verdict verdict) throws IOException {
    try (exchange) {
      JsonNode request =
          KubeClient.JSON.readTree(exchange.getRequestBody().readAllBytes()).get("request");
      asked.add(request.get("name").asString());
      int code = verdict.on(request.get("name").asString());
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, 0);
      exchange
          .getResponseBody()
          .write(
              """
              {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
               "response": {"uid": %s, "allowed": %s, "status": {"code": %s, "message": "not now"}}}
              """
                  .formatted(request.get("uid"), code == 0, code)
                  .getBytes(UTF_8));
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    admin.call("DELETE", HOOKS, null);
    server.stop(0);
    threads.shutdownNow();
  }
}
