package dev.stowage.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.core.Verdict;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ServiceClass;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestReaderTest {
  private static final String NODES =
      """
      kind: NodeList
      items:
      - metadata: {name: a, labels: {zone: x}}
        status: &size {capacity: {cpu: 4, memory: 8Gi, pods: 10}}
      - metadata: {name: b, labels: {zone: y}}
        spec: {unschedulable: yes}
        status: *size
      - metadata: {name: c}
        spec: {taints: [{key: team, effect: NoSchedule}]}
        status: {<<: *size}
      """;
  private static final String SPEC = "containers: [{name: main, image: app}]";
  private static final String TEMPLATE = "template: {spec: {" + SPEC + "}}";

  private final List<String> warnings = new ArrayList<>();

  private Manifests read(String... documents) {
    return new ManifestReader(warnings::add)
        .read(
            "in.yaml", new ByteArrayInputStream(String.join("\n---\n", documents).getBytes(UTF_8)))
        .finish();
  }

  private static String object(String kind, String metadata, String rest) {
    return "kind: %s\nmetadata: {%s}\n%s".formatted(kind, metadata, rest);
  }

  private static List<String> names(Manifests manifests) {
    return manifests.pending().stream().map(Request::name).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "Deployment => spec: {%s} => w-0",
        "Deployment => spec: {replicas: 0, %s} => ''",
        "ReplicaSet => spec: {replicas: 2, %s} => w-0 w-1",
        "StatefulSet => spec: {replicas: 2, %s} => w-0 w-1",
        "StatefulSet => spec: {ordinals: {start: 5}, %s} => w-5",
        "DaemonSet => spec: {%s} => w-a w-b",
        "Job => spec: {parallelism: 5, completions: 2, %s} => w-0 w-1",
        "Job => spec: {parallelism: 5, completions: 3, %s}%nstatus: {succeeded: 2} => w-0",
        "Job => spec: {%s}%nstatus: {conditions: [{type: Failed, status: \"True\"}]} => ''",
        "CronJob => spec: {jobTemplate: {spec: {parallelism: 2, %s}}} => w-0 w-1"
      })
  void workloadsExpandToPods(String kind, String rest, String expected) {
    Manifests manifests = read(object(kind, "name: w", rest.formatted(TEMPLATE)), NODES);
    assertThat(String.join(" ", names(manifests)).replace("default/", "")).isEqualTo(expected);
    assertThat(manifests.toCluster(Cluster.builder()).preview(manifests.pending(), "kubernetes"))
        .allMatch(Outcome::isAccepted);
  }

  @Test
  void aDumpedWorkloadAddsOnlyThePodsThatItLacks() {
    String owned = "ownerReferences: [{kind: %s, name: %s, controller: true}]";
    Manifests manifests =
        read(
            NODES,
            object("Deployment", "name: web", "spec: {replicas: 3, " + TEMPLATE + "}"),
            object(
                "ReplicaSet",
                "name: web-abc, " + owned.formatted("Deployment", "web"),
                "spec: {replicas: 3, " + TEMPLATE + "}"),
            object(
                "Pod",
                "name: web-abc-1, labels: {pod-template-hash: abc}, "
                    + owned.formatted("ReplicaSet", "web-abc"),
                "spec: {nodeName: a, " + SPEC + "}"),
            object("StatefulSet", "name: db", "spec: {replicas: 2, " + TEMPLATE + "}"),
            object(
                "Pod",
                "name: db-0, " + owned.formatted("StatefulSet", "db"),
                "spec: {nodeName: a, " + SPEC + "}"),
            object("DaemonSet", "name: log", "spec: {" + TEMPLATE + "}"),
            object(
                "Pod",
                "name: log-x, " + owned.formatted("DaemonSet", "log"),
                "spec: {nodeName: a, " + SPEC + "}"));
    assertThat(names(manifests))
        .containsExactly("default/web-0", "default/web-1", "default/db-1", "default/log-b");
    assertThat(manifests.pending().get(0).labels()).containsEntry("pod-template-hash", "abc");
  }

  @Test
  void replicaSetsStandInForAnAbsentDeployment() {
    String owned = "ownerReferences: [{kind: Deployment, name: web, controller: true}]";
    Manifests manifests =
        read(
            object("ReplicaSet", "name: web-a, " + owned, "spec: {replicas: 2, " + TEMPLATE + "}"),
            object("ReplicaSet", "name: web-b, " + owned, "spec: {" + TEMPLATE + "}"));
    assertThat(names(manifests)).containsExactly("default/web-0", "default/web-1", "default/web-2");
  }

  @Test
  void thousandthsOfAByteAreLikelyAMistake() {
    read(object("Pod", "name: p", "spec: {containers: [{resources: {requests: {memory: 512m}}}]}"));
    assertThat(warnings).singleElement().asString().contains("a few bytes of memory", "default/p");
  }

  @Test
  void unknownFieldsAreFoundAtAnyDepth() {
    read(
        object(
            "Deployment",
            "name: w",
            "spec: {replica: 5, template: {spec: {"
                + SPEC
                + ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {app: w}}]}}}"));
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith(
            "its unknown field spec.replica is not modelled, its unknown field spec.template.spec.topologySpreadConstraints.labelSelector.app is not modelled");
  }

  @Test
  void itemsMayComeBeforeTheirKindOrBelongToAnotherKind() {
    Manifests manifests =
        read(
            "items: [{metadata: {name: p}, spec: {" + SPEC + "}}]\nkind: PodList",
            "items: [tea]\nkind: Basket",
            "kind: Basket\nitems: [{kind: Pod}]");
    assertThat(names(manifests)).containsExactly("default/p");
    assertThat(warnings).containsExactly("other kinds passed over: 2 Basket");
  }

  @Test
  void priorityClassesOrderThePodsWhereverTheyAre() {
    Manifests manifests =
        read(
            object("Pod", "name: unknown", "spec: {priorityClassName: gone, " + SPEC + "}"),
            object("Pod", "name: usual", "spec: {" + SPEC + "}"),
            object("Pod", "name: high", "spec: {priorityClassName: high, " + SPEC + "}"),
            object("PriorityClass", "name: high", "value: 10"),
            object("PriorityClass", "name: usual", "value: 5\nglobalDefault: true"));
    assertThat(names(manifests))
        .containsExactly("default/high", "default/usual", "default/unknown");
    assertThat(warnings)
        .containsExactly("priority classes that are not in the input, taken as 0: gone");
  }

  @ParameterizedTest
  @CsvSource({"prod, others-anti-affinity", "test, ''"})
  void namespaceSelectorsSeeNamespaceLabels(String stage, String code) {
    String shy =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, namespaceSelector: {matchLabels: {stage: prod}}}]}}";
    Manifests manifests =
        read(
            NODES,
            object("Pod", "name: shy", "spec: {nodeName: a, " + shy + ", " + SPEC + "}"),
            object("Pod", "name: new, namespace: shop", "spec: {" + SPEC + "}"),
            object("Namespace", "name: shop, labels: {stage: " + stage + "}", ""));
    Verdict onA =
        manifests
            .toCluster(Cluster.builder())
            .explain(manifests.pending().get(0), "5")
            .verdicts()
            .get(0);
    assertThat(onA.reasons().stream().map(Reason::code).collect(Collectors.joining()))
        .isEqualTo(code);
  }

  @Test
  void aPodBeingResizedHoldsTheLargerOfItsSizes() {
    String pod =
        object(
            "Pod",
            "name: p",
            """
            spec: {nodeName: a, containers: [{name: main, resources: {requests: {cpu: 1, memory: 2Gi}}}]}
            status: {containerStatuses: [{name: main, resources: {requests: {cpu: 3, memory: 1Gi}}}]}""");
    assertThat(read(NODES, pod).toCluster(Cluster.builder()).machine("a").orElseThrow().reserved())
        .isEqualTo(Resources.ofUnits(3, 2048));
  }

  @Test
  void whatIsLeftOutIsSaid() {
    read(
        object(
            "Pod",
            "name: p",
            "spec: {nodeSelecter: {a: b}, volumes: [{name: v, persistentVolumeClaim: {claimName: data}}, {name: e, emptyDir: {}}], resourceClaims: [{name: gpu}], "
                + SPEC
                + "}"),
        object("Pod", "name: lost", "spec: {nodeName: gone, " + SPEC + "}"),
        object("Pod", "name: lost", "spec: {nodeName: gone, " + SPEC + "}"),
        object("Service", "name: s", ""),
        object("Job", "name: j", "apiVersion: batch.volcano.sh/v1alpha1"));
    assertThat(warnings)
        .containsExactly(
            "default/p: not judged in full: its resource claim gpu is not modelled",
            "default/p: not judged in full: its unknown field spec.nodeSelecter is not modelled",
            "default/p: not judged in full: its claim default/data is not in the input; if it exists, include persistentvolumeclaims, persistentvolumes and storageclasses in the dump",
            "pods passed over, as their nodes are not in the input: default/lost",
            "given more than once, so the last is used: Pod default/lost",
            "other kinds passed over: 1 Job.batch.volcano.sh, 1 Service");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      value = {
        "Pod => spec: {containers: [{resources: {limits: {memory: 2GB}}}]} => line 1, Pod default/x: spec.containers[0].resources.limits.memory: '2GB' is not a quantity",
        "Pod => spec: {containers: [{resources: {requests: {cpu: -1}}}]} => spec.containers[0].resources.requests.cpu: '-1' is negative",
        "Pod => spec: {containers: [{resources: {requests: {cpu: \"\"}}}]} => requests.cpu: ",
        "Pod => spec: {containers: [{resources: {requests: {cpu: 1e17}}}]} => the amount of cpu is too large",
        "Pod => spec: {containers: [{ports: [{hostPort: 70000}]}]} => spec.containers[0].ports[0]: port 70000 is not between",
        "Pod => spec: {containers: [{}], tolerations: [{effect: Never}]} => spec.tolerations[0].effect: 'Never' is not NoSchedule",
        "Pod => spec: {containers: {name: a}} => spec.containers: must be a list",
        "Pod => spec: {containers: [~]} => spec.containers: is missing",
        "Node => status: {allocatable: {cpu: lots}} => Node x: status.allocatable.cpu: 'lots' is not a quantity",
        "Deployment => spec: {replicas: many} => spec.replicas: 'many' is not a whole number",
        "Deployment => spec: {replicas: 2000000000, template: {spec: {containers: [{}]}}} => over the limit of 1000000 pods",
        "CronJob => spec: {jobTemplate: {spec: {template: {spec: {}}}}} => CronJob default/x: spec.jobTemplate.spec.template.spec.containers: is missing",
        "Pod => kind: Pod => line 3: the key 'kind' is repeated; is a --- missing",
        "Pod => spec: [a, b => line 3: bad YAML: ",
        "Pod => spec: &a {b: *a} => the alias *a has no finished anchor",
        "Pod => spec: {{ .Values.spec }} => render it first"
      })
  void badInputGetsItsFileObjectAndField(String kind, String rest, String message) {
    assertThatThrownBy(() -> read(object(kind, "name: x", rest)))
        .isInstanceOf(ManifestException.class)
        .hasMessageStartingWith("in.yaml, line ")
        .hasMessageContaining(message);
  }

  @Test
  void whatIsNoManifestIsRefused() {
    assertThatThrownBy(() -> read("id,cpu\nm,4"))
        .hasMessage("in.yaml, line 1: this is not a Kubernetes object, as it has no kind");
    assertThatThrownBy(() -> read("{\"kind\": \"List\",\n\"items\": ["))
        .hasMessageStartingWith("in.yaml, line 2: bad JSON: ");
  }

  @Test
  void limitsStopBombs() {
    String laughs =
        IntStream.range(1, 30)
            .mapToObj(i -> "a%s: &a%s [*a%s, *a%s]".formatted(i, i, i - 1, i - 1))
            .collect(Collectors.joining("\n", "a0: &a0 x\n", ""));
    String ladder =
        IntStream.range(1, 200)
            .mapToObj(i -> "a%s: &a%s [*a%s]".formatted(i, i, i - 1))
            .collect(Collectors.joining("\n", "a0: &a0 x\n", ""));
    assertThatThrownBy(() -> read(laughs)).hasMessageContaining("over the limit of 1000000 values");
    assertThatThrownBy(() -> read(ladder)).hasMessageContaining("over the limit of 100 levels");
    assertThatThrownBy(() -> read("a: " + "[".repeat(5000)))
        .hasMessageContaining("over the limit of 100 levels");
    assertThatThrownBy(() -> read("{\"a\": \"" + "x".repeat(17 << 20) + "\"}"))
        .hasMessageContaining("over the limit of 16 MB");
    assertThatThrownBy(() -> read("a: " + "x".repeat(3 << 20)))
        .hasMessageContaining("a line is over the limit of 2 MB");
  }

  @Test
  void foldersAreReadInAnyEncodingAndCombineWithMachines(@TempDir Path folder) throws IOException {
    Files.write(
        Files.createDirectory(folder.resolve("apps")).resolve("log.YML"),
        object("DaemonSet", "name: log", "spec: {" + TEMPLATE + "}")
            .getBytes(StandardCharsets.UTF_16));
    Files.writeString(
        folder.resolve("pod.json"),
        "\uFEFF{\"kind\": \"Pod\", \"metadata\": {\"name\": \"p\"},\r\n\t\"spec\": {\"containers\": [{}]}}");
    Files.writeString(folder.resolve("README.md"), "not: [yaml");

    Manifests manifests =
        new ManifestReader(warnings::add)
            .read(folder)
            .addMachines(List.of(Machine.of("m", Resources.ofUnits(1, 1))))
            .finish();

    assertThat(names(manifests)).containsExactly("default/log-m", "default/p");
    assertThat(manifests.machines().get(0).labels()).containsEntry("kubernetes.io/hostname", "m");
  }

  @ParameterizedTest
  @CsvSource({
    "online-boutique, 12",
    "kube-prometheus-node-exporter, 1",
    "cassandra, 3",
    "cockroachdb, 3",
    "vllm, 1",
    "descheduler-cronjob, 1",
    "kueue-job, 3",
    "nvidia-device-plugin, 1",
    "knative-eventing-webhook, 1"
  })
  void publicManifestsRead(String name, int pods) {
    Path file =
        Path.of(
            System.getProperty("stowage.root"),
            "..",
            "shared",
            "kubernetes",
            "manifests",
            name + ".yaml");
    assumeTrue(Files.exists(file), "the manifests are not in ../shared");
    Machine linux =
        Machine.builder("m", Resources.ofUnits(1, 1)).label("kubernetes.io/os", "linux").build();
    assertThat(
            new ManifestReader(warnings::add)
                .read(file)
                .addMachines(List.of(linux))
                .finish()
                .pending())
        .hasSize(pods);
    assertThat(warnings).noneMatch(warning -> warning.contains("unknown field"));
  }

  /** Two nodes in two zones, and a pod that mounts the claim {@code data}. */
  private Manifests withClaim(String metadata, String rest, String storage) {
    String node = "name: %s, labels: {topology.kubernetes.io/zone: %s}";
    String size = "status: {capacity: {cpu: 4, memory: 8Gi, pods: 10}}";
    String volumes = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";
    return read(
        object("Node", node.formatted("a", "east"), size),
        object("Node", node.formatted("b", "west"), size),
        object("Pod", "name: p", "spec: {" + SPEC + ", " + volumes + "}"),
        object("PersistentVolumeClaim", "name: data, " + metadata, rest),
        storage);
  }

  private static String claim(String field, String phase) {
    return "spec: {%s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\nstatus: {phase: %s}"
        .formatted(field, phase);
  }

  private static String volumeInTheEast(String name) {
    return object(
        "PersistentVolume",
        "name: " + name + ", labels: {topology.kubernetes.io/zone: east}",
        "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}");
  }

  private static List<String> refusals(Manifests manifests) {
    return manifests
        .toCluster(Cluster.builder())
        .explain(manifests.pending().get(0), "kubernetes")
        .verdicts()
        .stream()
        .flatMap(
            verdict ->
                verdict.reasons().stream().map(each -> verdict.machineId() + " " + each.code()))
        .toList();
  }

  @Test
  void aClaimWhoseVolumeIsNotInTheInputRefusesEveryNodeWithACaveat() {
    Manifests manifests =
        withClaim("uid: u", claim("volumeName: disk", "Bound"), volumeInTheEast("other"));

    assertThat(refusals(manifests))
        .containsExactlyInAnyOrder("a volume-missing", "b volume-missing");
    assertThat(manifests.caveats("default/p"))
        .extracting(Caveat::code)
        .containsExactly("volume-missing");
  }

  @ParameterizedTest
  @CsvSource({"uid: u, Lost", "deletionTimestamp: \"2025-01-01T00:00:00Z\", Bound"})
  void aClaimThatIsLostOrBeingDeletedRefusesEveryNode(String metadata, String phase) {
    Manifests manifests =
        withClaim(metadata, claim("volumeName: disk", phase), volumeInTheEast("disk"));

    assertThat(refusals(manifests))
        .containsExactlyInAnyOrder("a volume-claim-unusable", "b volume-claim-unusable");
  }

  @Test
  void aBoundVolumeRefusesTheNodesOutsideItsZone() {
    Manifests manifests =
        withClaim("uid: u", claim("volumeName: disk", "Bound"), volumeInTheEast("disk"));

    assertThat(refusals(manifests)).containsExactly("b volume-zone");
  }

  @Test
  void aStorageClassRefusesTheNodesOutsideItsAllowedTopologies() {
    String storageClass =
        """
        provisioner: disks.example.com
        volumeBindingMode: WaitForFirstConsumer
        allowedTopologies:
        - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [west]}]
        """;
    Manifests manifests =
        withClaim(
            "uid: u",
            claim("storageClassName: fast", "Pending"),
            object("StorageClass", "name: fast", storageClass));

    assertThat(refusals(manifests)).containsExactly("a volume-topology");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "containers: [{name: a}] => BEST_EFFORT => 0",
        "containers: [{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}] => GUARANTEED => 1000",
        "overhead: {cpu: 100m}, containers: [{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}] => GUARANTEED => 1100",
        "containers: [{name: a, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}, {name: b, resources: {limits: {cpu: 1}}}] => BURSTABLE => 3000",
        "containers: [{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, {name: b}] => BURSTABLE => 0",
        "initContainers: [{name: i, resources: {limits: {cpu: 4}}}], containers: [{name: a, resources: {limits: {cpu: 1}}}] => BURSTABLE => 4000",
        "resources: {limits: {cpu: 2, memory: 1Gi}}, containers: [{name: a}] => GUARANTEED => 2000"
      })
  void aPodHasItsLimitsAndItsClassOfService(String spec, ServiceClass expected, long milliCpu) {
    Request pod = read(NODES, object("Pod", "name: p", "spec: {" + spec + "}")).pending().get(0);

    assertThat(pod.serviceClass()).isEqualTo(expected);
    assertThat(pod.limits().milliCpu()).isEqualTo(milliCpu);
  }
}
