package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.cli.output.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class PlaceCommandTest {
  @TempDir Path folder;

  @Test
  void csvHasARowForEachContainer() {
    Run run = Run.onSamples("place", "--output", "csv");
    assertThat(run.status()).isZero();
    assertThat(run.err()).isEmpty();
    assertThat(run.out().lines())
        .hasSize(11)
        .startsWith("container,machine,devices,reason", "web-1,general-1,,", "web-2,general-2,,")
        .contains("cache,gpu-1,,", "train,gpu-1,0,", "notebook-2,gpu-1,1,")
        .endsWith(
            "render,,,\"insufficient-cpu (never fits); nearest is general-2: needs 32 CPU, has 6\"");
  }

  @Test
  void theSummarySaysHowFullAndWhyRefused() {
    assertThat(Run.onSamples("place").out())
        .contains(
            "Placed 8 of 10 containers",
            "47.1%  12.25 of 26",
            "insufficient-cpu  never fits  such as render");
    JsonNode summary = Run.onSamples("place", "-o", "json").json().get("summary");
    assertThat(summary.at("/resources/gpu").toString())
        .isEqualTo("{\"reserved\":1750,\"capacity\":2000}");
    assertThat(summary.get("refused").asInt()).isEqualTo(2);
  }

  @Test
  void flagsReachTheCluster() {
    assertThat(Run.onSamples("place", "--no-gpu-sharing", "-o", "csv").out())
        .contains("notebook-2,,,\"insufficient-gpu");
    assertThat(Run.onSamples("place", "--policy", "random", "--seed", "3").out())
        .isEqualTo(Run.onSamples("place", "--policy", "4", "--set", "seed=3").out())
        .isNotEqualTo(Run.onSamples("place", "--policy", "random").out());
  }

  @Test
  void manifestsComeFromStandardInputAndCombineWithMachines() throws IOException {
    Path extra = Files.writeString(folder.resolve("extra.csv"), "new-1,2,4096");
    Run run =
        Run.withInput(
            Files.readString(Run.SAMPLES.resolve("cluster.yaml")),
            false,
            "place",
            "-f",
            "-",
            "--machines",
            extra,
            "-o",
            "csv");
    assertThat(run.out().lines().skip(1))
        .containsExactly("shop/cart-0,new-1,,", "shop/cart-1,node-2,,", "shop/cart-2,node-1,,");
  }

  @Test
  void aPodJustPlacedIsJudgedAsABoundOne() {
    String manifests =
"""
{kind: Node, metadata: {name: n, labels: {zone: a}}, status: {capacity: {pods: 9}}}
---
kind: Pod
metadata: {name: a, namespace: x}
spec:
  containers: [{}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: zone
        labelSelector: {}
        namespaceSelector:
          matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [x]}]
---
{kind: Pod, metadata: {name: b, namespace: x}, spec: {containers: [{}]}}
---
{kind: Pod, metadata: {name: c, namespace: y}, spec: {containers: [{}]}}
""";
    assertThat(Run.withInput(manifests, false, "place", "-f", "-", "-o", "csv").out())
        .contains("x/a,n,", "x/b,n,", "y/c,,,others-anti-affinity");
  }

  @Test
  void namesStayText() throws IOException {
    Path machines = Files.writeString(folder.resolve("m.csv"), "id,cpu,memory_mb\n=1+1,1,1");
    Path containers =
        Files.writeString(
            folder.resolve("c.csv"), "name,cpu,memory_mb,\u001B[2J\n\"a\u001B[31m\nb\u009B\",1,1");
    Function<String, Run> as =
        format -> Run.of("place", "--machines", machines, "--containers", containers, "-o", format);

    assertThat(as.apply("csv").out()).endsWith("a\\u001b[31m\\u000ab\\u009b,'=1+1,,\n");
    assertThat(as.apply("json").json().at("/containers/0/container").asString())
        .isEqualTo("a\u001B[31m\nb\u009B");
    assertThat(Stream.of("table", "json").map(as))
        .allSatisfy(run -> assertThat(run.out() + run.err()).doesNotContain("\u001B", "\u009B"));
  }

  @Test
  void badInputIsOneLineAndNoResult() throws IOException {
    Path containers =
        Files.writeString(folder.resolve("c.csv"), "name,cpu,memory_mb,policy\na,1,1,\nb,1,1,best");
    Run.of("place", "--machines", Run.SAMPLES.resolve("machines.csv"), "--containers", containers)
        .assertBadInput("c.csv, line 3: no policy 'best'; known: 0");
    Run.of("place", "--machines", "gone.csv", "--containers", containers)
        .assertBadInput("gone.csv: no such file");
    Run.of("place").assertBadInput("--machines and --containers");
    Run.of("plaec").assertBadInput("plaec", "stowage --help");
    Run.onSamples("place", "--set", "speed=9").assertBadInput("no setting 'speed'");
    Run.onSamples("place", "--output", "xml").assertBadInput("xml");
    Run.withInput("kind: Service", false, "place", "-f", "-", "--policy", "99")
        .assertBadInput("no policy '99'");
    Run.withInput("", false, "place", "-f", "-").assertBadInput("no Node");
  }

  @Test
  void aResultThatCannotBeWrittenIsAnError() {
    StringWriter err = new StringWriter();
    Streams unconnected =
        new Streams(
            InputStream.nullInputStream(), new PipedWriter(), new PrintWriter(err, true), false);
    assertThat(Main.run(unconnected, "policies", "-o", "json")).isEqualTo(2);
    assertThat(err.toString()).startsWith("stowage: cannot write the result");
  }
}
