package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code stowage kube} on a real API server, under the shipped RBAC. */
class KubeIT extends KubeFixture {
  @Test
  void itBindsAllThatFitsByAnOutsidePolicyAndEndsCleanly() throws Exception {
    crowd();
    int port = ControlPlane.freePort();
    KubeProcess scheduler = schedule("--listen=127.0.0.1:" + port);

    expectSettled();
    assertThat(fate(get("p0"))).as("the fullest node").isEqualTo("n0");
    eventually(() -> assertThat(events("p0")).containsExactly("Scheduled bound to n0"));
    assertThat(fetch(port, "/healthz") + fetch(port, "/readyz")).isEqualTo("ok\nok\n");
    eventually(
        () ->
            assertThat(fetch(port, "/metrics"))
                .contains(
                    "stowage_leader 1.0",
                    "stowage_pods_waiting{code=\"no-room\"} " + (150 - scheduler.binds()),
                    "stowage_requests_seconds_count{call=\"bind\",outcome=\"done\"} "
                        + scheduler.binds()));

    scheduler.signal("TERM");
    assertThat(scheduler.status()).isZero();
    assertThat(
            admin().call("GET", LEASES + "/stowage", null).at("/spec/holderIdentity").asString(""))
        .isEmpty();
  }

  @Test
  void aPodSaysWhyItWaitsAndIsTriedAgainWhenThatChanges() throws IOException {
    admin().addNode("small", "1", "z");
    ObjectNode gated = pod("gated", 100);
    gated.withArray("/spec/schedulingGates").addObject().put("name", "example.com/later");
    ObjectNode stateful = pod("stateful", 100);
    stateful
        .withArray("/spec/volumes")
        .addObject()
        .put("name", "data")
        .putObject("persistentVolumeClaim")
        .put("claimName", "disk");
    Stream.of(
            gated,
            stateful,
            pod("cursed", 100, "cursed", "yes"),
            pod("large", 2000),
            pod("plain", 100))
        .forEach(admin()::add);
    schedule();

    expect("plain", "small");
    expect(
        "large",
        "Unschedulable never-fits: 0/1 nodes can take it (1 insufficient-cpu). The nearest is small: needs 2 CPU");
    expect("stateful", "Unschedulable no-room: 0/1 nodes can take it (1 volume-claim-missing)");
    expect("cursed", "SchedulerError policy-failed: ");
    expect("gated", "SchedulingGated");
    eventually(
        () ->
            assertThat(events("large"))
                .singleElement()
                .asString()
                .startsWith("FailedScheduling never-fits"));

    admin().call("PATCH", PODS + "/gated", "{\"spec\": {\"schedulingGates\": null}}");
    admin().call("PATCH", PODS + "/cursed", "{\"metadata\": {\"labels\": null}}");
    expect("gated", "small");
    expect("cursed", "small");
    admin().addNode("big", "4", "z");
    expect("large", "big");
    assertThat(nodeOf(get("stateful"))).isEmpty();
  }

  @Test
  void preemptionKeepsToDisruptionBudgetsAndWaitsForItsVictim() throws Exception {
    Stream.of("a", "b", "c").forEach(node -> admin().addNode(node, "2", "z"));
    ObjectNode theirs = KubeClient.pod("theirs", "default-scheduler", 2000);
    addRunning(theirs, "c");
    addRunning(pod("old", 2000), "a");
    addRunning(pod("x-beside", 1000), "b");
    addRunning(pod("x-guarded", 1000, "app", "guarded"), "b");
    plane.kubectl(
        "create",
        "pdb",
        "guard",
        "--namespace=default",
        "--selector=app=guarded",
        "--min-available=1");
    admin()
        .call(
            "PATCH",
            "/apis/policy/v1/namespaces/default/poddisruptionbudgets/guard/status",
            """
        {"status": {"observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1}}
        """);
    ObjectNode urgent = pod("urgent", 2000);
    urgent.withObject("/spec").put("priorityClassName", "high");
    admin().add(urgent);
    KubeProcess first = schedule();

    expect("urgent", "Waiting preempting: room is held for it on a");
    eventually(
        () ->
            assertThat(get("urgent").at("/status/nominatedNodeName").asString("")).isEqualTo("a"));
    eventually(
        () ->
            assertThat(events("old"))
                .containsExactly("Preempted evicted for default/urgent in queue default"));
    assertThat(events("x-guarded"))
        .singleElement()
        .asString()
        .contains("EvictionRefused", "budget guard");

    first.signal("TERM");
    assertThat(first.status()).isZero();
    admin().add(pod("nothing", 0));
    schedule();

    eventually(() -> assertThat(nodeOf(get("nothing"))).isNotEmpty());
    assertThat(nodeOf(get("urgent"))).isEmpty();

    admin().call("DELETE", PODS + "/old?gracePeriodSeconds=0", null);
    expect("urgent", "a");
    assertThat(terminating()).isEmpty();
  }

  @Test
  void queuesComeFromLabelsOrNamespacesAndGangsStartWhole() throws Exception {
    admin().addNode("n", "10", "z");
    plane.kubectl("create", "namespace", "ads");
    Path queues =
        Files.writeString(
            folder.resolve("queues.yaml"),
            "queues:\n  - {name: ads, ceiling: {cpu: 2}}\n  - {name: default}\n");
    ObjectNode inAds = pod("first", 2000);
    inAds.withObject("/metadata").put("namespace", "ads");
    admin().add(inAds);
    String[] gang = {"stowage.dev/gang", "train", "stowage.dev/gang-size", "2"};
    admin().add(pod("worker-0", 3000, gang));
    admin().add(pod("lost", 100, "stowage.dev/queue", "nope"));
    KubeProcess scheduler = schedule("--queues", queues);

    expect("worker-0", "Waiting gang-incomplete: gang default/train has 1 of its 2 members");
    expect("lost", "Waiting unknown-queue: ");
    admin().add(pod("second", 1000, "stowage.dev/queue", "ads"));
    expect("second", "Waiting ceiling: ");

    admin().add(pod("worker-1", 3000, gang));
    expect("worker-0", "n");
    expect("worker-1", "n");

    Files.writeString(queues, "queues: [{name: ads, weight: heavy}]");
    eventually(() -> assertThat(scheduler.log()).contains("keeping the old queues", "weight"));
    assertThat(fate(get("second"))).startsWith("Waiting ceiling: ");
    Files.writeString(queues, "queues: [{name: ads}, {name: nope}]");
    expect("second", "n");
    expect("lost", "n");
  }

  @Test
  void aDryRunWritesNothing() throws IOException {
    crowd();
    List<JsonNode> before = admin().list(PODS);

    KubeProcess scheduler = schedule("--dry-run");

    eventually(
        () ->
            assertThat(scheduler.log())
                .contains("default/p0: would be bound to n0", ": would wait: no-room"));
    assertThat(admin().list(PODS)).isEqualTo(before);
    assertThat(admin().list(LEASES)).isEmpty();
    assertThat(admin().list("/api/v1/namespaces/default/events")).isEmpty();
  }

  private static void assertFails(KubeProcess scheduler, String... parts)
      throws InterruptedException {
    assertThat(scheduler.status()).isEqualTo(2);
    assertThat(scheduler.log()).hasLineCount(1).startsWith("stowage: ").contains(parts);
  }

  @Test
  void whatStopsItStartingIsSaidInOneLine() throws Exception {
    assertFails(
        schedule("--scheduler-name=other"),
        "does not allow",
        "get leases.coordination.k8s.io 'other' in stowage");
    assertFails(
        scheduleWith(plane.kubeconfig(plane.url(), "wrong")), "does not accept the credentials");
    assertFails(
        scheduleWith(plane.adminKubeconfig(), "--lease-namespace=nope"),
        "cannot take the lease",
        "\"nope\" not found");
  }
}
