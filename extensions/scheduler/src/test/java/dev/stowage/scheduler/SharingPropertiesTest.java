package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded trees of queues that all want more than there is. */
class SharingPropertiesTest {
  private static final int CPUS = 120;

  private final Map<String, QueueSpec> leaves = new LinkedHashMap<>();

  static IntStream seeds() {
    return IntStream.range(0, 4 * Integer.getInteger("stowage.scale", 1));
  }

  private List<QueueSpec> queues(
      Random random, String prefix, int depth, QueueSpec.Reclaim reclaim) {
    int count = 2 + random.nextInt(depth == 0 ? 3 : 5);
    List<QueueSpec> queues = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      QueueSpec.Builder queue =
          queue(prefix + i)
              .weight(1 + random.nextInt(3))
              .reclaim(reclaim)
              .guarantee(Quota.percent(random.nextInt(3) * 50.0 / count));
      if (depth < 2 && random.nextInt(3) == 0) {
        queues(random, prefix + i, depth + 1, reclaim).forEach(queue::child);
      }
      queues.add(queue.build());
    }
    queues.stream()
        .filter(queue -> queue.children().isEmpty())
        .forEach(leaf -> leaves.put(leaf.name(), leaf));
    return queues;
  }

  private static Host host(List<QueueSpec> queues) {
    return new Host(
        options -> options.queues(queues).preemptionRate(1000),
        IntStream.range(0, 10).mapToObj(i -> cpus("m" + i, CPUS / 10)).toArray(Machine[]::new));
  }

  /**
   * Gives each queue the greater of its guarantee and its weight times a level, and raises that
   * level until all of the parent's use is given out.
   */
  private static void assertFair(Figures figures, String parent, List<QueueSpec> queues) {
    double total = figures.queue(parent).orElseThrow().running();
    Function<QueueSpec, String> path =
        queue -> (parent.equals("root") ? "" : parent + ".") + queue.name();
    ToDoubleFunction<QueueSpec> guarantee =
        queue -> figures.queue(path.apply(queue)).orElseThrow().guarantee().milliCpu() / 1000.0;
    double low = 0;
    for (double step = total; step > 1e-9; step /= 2) {
      double level = low + step;
      low =
          queues.stream()
                      .mapToDouble(
                          queue -> Math.max(guarantee.applyAsDouble(queue), queue.weight() * level))
                      .sum()
                  <= total
              ? level
              : low;
    }
    for (QueueSpec queue : queues) {
      double fair = Math.max(guarantee.applyAsDouble(queue), queue.weight() * low);
      // Whole containers: each sibling may round up by one, at the cost of the rest.
      assertThat((double) figures.queue(path.apply(queue)).orElseThrow().running())
          .as(queue.name())
          .isBetween(fair - 3, fair + 1);
      if (!queue.children().isEmpty()) {
        assertFair(figures, path.apply(queue), queue.children());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whenAllAskAtOnceEachGetsItsFairShareWithNoEviction(int seed) {
    List<QueueSpec> queues = queues(new Random(seed * 7919L), "q", 0, QueueSpec.Reclaim.GUARANTEE);
    Host host = host(queues);

    leaves
        .keySet()
        .forEach(
            leaf ->
                assertThat(host.scheduler.submit(cpu(leaf, 1).queue(leaf).build().copies(CPUS)))
                    .isEmpty());
    host.passTo(3600);

    assertThat(host.subjects(STARTED)).hasSize(CPUS);
    assertThat(host.subjects(WARNED)).isEmpty();

    assertFair(host.scheduler.figures(), "root", queues);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whenTheyComeOneByOneTheSharesSettleAsWorkEndsAndEvictionsStop(int seed) {
    Random random = new Random(seed * 7919L);
    List<QueueSpec> queues = queues(random, "q", 0, QueueSpec.Reclaim.GUARANTEE);
    Host host = host(queues);
    for (String leaf : leaves.keySet()) {
      host.submit(CPUS, cpu(leaf, 1).queue(leaf));
      host.passTo(host.millis() / 1000.0 + 60);
    }
    int warned = host.subjects(WARNED).size();

    for (int i = 0; i < 6 * CPUS; i++) {
      List<Container> running = host.cluster.snapshot().containers();
      Work oldest = host.status(running.get(0).name()).work();
      host.finish(oldest.name());
      host.submit(oldest.toBuilder(oldest.request().named("again-" + i)));
    }

    assertThat(host.subjects(WARNED)).hasSize(warned);
    assertFair(host.scheduler.figures(), "root", queues);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void queuesThatReclaimTheirFairSharesGetThemThoughNothingEnds(int seed) {
    List<QueueSpec> queues = queues(new Random(seed * 7919L), "q", 0, QueueSpec.Reclaim.FAIR_SHARE);
    Host host = host(queues);
    for (String leaf : leaves.keySet()) {
      host.submit(CPUS, cpu(leaf, 1).queue(leaf));
      host.passTo(host.millis() / 1000.0 + 600);
    }
    host.passTo(1_000_000);

    assertThat(host.scheduler.nextWake()).isEmpty();
    assertThat(host.figures("root").running()).isEqualTo(CPUS);
    assertThat(host.scheduler.figures().queues())
        .allSatisfy(
            queue ->
                assertThat(queue.running() + 1.0)
                    .as(queue.path())
                    .isGreaterThan(queue.fairShare().milliCpu() / 1000.0 - 0.2));
  }
}
