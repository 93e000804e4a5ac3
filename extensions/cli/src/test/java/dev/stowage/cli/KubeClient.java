package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.time.Duration.ofMinutes;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The tests' own client, which shares no code with the scheduler's. */
final class KubeClient {
  static final JsonMapper JSON = new JsonMapper();

  final HttpClient http;
  private final String url;
  private final String token;

  KubeClient(String url, Path certificates, String token)
      throws IOException, GeneralSecurityException {
    this.url = url;
    this.token = token;
    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    try (InputStream in = Files.newInputStream(certificates)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("c" + trusted.size(), each);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(trusted);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    http = HttpClient.newBuilder().sslContext(tls).version(HttpClient.Version.HTTP_1_1).build();
  }

  HttpResponse<String> send(String method, String path, Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(ofMinutes(1))
            .header("Authorization", "Bearer " + token)
            .header(
                "Content-Type",
                method.equals("PATCH") ? "application/merge-patch+json" : "application/json")
            .method(
                method, HttpRequest.BodyPublishers.ofString(body == null ? "" : body.toString()))
            .build();
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  JsonNode call(String method, String path, Object body) {
    HttpResponse<String> response = send(method, path, body);
    checkState(response.statusCode() < 300, "%s %s: %s", method, path, response.body());
    return JSON.readTree(response.body());
  }

  List<JsonNode> list(String path) {
    return call("GET", path, null).path("items").valueStream().toList();
  }

  /** One line for each change from now on, with little but the object's name. */
  InputStream watchNames(String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path + "&watch=true"))
            .header("Authorization", "Bearer " + token)
            .header("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
            .build();
    return http.send(request, HttpResponse.BodyHandlers.ofInputStream()).body();
  }

  void addNode(String name, String cpu, String zone) {
    call(
        "POST",
        "/api/v1/nodes",
        """
        {"metadata": {"name": "%s", "labels": {"kubernetes.io/hostname": "%1$s", "topology.kubernetes.io/zone": "%s"}},
         "status": {"allocatable": {"cpu": "%s", "memory": "128Gi", "pods": "110"}}}
        """
            .formatted(name, zone, cpu));
  }

  static ObjectNode pod(String name, String scheduler, int milliCpu) {
    return (ObjectNode)
        JSON.readTree(
            """
            {"metadata": {"name": "%s", "namespace": "default"},
             "spec": {"schedulerName": "%s", "containers": [{"name": "main", "image": "app",
               "resources": {"requests": {"cpu": "%sm", "memory": "500Mi"}}}]}}
            """
                .formatted(name, scheduler, milliCpu));
  }

  JsonNode add(JsonNode pod) {
    return call(
        "POST", "/api/v1/namespaces/" + pod.at("/metadata/namespace").asString() + "/pods", pod);
  }
}
