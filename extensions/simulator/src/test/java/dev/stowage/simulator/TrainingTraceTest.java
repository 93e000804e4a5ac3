package dev.stowage.simulator;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Microsoft's ITP trace (ElasticFlow, ASPLOS 2023; MIT licence), where it is beside the checkout.
 */
@Tag("slow")
class TrainingTraceTest {
  private static final Path TRACE =
      Path.of(System.getProperty("stowage.root", "."), "..", "shared", "itp");

  private static Stream<TimedWork> job(String tenant, String line) {
    String[] cells = line.split(",", -1);
    int gpus = Integer.parseInt(cells[3]);
    int members = Math.max(1, gpus / 8);
    Work.Builder work =
        Work.builder(
                Request.builder(cells[0], Resources.NONE)
                    .gpus(GpuRequest.whole(gpus / members))
                    .build())
            .queue(tenant);
    if (members > 1) {
      work.gang(cells[0], members);
    }
    return work.build().copies(members).stream()
        .map(
            each ->
                TimedWork.of(
                    each,
                    ofSeconds(Long.parseLong(cells[1])),
                    ofSeconds(Long.parseLong(cells[2]))));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tenTenantsFinishEverythingWithTheGpusBusy(boolean guaranteed) throws IOException {
    assumeTrue(Files.isDirectory(TRACE), "the ITP trace is not beside the checkout");
    List<TimedWork> work = new ArrayList<>();
    List<QueueSpec> queues = new ArrayList<>();
    for (int i = 1; i <= 10; i++) {
      String tenant = "cluster%02d".formatted(i);
      queues.add(
          QueueSpec.builder(tenant).guarantee(guaranteed ? Quota.percent(10) : Quota.NONE).build());
      Files.readAllLines(TRACE.resolve(tenant + ".csv")).stream()
          .skip(1)
          .flatMap(line -> job(tenant, line))
          .forEach(work::add);
    }
    List<Machine> machines =
        IntStream.range(0, 180)
            .mapToObj(i -> Machine.builder("m" + i, Resources.NONE).gpus(8, "V100").build())
            .toList();

    SimulationResult result =
        Simulation.of(Cluster.of(machines), work)
            .scheduler(scheduler -> scheduler.queues(queues))
            .run();

    double busy = result.allocatedWhileWaiting("gpu").orElseThrow();
    QueueFigures root = result.figures().queues().get(0);
    System.out.printf(
        "guaranteed %s: GPUs while waiting %.2f%%, evicted %d, longest wait %s%n",
        guaranteed, busy, root.evictions(), root.waitTime(100));
    assertThat(
            work.stream()
                .map(each -> each.work().gang().orElse(each.work().name()))
                .distinct()
                .count())
        .isEqualTo(69_351);
    assertThat(result.finished()).isEqualTo(work.size());
    assertThat(busy).isGreaterThanOrEqualTo(96);
  }
}
