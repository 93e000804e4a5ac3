package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code place --machine-types}. */
class BuyingTest {
  private static final String FULL_NODE =
      """
      kind: Node
      metadata: {name: old, labels: {kubernetes.io/hostname: old, kubernetes.io/os: linux}}
      status: {allocatable: {cpu: 500m, memory: 1Gi, pods: "3", ephemeral-storage: 10Gi}}
      """;
  private static final String TYPES =
      "type,cpu,memory_mb,price_per_hour\nsmall,2,4096,0.1\nlarge,8,16384,0.3\n";

  @TempDir Path folder;

  private static String deployment(int replicas, String requests, String more) {
    return """
        ---
        kind: Deployment
        metadata: {name: app}
        spec:
          replicas: %d
          template:
            metadata: {labels: {app: app}}
            spec: {containers: [{name: c, resources: {requests: {%s}}}], %s}
        """
        .formatted(replicas, requests, more);
  }

  private Run run(String types, String manifests, String output) throws IOException {
    return Run.withInput(
        FULL_NODE + manifests,
        false,
        "place",
        "-f",
        "-",
        "-o",
        output,
        "--machine-types",
        Files.writeString(folder.resolve("types.csv"), types));
  }

  private String bought(String types, String manifests) throws IOException {
    JsonNode buy = run(types, manifests, "json").json().get("buy");
    return buy.get("items")
            .valueStream()
            .map(item -> item.get("count") + " " + item.get("type").asString() + ", ")
            .collect(Collectors.joining())
        + buy.get("pricePerHour")
        + " an hour, "
        + buy.get("refused")
        + " refused";
  }

  @Test
  void buysTheCheapestMixAndNamesEachPodsMachine() throws IOException {
    Run run =
        run(TYPES, deployment(2, "cpu: 4", "nodeSelector: {kubernetes.io/os: linux}"), "table");

    assertThat(run.out())
        .containsPattern("default/app-1 +new-large-1")
        .contains("Placed 2 of 2", "To place 2 more, buy these for 0.3 an hour:\n  1  large  0.3");
  }

  @Test
  void buysNothingForWhatFits() throws IOException {
    assertThat(run(TYPES, deployment(2, "cpu: 100m", ""), "table").out())
        .contains("All of it fits");
  }

  @Test
  void eachNewNodeIsAHostOfItsOwn() throws IOException {
    String apart =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: app}}}]}}";

    assertThat(bought(TYPES, deployment(4, "cpu: 1", apart)))
        .isEqualTo("4 small, 0.4 an hour, 0 refused");
  }

  @Test
  void newNodesHaveThePresentOnesCapOnPodsAndStorage() throws IOException {
    assertThat(bought(TYPES, deployment(6, "cpu: 600m", "")))
        .isEqualTo("2 small, 0.2 an hour, 0 refused");
    assertThat(bought(TYPES, deployment(4, "cpu: 600m, ephemeral-storage: 6Gi", "")))
        .isEqualTo("4 small, 0.4 an hour, 0 refused");
  }

  @Test
  void daemonsTakeTheirShareWhetherKnownByTheirSetOrByAPod() throws IOException {
    String containers = "containers: [{name: c, resources: {requests: {cpu: 100m}}}]";
    String set = "---\nkind: DaemonSet\nmetadata: {name: d}\nspec: {template: {spec: {%s}}}\n";
    String pod =
        """
        ---
        kind: Pod
        metadata: {name: d-1, ownerReferences: [{kind: DaemonSet, name: d, controller: true}]}
        spec:
          nodeName: old
          %s
          affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
            {matchFields: [{key: metadata.name, operator: In, values: [old]}]}]}}}
        """;
    String app = deployment(1, "cpu: 2", "");

    assertThat(bought(TYPES, app)).startsWith("1 small");
    assertThat(bought(TYPES, app + set.formatted(containers))).startsWith("1 large");
    assertThat(bought(TYPES, app + pod.formatted(containers))).startsWith("1 large");
    assertThat(bought(TYPES, app + set.formatted(containers + ", nodeSelector: {disk: ssd}")))
        .startsWith("1 small");
  }

  @Test
  void labelsTaintsAndLimitsOfTypesHold() throws IOException {
    String types =
        """
        type,cpu,memory_mb,price_per_hour,labels,taints,max
        spot,2,4096,0.01,disk=ssd,spot=true:NoSchedule,
        plain,2,4096,0.1,,,
        ssd,2,4096,0.2,disk=ssd,,2
        """;
    String ssd = "nodeSelector: {disk: ssd}";

    assertThat(bought(types, deployment(3, "cpu: 2", ssd)))
        .isEqualTo("2 ssd, 0.4 an hour, 1 refused");
    assertThat(
            bought(
                types,
                deployment(3, "cpu: 2", ssd + ", tolerations: [{key: spot, operator: Exists}]")))
        .isEqualTo("3 spot, 0.03 an hour, 0 refused");
  }

  @Test
  void saysSoWhenNoTypeHelps() throws IOException {
    assertThat(run(TYPES, deployment(1, "cpu: 64", ""), "table").out())
        .contains("nothing to buy that would help", "No machine type suits 1 container:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cpu: 64||2 insufficient-cpu on small",
        "cpu: 8|nodeSelector: {disk: ssd}|2 selector-mismatch on large",
        "cpu: 8||1 max-reached on large"
      })
  void saysWhatTheNearestTypeLacks(String requests, String more, String expected)
      throws IOException {
    String types =
        "type,cpu,memory_mb,price_per_hour,max\nlarge,8,16384,0.3,1\nsmall,2,4096,0.1,\n";
    JsonNode why =
        run(types, deployment(2, requests, more == null ? "" : more), "json")
            .json()
            .at("/buy/unsuited/0");

    assertThat(
            why.get("containers")
                + " "
                + why.get("code").asString()
                + " on "
                + why.get("type").asString())
        .isEqualTo(expected);
  }

  @Test
  void replicasThatMustKeepApartGetMachinesOfTheirOwnSize() throws IOException {
    // Each pod of a StatefulSet is a shape of its own, so by arithmetic they could share a machine.
    String apart =
        deployment(
                3,
                "cpu: 2",
                "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: app}}}]}}")
            .replace("Deployment", "StatefulSet");
    String zoned =
        Stream.of("a", "b", "c")
            .map(
                zone ->
                    "small-%s,2,4096,0.1,zone=%1$s\nlarge-%1$s,8,16384,0.15,zone=%1$s\n"
                        .formatted(zone))
            .collect(Collectors.joining("", "type,cpu,memory_mb,price_per_hour,labels\n", ""));

    assertThat(bought(zoned, apart))
        .isEqualTo("1 small-a, 1 small-b, 1 small-c, 0.3 an hour, 0 refused");
    assertThat(run(zoned, apart, "table").err()).isEmpty();
    assertThat(run(TYPES, apart, "table").err()).contains("has no label zone");
  }

  @Test
  void aVendorsPriceListReadsAsItIs() throws IOException {
    String types =
        "Instance Type,vCPU,Memory (GiB),Price per hour,GPUs,GPU model\nsmall,2,3.5,$0.10,,\nlarge,8,14.3,$1.344,1,A10\n";

    assertThat(bought(types, deployment(1, "cpu: 1, memory: 3584Mi", "")))
        .startsWith("1 small, 0.1 an");
    assertThat(bought(types, deployment(1, "cpu: 1, memory: 3585Mi", "")))
        .startsWith("1 large, 1.344 an");
    assertThat(
            bought(types, deployment(1, "cpu: 1", "nodeSelector: {nvidia.com/gpu.product: A10}")))
        .startsWith("1 large");
    run(types.replace("$1.344", "1.344 €"), "", "table")
        .assertBadInput("line 3", "is in another currency");
  }

  @Test
  void aFlagIsNotTakenForAFile() {
    Run.of("explain", "-f", "a.yaml", "--machine-types", "b.csv")
        .assertBadInput("Unknown option", "--machine-types");
  }

  @Test
  void badInputNamesItsCause() throws IOException {
    run("type,cpu,memory_mb,price_per_hour,taints\na,1,1,1,spot\n", "", "table")
        .assertBadInput("line 2", "taints 'spot' must be such as");
    Run.onSamples("place", "--state", folder.resolve("s.db"), "--machine-types", "any")
        .assertBadInput("does not go with --state");
    assertThat(folder.resolve("s.db")).doesNotExist();
  }

  @Test
  void aVastRequestIsBoughtForLikeAnyOther() throws IOException {
    String types = "type,cpu,memory_mb,price_per_hour\nvast,2,8000000000000,1\n";
    assertThat(run(types, deployment(1, "memory: 1Ei", ""), "table").out())
        .contains("new-vast-1", "Placed 1 of 1");
  }

  private static String daemonSet(String spec) {
    return "---\nkind: DaemonSet\nmetadata: {name: agent}\nspec: {template: {metadata: {labels: {app: agent}}, spec: {%s}}}\n"
        .formatted(spec);
  }

  @Test
  void aNewNodesDaemonsHoldTheirPortsAndMeetAffinities() throws IOException {
    String port = "ports: [{containerPort: 9100, hostPort: 9100}]";
    String agent = daemonSet("containers: [{name: a, " + port + "}]");
    JsonNode clash =
        run(
                TYPES,
                agent + deployment(2, "cpu: 1", "").replace("name: c,", "name: c, " + port + ","),
                "json")
            .json();
    assertThat(clash.at("/buy/items")).isEmpty();
    assertThat(clash.at("/buy/unsuited/0/message").asString()).contains("9100");
    assertThat(clash.at("/together/status").asString()).isEqualTo("impossible");

    String beside =
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: agent}}}]}}";
    assertThat(
            run(TYPES, agent + deployment(2, "cpu: 2", beside), "json")
                .json()
                .at("/buy/items/0/count")
                .asInt())
        .isEqualTo(2);
  }

  @Test
  void aDaemonThatIsKnownOnlyByItsPodsKeepsItsSelectorAndTolerations() throws IOException {
    String pod =
        """
      ---
      kind: Pod
      metadata: {name: agent-1, ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]}
      spec: {nodeName: old, nodeSelector: {pool: gpu}, tolerations: [{key: gpu, operator: Exists}], containers: [{name: a, resources: {requests: {cpu: 2}}}]}
      """;
    String types = "type,cpu,memory_mb,price_per_hour,labels,taints\n%s,8,8192,1,pool=%s,%s\n";
    String work = pod + deployment(2, "cpu: 4", "tolerations: [{operator: Exists}]");
    assertThat(
            run(types.formatted("t", "gpu", "gpu:NoSchedule"), work, "json")
                .json()
                .at("/buy/items/0/count")
                .asInt())
        .isEqualTo(2);
    assertThat(
            run(types.formatted("t", "plain", ""), work, "json")
                .json()
                .at("/buy/items/0/count")
                .asInt())
        .isEqualTo(1);
  }

  @Test
  void itNeedsNoMachinesAndTypesMayHaveNamedResources() throws IOException {
    Path containers =
        Files.writeString(
            folder.resolve("c.csv"), "name,cpu,memory_mb,resource:fpga\na,1,1,1\nb,1,1,\n");
    Path types =
        Files.writeString(
            folder.resolve("t.csv"),
            "type,cpu,memory_mb,price_per_hour,resource:fpga\nplain,4,8,1,\nfpga,4,8,3,1\n");
    assertThat(Run.of("place", "--containers", containers, "--machine-types", types).out())
        .contains("1  fpga  3", "so this is the best")
        .doesNotContain("plain");
  }

  /** The output on one line, for a cluster that lacks the usual node and its low cap on pods. */
  private String orderFor(String types, String cluster) throws IOException {
    Path file = Files.writeString(folder.resolve("types.csv"), types);
    return Run.withInput(cluster, false, "place", "-f", "-", "--machine-types", file)
        .out()
        .replaceAll("\\s+", " ");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDumpBuysTheSameWithOrWithoutItsDaemonSet(boolean withSet) throws IOException {
    String agent =
        "nodeSelector: {pool: gpu}, tolerations: [{operator: Exists}], containers: [{name: a, resources: {requests: {cpu: 2}}}]";
    String dump =
        """
        ---
        kind: Node
        metadata: {name: g1, labels: {pool: gpu}}
        spec: {taints: [{key: gpu, effect: NoSchedule}]}
        status: {allocatable: {cpu: 2, memory: 32Gi, pods: 110}}
        ---
        kind: Pod
        metadata: {name: agent-1, ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]}
        spec: {nodeName: g1, %s}
        """
                .formatted(agent)
            + deployment(
                4,
                "cpu: 4",
                "nodeSelector: {pool: gpu}, tolerations: [{key: gpu, operator: Exists}]")
            + deployment(4, "cpu: 4", "").replace("name: app", "name: web");
    String types =
        "type,cpu,memory_mb,price_per_hour,labels,taints\ngpu,8,32000,3,pool=gpu,gpu:NoSchedule\nplain,8,32000,0.3,pool=plain,\n";

    assertThat(orderFor(types, dump + (withSet ? daemonSet(agent) : "")))
        .contains("Placed 8 of 8", "for 12.6 an hour: 4 gpu 12 2 plain 0.6");
  }

  private static String nodeIn(String zone) {
    return "---\nkind: Node\nmetadata: {name: %s, labels: {zone: %1$s}}\nstatus: {allocatable: {cpu: 500m, memory: 1Gi, pods: 110}}\n"
        .formatted(zone);
  }

  private static String inThreeZones(String... rows) {
    return Stream.of(rows)
        .flatMap(row -> Stream.of("a", "b", "c").map(zone -> row.replace("?", zone)))
        .collect(Collectors.joining("\n", "type,cpu,memory_mb,price_per_hour,labels\n", "\n"));
  }

  private static String spreadOverZones(int replicas, int cpus) {
    return deployment(
        replicas,
        "cpu: " + cpus,
        "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: app}}}]");
  }

  @Test
  void aSpreadIsBoughtForInZonesThatHaveNoNodeYet() throws IOException {
    assertThat(
            orderFor(inThreeZones("std-?,4,16384,0.2,zone=?"), nodeIn("a") + spreadOverZones(6, 3)))
        .contains("Placed 6 of 6", "for 1.2 an hour: 2 std-a 0.4 2 std-b 0.4 2 std-c 0.4");
  }

  @Test
  void aSpreadGetsOneLargeNodeInEachZoneWhereThatIsCheapest() throws IOException {
    String types = inThreeZones("std-?,4,16384,0.2,zone=?", "big-?,12,49152,0.45,zone=?");

    assertThat(orderFor(types, nodeIn("a") + nodeIn("b") + nodeIn("c") + spreadOverZones(18, 2)))
        .contains("Placed 18 of 18", "for 1.35 an hour: 1 big-a 0.45 1 big-b 0.45 1 big-c 0.45");
  }
}
