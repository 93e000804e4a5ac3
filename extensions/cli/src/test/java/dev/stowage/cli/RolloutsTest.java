package dev.stowage.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What {@code place} and {@code explain} say of a manifest that changes a running workload. */
class RolloutsTest {
  @TempDir Path folder;

  private final List<String> objects = new ArrayList<>();

  private void node(String name, int cpus) {
    objects.add(
        "{kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %1$s}}, status: {capacity: {cpu: %s, pods: 20}}}"
            .formatted(name, cpus));
  }

  private static String spec(int cpus, String container, String more) {
    return "{containers: [{name: c, image: x, resources: {requests: {cpu: %s}}, %s}], %s}"
        .formatted(cpus, container, more)
        .replace(", }", "}");
  }

  private void running(String kind, String name, String spec) {
    objects.add(
        "{kind: Pod, metadata: {name: %s, uid: u, labels: {app: web, pod-template-hash: h}, ownerReferences: [{kind: %s, name: %s, controller: true}]}, spec: %s}"
            .formatted(name, kind, kind.equals("ReplicaSet") ? "web-h" : "web", spec));
  }

  private void running(String kind, int count, int cpus, String node) {
    for (int i = 0; i < count; i++) {
      running(
          kind,
          (kind.equals("StatefulSet") ? "web-" : "old-" + node) + i,
          spec(cpus, "", "nodeName: " + node));
    }
  }

  private void manifest(String kind, String fields, String spec) {
    objects.add(
        "{kind: %s, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}, spec: %s}, %s}}"
            .formatted(kind, spec, fields));
  }

  private Run run(Object... command) throws IOException {
    Path file =
        Files.writeString(folder.resolve("in.yaml"), "---\n" + String.join("\n---\n", objects));
    return Run.of(Stream.concat(Stream.of(command), Stream.of("-f", file, "-o", "json")).toArray());
  }

  private JsonNode json(Object... command) throws IOException {
    Run run = run(command);
    assertThat(run.status()).as(run.err()).isZero();
    return KubeClient.JSON.readTree(run.out());
  }

  /** Each pod's node or reason, and its caveats. */
  private static String outcomes(JsonNode result) {
    return result
        .get("containers")
        .valueStream()
        .map(
            row ->
                row.path("machine").asString(row.at("/reason/code").asString(""))
                    + row.get("caveats").findValuesAsString("code").stream()
                        .map(code -> "?" + code)
                        .collect(joining()))
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "4 | 64 | ''                                                | insufficient-cpu rollout-stalled",
        "4 | 2  | ''                                                | n insufficient-cpu",
        "5 | 2  | ''                                                | n n",
        "4 | 2  | strategy: {type: Recreate}                        | n n",
        "4 | 2  | strategy: {rollingUpdate: {maxUnavailable: 1}}    | n n",
        "4 | 2  | strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}} | n n",
        "4 | 64 | strategy: {rollingUpdate: {maxSurge: 100%}}       | insufficient-cpu insufficient-cpu",
        "4 | 64 | paused: true                                      | ''"
      })
  void aDeploymentKeepsToItsSurgeAndUnavailability(
      int nodeCpus, int cpus, String fields, String expected) throws IOException {
    node("n", nodeCpus);
    running("ReplicaSet", 2, 1, "n");
    manifest("Deployment", fields, spec(cpus, "", ""));

    assertThat(outcomes(json("place"))).isEqualTo(expected);
    assertThat(outcomes(json("place", "--together"))).isEqualTo(expected);
  }

  @Test
  void onceItIsOverTheOldPodsRoomIsFree() throws IOException {
    node("n", 7);
    running("ReplicaSet", 2, 3, "n");
    manifest("Deployment", "replicas: 2", spec(1, "", ""));
    objects.add("{kind: Pod, metadata: {name: next}, spec: " + spec(5, "", "") + "}");

    assertThat(outcomes(json("place"))).isEqualTo("n n n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "args: [a, b], env: [{name: K, value: '1'}] | nodeSelector: {kubernetes.io/hostname: n}, hostNetwork: false | ''",
        "args: [a, b], env: [{name: K, value: '2'}] | nodeSelector: {kubernetes.io/hostname: n} | n",
        "args: [b, a], env: [{name: K, value: '1'}] | nodeSelector: {kubernetes.io/hostname: n} | n",
        "args: [a, b], env: [{name: K, value: '1'}] | '' | n"
      })
  void anyChangeCountsButWhatTheClusterAdded(String container, String more, String expected)
      throws IOException {
    node("n", 4);
    running(
        "ReplicaSet",
        "old",
        spec(
                1,
                "args: [a, b], imagePullPolicy: Always, env: [{name: INJECTED}, {name: K, value: '1'}]",
                "nodeName: n, nodeSelector: {kubernetes.io/hostname: n}, tolerations: [{operator: Exists}]")
            .replace("cpu: 1", "cpu: 1000m"));
    manifest("Deployment", "replicas: 1", spec(1, container, more));

    assertThat(outcomes(json("place"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"tolerations: [{operator: Exists}] | ''", "'' | n"})
  void theStoredTemplateDecidesWhereTheDumpHasIt(String more, String expected) throws IOException {
    node("n", 4);
    running("ReplicaSet", "resized", spec(2, "", "nodeName: n"));
    manifest(
        "Deployment",
        "replicas: 1",
        spec(
            1,
            "imagePullPolicy: Always",
            "dnsPolicy: ClusterFirst, tolerations: [{operator: Exists}]"));
    objects.add(objects.remove(objects.size() - 1).replace("{name: web}", "{name: web, uid: u}"));
    manifest("Deployment", "replicas: 1", spec(1, "", more));

    assertThat(outcomes(json("place"))).isEqualTo(expected);
  }

  @Test
  void anAnswerThatDependsOnWhichOldPodGoesSaysSo() throws IOException {
    node("large", 2);
    node("small", 1);
    running("ReplicaSet", 1, 1, "large");
    running("ReplicaSet", 1, 1, "small");
    manifest(
        "Deployment",
        "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}",
        spec(2, "", ""));

    assertThat(outcomes(json("place"))).isEqualTo("insufficient-cpu?rollout rollout-stalled");
  }

  @Test
  void aRolloutThatIsAlreadyStuckStaysSo() throws IOException {
    node("n", 3);
    running("ReplicaSet", 2, 1, "n");
    running("ReplicaSet", "surge", spec(2, "", ""));
    objects.add(
        objects.remove(objects.size() - 1).replace("hash: h", "hash: i").replace("web-h", "web-i"));
    manifest("Deployment", "replicas: 2", spec(2, "", ""));

    assertThat(outcomes(json("place"))).isEqualTo("insufficient-cpu rollout-stalled");
  }

  @Test
  void theSurgeCountsAgainstAQuota() throws IOException {
    node("n", 10);
    objects.add("{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}");
    running("ReplicaSet", 2, 1, "n");
    manifest("Deployment", "replicas: 2", spec(2, "", ""));
    assertThat(outcomes(json("place"))).isEqualTo("quota-exceeded rollout-stalled");

    manifest("Deployment", "strategy: {rollingUpdate: {maxUnavailable: 1}}", spec(2, "", ""));
    assertThat(outcomes(json("place"))).isEqualTo("n n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "replicas: 3 | web-2 web-1 web-0 | n insufficient-cpu rollout-stalled",
        "replicas: 2 | web-1 web-0 | n n",
        "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}} | web-2 | n",
        "replicas: 3, updateStrategy: {type: OnDelete} | '' | ''"
      })
  void aStatefulSetIsReplacedFromTheTop(String fields, String names, String expected)
      throws IOException {
    node("n", 4);
    running("StatefulSet", 3, 1, "n");
    manifest("StatefulSet", fields, spec(2, "", ""));
    JsonNode result = json("place");

    assertThat(String.join(" ", result.findValuesAsString("container")).replace("default/", ""))
        .isEqualTo(names);
    assertThat(outcomes(result)).isEqualTo(expected);
  }

  @Test
  void aReplicaGetsTheClaimThatItsOldSelfHad() throws IOException {
    node("m", 8);
    node("n", 2);
    String mount = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";
    objects.add(
        "{kind: PersistentVolumeClaim, metadata: {name: data, uid: c}, spec: {volumeName: pv, accessModes: [ReadWriteOncePod]}}");
    objects.add(
        "{kind: PersistentVolume, metadata: {name: pv}, spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n]}]}]}}}}");
    running("StatefulSet", "web-0", spec(1, "", "nodeName: n, " + mount));
    manifest("StatefulSet", "replicas: 1", spec(2, "", mount));

    assertThat(outcomes(json("place"))).isEqualTo("n");
    assertThat(json("explain").at("/containers/0/chosen").asString()).isEqualTo("n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "maxUnavailable: 1 | a insufficient-cpu rollout-stalled",
        "maxUnavailable: 2 | a insufficient-cpu c",
        "maxUnavailable: 0, maxSurge: 1 | insufficient-cpu rollout-stalled rollout-stalled"
      })
  void aDaemonSetGoesNodeByNode(String strategy, String expected) throws IOException {
    Stream.of("a", "b", "c").forEach(name -> node(name, 2));
    objects.add("{kind: Pod, metadata: {name: other}, spec: " + spec(1, "", "nodeName: b") + "}");
    Stream.of("a", "b", "c").forEach(node -> running("DaemonSet", 1, 1, node));
    manifest("DaemonSet", "updateStrategy: {rollingUpdate: {" + strategy + "}}", spec(2, "", ""));

    assertThat(outcomes(json("place"))).isEqualTo(expected);
  }

  @Test
  void nodesAreBoughtForOneThatStalls() throws IOException {
    node("n", 4);
    running("ReplicaSet", 2, 1, "n");
    manifest("Deployment", "replicas: 2", spec(4, "", ""));
    Path types =
        Files.writeString(
            folder.resolve("types.csv"), "type,cpu,memory_mb,price_per_hour\nm,8,8192,1\n");
    JsonNode result = json("place", "--machine-types", types);

    assertThat(outcomes(result)).matches("(\\S*m\\S+\\?rollout) \\1");
    assertThat(result.at("/summary/resources/cpu/reserved").asInt()).isEqualTo(8000);
  }

  @Test
  void aStrategyThatCannotBeReadIsNamed() throws IOException {
    node("n", 4);
    running("ReplicaSet", 1, 1, "n");
    manifest("Deployment", "strategy: {rollingUpdate: {maxSurge: lots}}", spec(2, "", ""));

    assertThat(run("place").err()).contains("Deployment default/web", "maxSurge: 'lots' is not");
  }
}
