package dev.stowage.formats;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueFileTest {
  private static final Path REAL =
      Path.of(System.getProperty("stowage.root"), "..", "shared", "yarn");

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private List<QueueSpec> read(String text) throws IOException {
    return QueueFile.read(Files.writeString(folder.resolve("queues"), text), warnings::add);
  }

  /** From {@code key=value} pairs between semicolons, one property on each line after the first. */
  private static String yarn(String settings) {
    return Stream.of(settings.split(";"))
        .map(pair -> pair.split("=", 2))
        .map(
            pair ->
                "<property><name>yarn.scheduler.capacity.%s</name><value>%s</value></property>"
                    .formatted(pair[0], pair[1]))
        .collect(joining("\n", "<configuration>\n", "\n</configuration>"));
  }

  /** Each queue's guarantee and ceiling in CPUs, on a cluster of 1,000. */
  private static String cpus(List<QueueSpec> queues) {
    Cluster cluster = Cluster.of(List.of(Machine.of("m", Resources.ofUnits(1000, 1 << 20))));
    return Scheduler.builder(cluster, () -> Instant.EPOCH)
        .queues(queues)
        .build()
        .figures()
        .queues()
        .stream()
        .skip(1)
        .map(
            each ->
                each.path()
                    + " "
                    + each.guarantee().milliCpu() / 1000
                    + "-"
                    + each.ceiling().milliCpu() / 1000)
        .collect(joining(", "));
  }

  @Test
  void everyYamlKeyReachesTheQueue() throws IOException {
    List<QueueSpec> queues =
        read(
            """
            queues:
              - name: 007
                guarantee: 12.5%
                ceiling: {cpu: 0.5, memory_mb: 50%, gpu: 0}
                weight: 2
                max_container: {cpu: 2, memory_mb: 1024}
                preemptible: false
                max_waiting: 10
                max_shapes: 3
                queues:
                  - &leaf {name: a, order: fair}
                  - {<<: *leaf, name: b}
            """);

    assertThat(queues)
        .containsExactly(
            QueueSpec.builder("007")
                .guarantee(Quota.percent(12.5))
                .ceiling(
                    Quota.NONE
                        .withAmount("cpu", 500)
                        .withPercent("memory", 50)
                        .withAmount("gpu", 0))
                .weight(2)
                .maxContainer(Resources.ofUnits(2, 1024))
                .preemptible(false)
                .maxWaiting(10)
                .maxShapes(3)
                .child(QueueSpec.builder("a").order(QueueSpec.Order.FAIR).build())
                .child(QueueSpec.builder("b").order(QueueSpec.Order.FAIR).build())
                .build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "'';there are no queues",
        "queues: [];one or more",
        "queues: [{name: a, garantee: 5%}];line 1: unknown key garantee",
        "queues: [{name: a, guarantee: 50}];a percentage such as 25%",
        "queues: [{name: a, guarantee: 150%}];from 0 to 100",
        "queues: [{name: a, ceiling: {memory_mb: 4G}}];is ambiguous",
        "queues: [{name: a, name: b}];name is given twice",
        "queues: [{name: a}, {name: a}];named a",
        "queues: [{name: a, guarantee: 60%}, {name: b, guarantee: 60%}];120.0 percent",
        "queues: &loop [{name: a, queues: *loop}];nested 32 deep",
        "queues: [{name: a;not valid YAML"
      })
  void badYamlIsNamed(String text, String message) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "root.queues=a, b;root.a.capacity=100;root.a.capacity=25;root.b.capacity=75;root.b.maximum-capacity=-1 | a 250-1000, b 750-1000",
        "root.queues=a,b;root.a.capacity=1w;root.b.capacity=3w;root.a.maximum-capacity=50 | a 250-500, b 750-1000",
        "root.queues=a;root.a.capacity=[memory=1Gi, vcores=20];root.a.maximum-capacity=[vcores=40] | a 20-40",
        "root.queues=a,b;root.a.capacity=40;root.b.capacity=60;root.a.maximum-capacity=80;root.a.queues=x,y;root.a.x.capacity=1w;root.a.y.capacity=3w;root.a.x.maximum-capacity=50 | a 400-800, a.x 100-400, a.y 300-800, b 600-1000"
      })
  void yarnsModesGiveItsAmounts(String settings, String expected) throws IOException {
    assertThat(cpus(read(yarn(settings)))).isEqualTo(expected);
    assertThat(warnings).isEmpty();
  }

  @Test
  void yarnSettingsAreInheritedOrListedInOneWarning() throws IOException {
    List<QueueSpec> queues =
        read(
            yarn(
                "root.queues=a,b;root.disable_preemption=true;root.b.disable_preemption=false;root.maximum-allocation-vcores=4;root.a.ordering-policy=fair;"
                    + "root.a.capacity=[memory=2G,yarn.io/gpu=1,fpga=1];root.a.user-limit-factor=2;root.b.state=STOPPED;root.c.capacity=5"));

    assertThat(queues)
        .extracting(
            QueueSpec::preemptible, QueueSpec::order, each -> each.maxContainer().milliCpu())
        .containsExactly(
            tuple(false, QueueSpec.Order.FAIR, 4000L), tuple(true, QueueSpec.Order.FIFO, 4000L));
    assertThat(queues.get(0).guarantee())
        .isEqualTo(Quota.of(Resources.ofUnits(0, 1907)).withAmount("gpu", 1000));
    assertThat(warnings)
        .singleElement()
        .asString()
        .endsWith(
            "not honoured: root.a.user-limit-factor, root.b.state, root.c.capacity, fpga in root.a.capacity");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "root.queues=a;root.a.capacity=lots | line 3: root.a.capacity 'lots' must be a percentage",
        "root.queues=a,b;root.a.capacity=50;root.b.capacity=1w | different kinds",
        "root.queues=a,b;root.a.capacity=60;root.b.capacity=60 | 120.0 percent",
        "root.queues=a;root.a.maximum-capacity=2w | cannot be a weight",
        "root.queues=a;root.a.capacity=[memory=9999999999Pi] | too large",
        "root.queues=<a | not valid XML"
      })
  void badYarnSettingsAreNamed(String settings, String message) {
    assertThatThrownBy(() -> read(yarn(settings)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void entitiesCannotReadOtherFiles() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "hidden");

    assertThatThrownBy(
            () ->
                read(
                    "<!DOCTYPE configuration [<!ENTITY e SYSTEM '"
                        + secret.toUri()
                        + "'>]>"
                        + yarn("root.queues=&e")))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("DOCTYPE is not allowed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ambari-hdp22 | default 1000-1000",
        "hadoop-0.23-default | default 1000-1000",
        "hadoop-sls | sls_queue_1 250-1000, sls_queue_2 250-1000, sls_queue_3 500-1000",
        "linkedin-dynoyarn | default 500-500, marathon 500-500",
        "sequenceiq | default 100-1000, highPriority 700-1000, lowPriority 200-1000",
        "submarine-absolute | default 20-40, dev 20-40"
      })
  void filesOfPublicProjectsAreRead(String name, String expected) {
    assumeTrue(
        Files.isDirectory(REAL), "YARN files of public projects are not beside the checkout");

    assertThat(cpus(QueueFile.read(REAL.resolve(name + ".xml"), warnings::add)))
        .isEqualTo(expected);
    assertThat(warnings).hasSizeLessThan(2);
  }
}
