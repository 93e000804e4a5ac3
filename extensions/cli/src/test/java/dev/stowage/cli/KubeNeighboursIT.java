package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** {@code stowage kube} beside what else a cluster has: a scheduler, webhooks, and other APIs. */
class KubeNeighboursIT extends KubeFixture {
  private static ObjectNode urgent(String scheduler, int milliCpu) {
    ObjectNode pod = KubeClient.pod("urgent", scheduler, milliCpu);
    pod.withObject("/spec").put("priorityClassName", "high");
    return pod;
  }

  @Test
  void roomThatKubeSchedulerFreesForAPodIsNotFilledAgain() throws Exception {
    admin().addNode("n", "4", "z");
    Stream.of("a", "b").forEach(name -> addRunning(pod(name, 2000), "n"));
    Process theirs = plane.startKubeScheduler("default-scheduler", 50);
    try {
      schedule();
      admin().add(urgent("default-scheduler", 4000));
      eventually(
          () ->
              assertThat(get("urgent").at("/status/nominatedNodeName").asString(""))
                  .isEqualTo("n"));
      admin().call("DELETE", PODS + "/a?gracePeriodSeconds=0", null);
      admin().add(pod("again", 2000));
      eventually(() -> assertThat(fate(get("again"))).isNotBlank());
      assertThat(fate(get("again"))).startsWith("Unschedulable no-room").contains("nominated");

      admin().call("DELETE", PODS + "/b?gracePeriodSeconds=0", null);
      expect("urgent", "n");
    } finally {
      theirs.destroyForcibly().onExit().join();
    }
  }

  @Test
  void podGroupsDeclareGangsWhoseSucceededMembersCount() throws Exception {
    admin().addNode("n", "4", "z");
    for (String api : List.of("scheduling.x-k8s.io/v1alpha1", "scheduling.volcano.sh/v1beta1")) {
      plane.apply(
          """
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: podgroups.%1$s, annotations: {api-approved.kubernetes.io: unapproved}}
          spec:
            group: %1$s
            scope: Namespaced
            names: {kind: PodGroup, plural: podgroups}
            versions: [{name: %2$s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
          """
              .formatted(api.replaceFirst("/.*", ""), api.replaceFirst(".*/", "")));
      String group =
          "{\"apiVersion\": \"%s\", \"kind\": \"PodGroup\", \"metadata\": {\"name\": \"%s\"}, \"spec\": {\"minMember\": 2}}"
              .formatted(api, api.contains("volcano") ? "spark" : "train");
      eventually(
          () ->
              assertThat(
                      admin()
                          .send("POST", "/apis/" + api + "/namespaces/default/podgroups", group)
                          .statusCode())
                  .isEqualTo(201));
    }
    admin().add(pod("alone", 0, "scheduling.x-k8s.io/pod-group", "missing"));
    KubeProcess withoutTheFlag = schedule();
    expect("alone", "n");
    withoutTheFlag.close();

    String[] train = {"scheduling.x-k8s.io/pod-group", "train"};
    ObjectNode driver = pod("driver", 100);
    driver.withObject("/metadata/annotations").put("scheduling.k8s.io/group-name", "spark");
    Stream.of(driver, pod("w0", 1000, train)).forEach(admin()::add);
    schedule("--pod-groups");
    expect("driver", "Waiting gang-incomplete: gang default/spark has 1 of its 2");
    expect("w0", "Waiting gang-incomplete: gang default/train has 1 of its 2");

    admin().add(pod("w1", 1000, train));
    expect("w0", "n");
    expect("w1", "n");
    admin().call("PATCH", PODS + "/w0/status", "{\"status\": {\"phase\": \"Succeeded\"}}");
    admin().call("PATCH", PODS + "/w1/status", "{\"status\": {\"phase\": \"Failed\"}}");
    admin().add(pod("retry", 4000, train));
    expect("retry", "n");
  }

  @Test
  void aVictimThatAWebhookOrTwoBudgetsKeepIsPassedOver() throws Exception {
    Stream.of("a", "b", "c").forEach(node -> admin().addNode(node, "2", "z"));
    addRunning(pod("plain", 2000), "a");
    addRunning(pod("x-hooked", 2000), "b");
    addRunning(pod("x-twice", 2000, "app", "twice"), "c");
    for (String name : List.of("one", "two")) {
      plane.kubectl(
          "create",
          "pdb",
          name,
          "--namespace=default",
          "--selector=app=twice",
          "--min-available=0");
    }
    try (Webhook hook =
        new Webhook(plane, "pods/eviction", pod -> pod.equals("x-hooked") ? 429 : 0)) {
      admin().add(urgent("stowage", 2000));
      int port = ControlPlane.freePort();
      schedule("--listen=127.0.0.1:" + port);

      eventually(() -> assertThat(terminating()).containsExactly("plain"));
      assertThat(hook.asked.count("x-hooked")).isOne();
      assertThat(fetch(port, "/metrics"))
          .contains("stowage_requests_seconds_count{call=\"try-eviction\",outcome=\"refused\"} 2")
          .doesNotContain("outcome=\"unknown\"");
    }
  }

  @Test
  void behindASlowWebhookWritesAndTheLeaseGrow() throws Exception {
    admin().addNode("n", "2", "z");
    Webhook.Verdict slowly =
        pod -> {
          Thread.sleep(3000);
          return 0;
        };
    try (Webhook hook = new Webhook(plane, "pods/binding", slowly)) {
      admin().add(pod("p", 100));
      schedule();

      expect("p", "n");
      assertThat(hook.asked).contains("p");
      assertThat(
              admin()
                  .call("GET", LEASES + "/stowage", null)
                  .at("/spec/leaseDurationSeconds")
                  .asInt())
          .isEqualTo(39);
    }
  }

  private static Path changed(String server, String from, String to) throws IOException {
    Path file = plane.adminKubeconfig();
    return Files.writeString(
        file, Files.readString(file).replace("127.0.0.1", server).replace(from, to));
  }

  @Test
  void itActsAsTheUserThatTheKubeconfigNames() throws Exception {
    KubeProcess scheduler =
        scheduleWith(changed("127.0.0.1", "{token:", "{as: nobody, as-groups: [guests], token:"));
    assertThat(scheduler.status()).isEqualTo(2);
    assertThat(scheduler.log()).contains("does not allow these credentials to list nodes");
  }

  @Test
  void theCertificateIsCheckedForTheKubeconfigsServerName() throws Exception {
    // The certificate is for kubernetes.default and 127.0.0.1, and not for localhost.
    KubeProcess wrong = scheduleWith(changed("localhost", "{server:", "{server:"));
    assertThat(wrong.status()).isEqualTo(2);
    assertThat(wrong.log()).contains("is not trusted");

    admin().addNode("n", "2", "z");
    admin().add(pod("p", 100));
    scheduleWith(changed("localhost", "{server:", "{tls-server-name: kubernetes.default, server:"));
    expect("p", "n");
  }
}
