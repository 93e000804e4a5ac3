package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One control plane for a class of tests, emptied after each, and what must hold on it. */
abstract class KubeFixture {
  static final Path ROOT = Path.of(System.getProperty("stowage.root"));
  static final String PODS = "/api/v1/namespaces/default/pods";
  static final String LEASES = "/apis/coordination.k8s.io/v1/namespaces/stowage/leases";

  @TempDir static Path folder;
  static ControlPlane plane;
  static String token;
  static Path policyJar;

  private final List<KubeProcess> processes = new ArrayList<>();
  private final Map<String, JsonNode> othersPods = new HashMap<>();

  @RegisterExtension
  final TestExecutionExceptionHandler showLogs =
      (context, failure) -> {
        processes.forEach(each -> System.err.println(each.log()));
        throw failure;
      };

  @BeforeAll
  static void startPlane() throws Exception {
    plane = new ControlPlane(Path.of(System.getProperty("stowage.kubernetes")), folder);
    token = plane.install(ROOT);
    plane.kubectl("create", "priorityclass", "high", "--value=1000");
    policyJar =
        PolicyJars.policy(
            folder,
            "Fullest",
            100,
            """
            if (request.labels().containsKey("cursed")) throw new IllegalStateException("cursed");
            return -machine.free().milliCpu();
            """);
  }

  @AfterAll
  static void stopPlane() {
    if (plane != null) {
      plane.close();
    }
  }

  @AfterEach
  void empty() {
    processes.forEach(KubeProcess::close);
    admin().list("/api/v1/pods").stream()
        .map(pod -> pod.at("/metadata/namespace").asString())
        .distinct()
        .forEach(
            each ->
                admin()
                    .call(
                        "DELETE",
                        "/api/v1/namespaces/" + each + "/pods?gracePeriodSeconds=0",
                        null));
    Stream.of("/api/v1/nodes", LEASES, "/api/v1/namespaces/default/events")
        .forEach(all -> admin().call("DELETE", all, null));
  }

  static KubeClient admin() {
    return plane.admin();
  }

  /** With the shipped permissions, and a policy from a jar. */
  KubeProcess schedule(Object... options) throws IOException {
    return scheduleWith(plane.kubeconfig(plane.url(), token), options);
  }

  KubeProcess scheduleWith(Path kubeconfig, Object... options) throws IOException {
    List<Object> all = Lists.newArrayList(options);
    if (all.stream().noneMatch(option -> option.toString().startsWith("--lease-duration"))) {
      all.add("--lease-duration=5");
    }
    all.addAll(List.of("--policy-path", policyJar, "--policy=100"));
    processes.add(new KubeProcess(ROOT, kubeconfig, all.toArray()));
    return Iterables.getLast(processes);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(ofSeconds(Long.getLong("stowage.patience", 90)))
        .pollInterval(ofMillis(200))
        .untilAsserted(assertion);
  }

  static ObjectNode pod(String name, int milliCpu, String... labels) {
    ObjectNode pod = KubeClient.pod(name, "stowage", milliCpu);
    for (int i = 0; i < labels.length; i += 2) {
      pod.withObject("/metadata/labels").put(labels[i], labels[i + 1]);
    }
    return pod;
  }

  static JsonNode get(String name) {
    return admin().call("GET", PODS + "/" + name, null);
  }

  static String nodeOf(JsonNode pod) {
    return pod.at("/spec/nodeName").asString("");
  }

  /** Its node, or else its condition's reason and message. */
  static String fate(JsonNode pod) {
    JsonNode condition = pod.at("/status/conditions/0");
    return nodeOf(pod).isEmpty()
        ? condition.path("reason").asString("") + " " + condition.path("message").asString("")
        : nodeOf(pod);
  }

  static void expect(String pod, String fate) {
    eventually(() -> assertThat(fate(get(pod))).as(pod).startsWith(fate));
  }

  static List<String> events(String pod) {
    return admin()
        .list("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name=" + pod)
        .stream()
        .map(event -> event.path("reason").asString() + " " + event.path("message").asString())
        .toList();
  }

  /** Ten nodes of 8 CPU, partly taken by another scheduler, and more pods than fit. */
  void crowd() {
    for (int i = 0; i < 10; i++) {
      admin().addNode("n" + i, "8", "z");
      ObjectNode theirs = KubeClient.pod("theirs-" + i, "default-scheduler", 1500);
      theirs.withObject("/spec").put("nodeName", i < 6 ? "n" + i : "");
      othersPods.put("theirs-" + i, admin().add(theirs));
    }
    Random random = new Random(1);
    for (int i = 0; i < 150; i++) {
      admin().add(pod("p" + i, 100 * (1 + random.nextInt(11))));
    }
  }

  /**
   * All that fit are bound, no node is over capacity, the rest say why, and others' are untouched.
   */
  void expectSettled() {
    eventually(
        () -> {
          List<JsonNode> pods = admin().list(PODS);
          Map<String, Long> free = new HashMap<>();
          admin()
              .list("/api/v1/nodes")
              .forEach(
                  node ->
                      free.put(
                          node.at("/metadata/name").asString(),
                          milliCpu(node.at("/status/allocatable"))));
          pods.forEach(
              pod -> free.computeIfPresent(nodeOf(pod), (node, was) -> was - requested(pod)));
          // Not an assertion, which would be tried again.
          checkState(Collections.min(free.values()) >= 0, "over capacity: %s", free);
          List<JsonNode> waiting = new ArrayList<>();
          for (JsonNode pod : pods) {
            JsonNode before = othersPods.get(pod.at("/metadata/name").asString());
            if (before != null) {
              assertThat(pod.get("metadata")).isEqualTo(before.get("metadata"));
            } else if (nodeOf(pod).isEmpty()) {
              waiting.add(pod);
              assertThat(requested(pod)).isGreaterThan(Collections.max(free.values()));
              assertThat(fate(pod))
                  .startsWith(
                      "Unschedulable no-room: 0/10 nodes can take it (10 insufficient-cpu)");
            }
          }
          assertThat(pods).hasSize(160);
          assertThat(waiting).isNotEmpty();
        });
  }

  private static long requested(JsonNode pod) {
    return milliCpu(pod.at("/spec/containers/0/resources/requests"));
  }

  private static long milliCpu(JsonNode resources) {
    String cpu = resources.path("cpu").asString();
    return cpu.endsWith("m") ? Long.parseLong(cpu.replace("m", "")) : 1000 * Long.parseLong(cpu);
  }

  static void addRunning(ObjectNode pod, String node) {
    pod.withObject("/spec").put("nodeName", node);
    admin().add(pod);
    admin()
        .call(
            "PATCH",
            PODS + "/" + pod.at("/metadata/name").asString() + "/status",
            """
        {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
        """);
  }

  static List<String> terminating() {
    return admin().list(PODS).stream()
        .filter(pod -> pod.get("metadata").has("deletionTimestamp"))
        .map(pod -> pod.at("/metadata/name").asString())
        .toList();
  }

  static String fetch(int port, String path) throws IOException {
    try (InputStream in = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
