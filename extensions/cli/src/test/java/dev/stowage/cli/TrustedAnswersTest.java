package dev.stowage.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the offline commands say of volumes, of admission, and of what they did not judge. */
class TrustedAnswersTest {
  private static final String NODES =
      """
      {kind: Node, metadata: {name: a, labels: {zone: a, kubernetes.io/hostname: a}}, status: {capacity: {cpu: 4, memory: 8Gi, pods: 20}}}
      {kind: Node, metadata: {name: b, labels: {zone: b, kubernetes.io/hostname: b}}, status: {capacity: {cpu: 1, memory: 8Gi, pods: 20}}}
      """;
  private static final String TYPES =
      "type,cpu,memory_mb,price_per_hour,labels\nin-a,8,8192,1,zone=a\nin-b,8,8192,2,zone=b\n";

  @TempDir Path folder;

  private static String spec(String cpu, String more) {
    return "{containers: [{name: c, image: x, resources: {requests: {cpu: %s}}}], %s}"
        .formatted(cpu, more);
  }

  private static String pod(String name, String cpu, String more) {
    return "{kind: Pod, metadata: {name: %s}, spec: %s}\n".formatted(name, spec(cpu, more));
  }

  private static String mounting(String claim) {
    return "volumes: [{name: v, persistentVolumeClaim: {claimName: " + claim + "}}]";
  }

  private static String volume(String name, String className, String key, String value) {
    return ("{kind: PersistentVolume, metadata: {name: %s}, spec: {storageClassName: '%s', accessModes: [ReadWriteOncePod], capacity: {storage: 1Gi}, csi: {driver: d, volumeHandle: %1$s},"
            + " nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}}}\n")
        .formatted(name, className, key, value);
  }

  private static String claim(String name, String spec) {
    return "{kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {%s}}\n"
        .formatted(name, spec);
  }

  private static String statefulSet(int replicas, String className) {
    return "{kind: StatefulSet, metadata: {name: db}, spec: {replicas: %d, template: {spec: %s}, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: %s, resources: {requests: {storage: 1Gi}}}}]}}\n"
        .formatted(replicas, spec("100m", ""), className);
  }

  private static String deployment(int replicas, String spec) {
    return "{kind: Deployment, metadata: {name: web}, spec: {replicas: %d, template: {spec: %s}}}\n"
        .formatted(replicas, spec);
  }

  /** One object on each line. */
  private Run run(String command, String objects, Object... more) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("in.yaml"),
            (NODES + objects).lines().collect(joining("\n---\n", "---\n", "\n")));
    Run run = Run.of(Stream.concat(Stream.of(command, "-f", file), Stream.of(more)).toArray());
    assertThat(run.status()).as(run.err()).isZero();
    return run;
  }

  private Path types() throws IOException {
    return Files.writeString(folder.resolve("types.csv"), TYPES);
  }

  /** For each pod, its node or its reason's code, and then its caveats' codes. */
  private List<String> place(String objects, Object... more) throws IOException {
    return run("place", objects, Stream.concat(Stream.of("-o", "json"), Stream.of(more)).toArray())
        .json()
        .get("containers")
        .valueStream()
        .map(
            row ->
                Stream.concat(
                        Stream.of(
                            row.get("machine").isNull()
                                ? row.at("/reason/code")
                                : row.get("machine")),
                        row.get("caveats").valueStream().map(each -> each.get("code")))
                    .map(JsonNode::asString)
                    .collect(joining(" ")))
        .toList();
  }

  @Test
  void aPodStaysWithItsDiskAndTheNodeThatIsBoughtIsInThatZone() throws IOException {
    String objects =
        volume("disk", "", "zone", "b")
            + claim("data", "volumeName: disk")
            + pod("db", "2", mounting("data"));

    assertThat(
            run("explain", objects, "-o", "json")
                .json()
                .at("/containers/0/refused/a/0/code")
                .asString())
        .isEqualTo("volume-node-affinity");
    assertThat(place(objects, "--machine-types", types())).containsExactly("new-in-b-1");
  }

  @Test
  void aVolumeHasNoSayInWhichDomainsASpreadCounts() throws IOException {
    String spread =
        "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchExpressions: [{key: none, operator: DoesNotExist}]}}], ";

    assertThat(
            run(
                    "explain",
                    volume("disk", "", "zone", "a")
                        + claim("data", "volumeName: disk")
                        + pod("old", "1", "nodeName: a")
                        + pod("new", "1", spread + mounting("data")))
                .out())
        .contains("Fits on none");
  }

  @Test
  void replicasTakeALocalVolumeEachWhetherTheyArePlacedInTurnOrTogether() throws IOException {
    String objects =
        "{kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}\n"
            + volume("on-a", "local", "kubernetes.io/hostname", "a")
            + volume("on-b", "local", "kubernetes.io/hostname", "b")
            + statefulSet(3, "local");

    assertThat(place(objects)).containsExactly("a", "b", "volume-unavailable");
    assertThat(place(objects, "--together"))
        .extracting(row -> row.replace(" placed-apart", ""))
        .containsExactlyInAnyOrder("a", "b", "volume-unavailable");
  }

  @Test
  void disksThatAreMadeCountAgainstTheLimitsOfTheirNodes() throws IOException {
    String limit =
        "{kind: CSINode, metadata: {name: %s}, spec: {drivers: [{name: d, allocatable: {count: 1}}]}}\n";

    assertThat(
            place(
                "{kind: StorageClass, metadata: {name: fast}, provisioner: d, volumeBindingMode: WaitForFirstConsumer}\n"
                    + limit.formatted("a")
                    + limit.formatted("b")
                    + statefulSet(3, "fast")))
        .containsExactly("a", "b", "volume-attach-limit");
  }

  @Test
  void inlineDisksAndClaimsForOnePodAreNotShared() throws IOException {
    String disk = "volumes: [{name: v, awsElasticBlockStore: {volumeID: x}}]";

    assertThat(place(pod("p", "0", disk) + pod("q", "0", disk) + pod("r", "0", disk)))
        .containsExactlyInAnyOrder("a", "b", "volume-conflict");
    assertThat(
            place(
                volume("disk", "", "zone", "a")
                    + claim("own", "volumeName: disk, accessModes: [ReadWriteOncePod]")
                    + deployment(2, spec("0", mounting("own")))))
        .containsExactly("a", "volume-in-use");
  }

  @Test
  void whatWasNotJudgedIsACaveatAndTheSummaryDoesNotSayThatAllFits() throws IOException {
    String doubtful =
        pod("typo", "1", "schedulerName: stowge")
            + pod("gpu", "1", "resourceClaims: [{name: g}]")
            + pod("secret", "1", "volumes: [{name: v, csi: {driver: secrets}}]");

    assertThat(place(doubtful)).containsExactly("a scheduler-name", "a resource-claim", "a");
    assertThat(place(pod("lost", "1", mounting("nowhere")) + statefulSet(1, "unknown")))
        .containsExactly("volume-claim-missing claim-missing", "a storage-class-missing");
    assertThat(run("place", doubtful, "--machine-types", types()).out())
        .contains("caveat: it waits for the scheduler stowge", "Not judged in full: 2 containers")
        .doesNotContain("All of it fits");
    assertThat(run("explain", doubtful, "--only", "default/typo").out())
        .contains("May go to a", "Caveat: ");
  }

  @Test
  void aClassIsKnownNotToExistOnlyIfTheInputHasTheClustersClasses() throws IOException {
    String other =
        "{kind: StorageClass, metadata: {name: other%s}, provisioner: d, volumeBindingMode: WaitForFirstConsumer}\n";
    String annotated =
        statefulSet(1, "unknown")
            .replace(
                "{name: data}",
                "{name: data, annotations: {volume.beta.kubernetes.io/storage-class: other}}");

    assertThat(place(other.formatted("") + statefulSet(1, "unknown")))
        .containsExactly("a storage-class-missing");
    assertThat(place(other.formatted(", uid: u") + statefulSet(1, "unknown")))
        .containsExactly("volume-claim-unbound");
    assertThat(place(other.formatted(", uid: u") + annotated)).containsExactly("a");
  }

  @Test
  void aNewClaimIsBoundOnlyToAVolumeThatIsFreeAndSuitsIt() throws IOException {
    String one = volume("disk", "manual", "zone", "a");
    String both =
        "volumes: [{name: v, persistentVolumeClaim: {claimName: x}}, {name: w, persistentVolumeClaim: {claimName: z}}]";

    assertThat(
            place(
                one
                    + claim("x", "storageClassName: manual")
                    + claim("z", "storageClassName: manual")
                    + pod("p", "1", both)))
        .containsExactly("a storage-class-missing");
    assertThat(
            place(
                one
                    + claim("x", "volumeName: disk, resources: {requests: {storage: 9Gi}}")
                    + pod("p", "1", mounting("x"))))
        .containsExactly("volume-claim-unbound");
  }

  @Test
  void aVolumeThatManyNodesReachTiesNoPodToOne() throws IOException {
    String waits =
        "{kind: StorageClass, metadata: {name: nfs}, provisioner: %s, volumeBindingMode: WaitForFirstConsumer}\n";
    String shared = claim("x", "storageClassName: nfs, accessModes: [ReadWriteMany]");

    assertThat(
            place(
                waits.formatted("d")
                    + shared
                    + pod("p", "4", mounting("x"))
                    + pod("q", "1", mounting("x"))))
        .containsExactly("a", "b volume-not-made");
    assertThat(
            place(
                waits.formatted("kubernetes.io/no-provisioner")
                    + volume("disk", "nfs", "zone", "b")
                    + claim("x", "storageClassName: nfs")
                    + pod("p", "6", mounting("x")),
                "--machine-types",
                types()))
        .containsExactly("new-in-b-1");
  }

  @Test
  void aGangIsPlacedWholeOrNotAtAll() throws IOException {
    String job =
        "{kind: Job, metadata: {name: j}, spec: {parallelism: %d, template: {metadata: {labels: {stowage.dev/gang: g, stowage.dev/gang-size: '%d'}}, spec: "
            + spec("2", "schedulerName: stowage")
            + "}}}\n";
    String seen = pod("old", "0", "nodeName: b, schedulerName: stowage");
    String tooLarge = seen + job.formatted(3, 3) + pod("after", "4", "");

    assertThat(place(seen + job.formatted(2, 2))).containsExactly("a", "a");
    assertThat(place(seen + job.formatted(2, 3)))
        .containsExactly("gang-incomplete", "gang-incomplete");
    assertThat(place(tooLarge))
        .containsExactly("gang-does-not-fit", "gang-does-not-fit", "gang-does-not-fit", "a");
    assertThat(place(seen + job.formatted(3, 3), "--together")).containsOnly("gang-does-not-fit");
    assertThat(place(tooLarge, "--machine-types", types())).isSubsetOf("a", "new-in-a-1");
    assertThat(run("explain", tooLarge, "--only", "default/j-0").out())
        .contains("Fits on none", "no room was found for all 3 of its gang");
  }

  @Test
  void nothingIsBoughtForWorkThatIsHeldBack() throws IOException {
    String objects =
        pod("gated", "8", "schedulingGates: [{name: g}]")
            + "{kind: Job, metadata: {name: j}, spec: {suspend: true, template: {spec: "
            + spec("8", "")
            + "}}}\n";

    assertThat(place(objects, "--machine-types", types()))
        .containsExactly("held-back", "held-back");
    assertThat(run("place", objects, "--machine-types", types()).out())
        .contains("Held back, and so not counted: 2", "nothing to buy");
  }

  @Test
  void limitRangesQuotasAndRuntimeClassesApplyToNewPodsWhereverTheyAreInTheInput()
      throws IOException {
    String bare = "{containers: [{name: c, image: x}]}";
    String range =
        "{kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, max: {cpu: 2}}]}}\n";
    String quota = "{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.cpu: 2}}}\n";
    String runtime =
        "{kind: RuntimeClass, apiVersion: node.k8s.io/v1, metadata: {name: vm}, overhead: {podFixed: {cpu: 500m}}, scheduling: {nodeSelector: {zone: b}}}\n";

    assertThat(place(deployment(3, bare) + range)).containsExactly("a", "a", "insufficient-cpu");
    assertThat(place(pod("large", "3", "") + range)).containsExactly("not-admitted");
    assertThat(place(pod("old", "1", "nodeName: b") + deployment(2, spec("1", "")) + quota))
        .containsExactly("a", "quota-exceeded");
    assertThat(place(deployment(1, bare) + quota)).containsExactly("quota-exceeded");
    assertThat(place(deployment(2, spec("500m", "runtimeClassName: vm")) + runtime))
        .containsExactly("b", "insufficient-cpu");
    assertThat(place(pod("p", "1", "runtimeClassName: vm"))).containsExactly("a runtime-class");
  }

  @Test
  void aSchedulersConfigurationGivesThePolicyItsSettingsOrACaveat() throws IOException {
    String config =
        "{kind: KubeSchedulerConfiguration, apiVersion: kubescheduler.config.k8s.io/v1, profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {%s}}]}]}\n";
    String packing =
        config.formatted("scoringStrategy: {type: MostAllocated}") + pod("p", "500m", "");

    assertThat(place(packing)).containsExactly("b");
    assertThat(place(packing, "--set", "scoringStrategy=LeastAllocated")).containsExactly("a");
    assertThat(place(config.formatted("ignoredResources: [example.com/x]") + pod("p", "500m", "")))
        .containsExactly("a scheduler-config");
  }

  @Test
  void aPodsOwnConditionIsShownAndTheNearestMissIsANodeThatItSelects() throws IOException {
    String tainted =
        "{kind: Node, metadata: {name: c, labels: {zone: c}}, spec: {taints: [{key: k, effect: NoSchedule}]}, status: {capacity: {cpu: 4, pods: 9}}}\n";
    String told =
        pod("p", "1", "nodeSelector: {zone: c}")
            .replace(
                "}\n",
                ", status: {conditions: [{type: PodScheduled, message: 'ceiling: full'}]}}\n");

    assertThat(run("why", tainted + told).out())
        .contains("Its scheduler says: ceiling: full", "c (nearest miss)");
  }

  @Test
  void aPodGroupGivesItsGangsSize() throws IOException {
    String member =
        "{kind: Pod, metadata: {name: %s, labels: {scheduling.x-k8s.io/pod-group: g}}, spec: "
            + spec("1", "schedulerName: stowage")
            + ", status: {phase: %s}}\n";
    String group =
        "{kind: PodGroup, apiVersion: scheduling.x-k8s.io/v1alpha1, metadata: {name: g}, spec: {minMember: 2}}\n";
    String waiting = member.formatted("p", "Pending");

    assertThat(place(waiting)).containsExactly("a gang scheduler-name");
    assertThat(place(group + waiting)).containsExactly("gang-incomplete scheduler-name");
    assertThat(place(group + waiting + member.formatted("done", "Succeeded")))
        .containsExactly("a scheduler-name");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "uid: u | hostnameStyle: short | a",
        "uid: u | securityContext: {newGuard: true} | a",
        "uid: u | volumes: [{name: v, configMap: {newMode: 1}}] | a",
        "uid: u | affinity: {newKind: {}} | a unknown-field",
        "uid: u | workloadRef: {name: w} | a unknown-field",
        "labels: {} | hostnameStyle: short | a unknown-field"
      })
  void aNewerFieldOfAStoredPodCountsOnlyIfItMayBearOnPlacement(
      String metadata, String field, String expected) throws IOException {
    assertThat(place(pod("p, " + metadata, "1", field))).containsExactly(expected);
  }

  @Test
  void theLabelKeysOfAStoredPodWereMergedWhenItWasMade() throws IOException {
    String rule =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, matchLabelKeys: [role], labelSelector: {matchLabels: {role: replica}}}]}}";
    String relabelled =
        "{kind: Pod, metadata: {name: old, uid: u, labels: {role: primary}}, spec: "
            + spec("0", "nodeName: a, " + rule)
            + "}\n";

    assertThat(
            place(
                relabelled
                    + "{kind: Pod, metadata: {name: new, labels: {role: replica}}, spec: "
                    + spec("100m", "")
                    + "}\n"))
        .containsExactly("b");
  }
}
