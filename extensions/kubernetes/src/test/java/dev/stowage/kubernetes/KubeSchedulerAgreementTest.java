package dev.stowage.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Explanation;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.Verdict;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Verdicts and scores recorded from kube-scheduler 1.34.3. {@code -Dstowage.cases=FILE} adds cases
 * in the same form.
 */
class KubeSchedulerAgreementTest {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();
  private static final Policies POLICIES = Policies.discover();

  private static InputStream unpacked(String resource) throws IOException {
    return new GZIPInputStream(
        KubeSchedulerAgreementTest.class.getResourceAsStream("/" + resource + ".gz"));
  }

  @TestFactory
  Stream<DynamicTest> everyCaseAgrees() throws IOException {
    List<String> cases = new ArrayList<>();
    for (String resource :
        List.of(
            "cases-open.jsonl",
            "cases-probes.jsonl",
            "cases-extra.jsonl",
            "cases-configured.jsonl")) {
      try (InputStream in = unpacked(resource)) {
        cases.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
      }
    }
    assertThat(cases).hasSize(247 + 39 + 90 + 60);
    String more = System.getProperty("stowage.cases");
    cases.addAll(more == null ? List.of() : Files.readAllLines(Path.of(more)));
    return cases.stream()
        .map(JSON::readTree)
        .map(
            example ->
                DynamicTest.dynamicTest(example.get("id").asString(), () -> assertAgrees(example)));
  }

  /** {@code -Dstowage.volumeCases=FILE} adds cases in the same form. */
  @TestFactory
  Stream<DynamicTest> everyCaseWithVolumesAgrees() throws IOException {
    List<String> cases = new ArrayList<>();
    Path shared =
        Path.of(
            System.getProperty("stowage.root"),
            "..",
            "shared",
            "kubernetes",
            "cases-volumes.jsonl");
    assumeTrue(Files.exists(shared), "the cases with volumes are not beside the checkout");
    cases.addAll(Files.readAllLines(shared));
    String more = System.getProperty("stowage.volumeCases");
    cases.addAll(more == null ? List.of() : Files.readAllLines(Path.of(more)));
    return cases.stream()
        .map(JSON::readTree)
        .map(
            example ->
                DynamicTest.dynamicTest(
                    example.get("id").asString(), () -> assertAgreesOnVolumes(example)));
  }

  private static void assertAgreesOnVolumes(JsonNode example) {
    Manifests manifests =
        new ManifestReader(warning -> {})
            .read("items", new ByteArrayInputStream(JSON.writeValueAsBytes(example.get("items"))))
            .finish();
    Request pod = manifests.pending().get(0);
    Explanation explanation =
        manifests.toCluster(Cluster.builder().policies(POLICIES)).explain(pod, "kubernetes");

    assertThat(JSON.<JsonNode>valueToTree(feasible(explanation)))
        .as(example.get("topic").asString())
        .isEqualTo(example.get("feasible"));
    assertThat(manifests.caveats(pod.name()))
        .extracting(Caveat::code)
        .isEqualTo(
            example.toString().contains("\"missing\"") ? List.of("claim-missing") : List.of());
  }

  private static void assertAgrees(JsonNode example) {
    ManifestReader reader = new ManifestReader(warning -> {});
    for (String part : List.of("nodes", "pods", "pod", "namespaces", "configuration")) {
      reader.read(part, new ByteArrayInputStream(JSON.writeValueAsBytes(example.get(part))));
    }
    Manifests manifests = reader.finish();
    Explanation explanation =
        manifests
            .toCluster(
                Cluster.builder()
                    .policies(POLICIES)
                    .configure("kubernetes", manifests.policySettings()))
            .explain(manifests.pending().get(0), "kubernetes");

    String id = example.get("id").asString();
    assertThat(JSON.<JsonNode>valueToTree(feasible(explanation)))
        .as(id)
        .isEqualTo(example.get("feasible"));
    if (example.get("feasible").size() > 1) {
      Map<String, Map<String, Integer>> scores = new TreeMap<>();
      for (Verdict verdict : explanation.verdicts()) {
        verdict
            .parts()
            .forEach(
                (part, score) ->
                    scores
                        .computeIfAbsent(part, unused -> new TreeMap<>())
                        .put(verdict.machineId(), score.intValue()));
      }
      assertThat(JSON.<JsonNode>valueToTree(scores)).as(id).isEqualTo(example.get("scores"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cluster-dump.json", "cluster-dump.yaml"})
  void theDumpGivesItsVerdicts(String dump) throws IOException {
    JsonNode verdicts =
        JSON.readTree(getClass().getResourceAsStream("/cluster-dump-verdicts.json"));
    try (InputStream in = unpacked(dump)) {
      Manifests manifests = new ManifestReader(warning -> {}).read(dump, in).finish();
      Cluster cluster = manifests.toCluster(Cluster.builder());

      assertThat(cluster.snapshot().containers()).hasSize(49);
      assertThat(manifests.pending())
          .extracting(Request::name)
          .containsExactlyInAnyOrderElementsOf(verdicts.propertyNames());
      for (Request pod : manifests.pending()) {
        assertThat(JSON.<JsonNode>valueToTree(feasible(cluster.explain(pod, "kubernetes"))))
            .as(pod.name())
            .isEqualTo(verdicts.get(pod.name()).get("feasible"));
      }
    }
  }

  private static List<String> feasible(Explanation explanation) {
    return explanation.verdicts().stream()
        .filter(Verdict::feasible)
        .map(Verdict::machineId)
        .toList();
  }
}
