package dev.stowage.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.federation.LocalCell;
import dev.stowage.federation.Router;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * One end and one start in steady churn, on cells of 5,000 machines. With {@code -t 2}, each of two
 * host threads drives half of the cells, and both call the router.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 4, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(
    value = 3,
    jvmArgsAppend = {"-Xms8g", "-Xmx8g", "-Xmn6g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC"})
public class FederationBenchmark extends Defaults {
  private static final int MACHINES = 5000;
  private static final int RUNNING_IN_A_CELL = 10_000;
  private static final int BATCH = 2000;
  private static final InstantSource CLOCK = InstantSource.fixed(Instant.EPOCH);

  @Param({"1", "20"})
  public int cells;

  /** Without the router, each scheduler is given its share directly. */
  @Param({"false", "true"})
  public boolean routed;

  private static final class Site {
    final Deque<ContainerId> running = new ArrayDeque<>();
    final Queue<Runnable> mail = new ConcurrentLinkedQueue<>();
    final Scheduler scheduler;

    Site(int number) {
      List<Machine> machines =
          IntStream.range(0, MACHINES)
              .mapToObj(i -> Machine.of("c" + number + "-" + i, Resources.ofUnits(16, 65_536)))
              .toList();
      scheduler = Scheduler.builder(Cluster.of(machines), CLOCK).listener(this::hear).build();
    }

    private void hear(Event event) {
      if (event.kind() == Event.Kind.STARTED) {
        running.add(ContainerId.of(event.container().orElseThrow()));
      }
    }

    void readMail() {
      for (Runnable next = mail.poll(); next != null; next = mail.poll()) {
        next.run();
      }
    }
  }

  private final AtomicLong names = new AtomicLong();
  private List<Site> sites;
  private Router router;

  @Setup
  public void fill() {
    sites = IntStream.range(0, cells).mapToObj(Site::new).toList();
    router = Router.builder(Scheduler.builder(Cluster.of(List.of()), CLOCK).build()).build();
    for (int i = 0; routed && i < cells; i++) {
      Site site = sites.get(i);
      LocalCell cell = new LocalCell(site.scheduler);
      router.join("c" + i, (orders, reply) -> site.mail.add(() -> cell.send(orders, reply)), 1);
    }
    router.route();
    sites.forEach(Site::readMail);
    for (int i = 0; i < sites.size() * RUNNING_IN_A_CELL / BATCH; i++) {
      start(sites);
    }
  }

  /** What was submitted and has not started would make the rate look better than it is. */
  @TearDown
  public void checkAllStarted() {
    for (int i = 0; i < 3; i++) {
      router.route();
      sites.forEach(Site::readMail);
    }
    int running = sites.stream().mapToInt(site -> site.running.size()).sum();
    checkState(running == sites.size() * RUNNING_IN_A_CELL, "%s run", running);
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void endAndStart(ThreadParams thread) {
    int share = sites.size() / thread.getThreadCount();
    List<Site> own =
        sites.subList(thread.getThreadIndex() * share, (thread.getThreadIndex() + 1) * share);
    for (int i = 0; i < BATCH; i++) {
      Site site = own.get(i % share);
      site.scheduler.finish(site.running.remove());
    }
    start(own);
  }

  private void start(List<Site> own) {
    long first = names.getAndAdd(BATCH);
    List<Work> work =
        LongStream.range(first, first + BATCH)
            .mapToObj(
                i -> Work.of(Request.of("w" + i, Resources.ofUnits(1 + i % 7, 2048 * (1 + i % 3)))))
            .toList();
    if (routed) {
      router.submit(work).ifPresent(Rejection::raise);
      router.route();
      own.forEach(Site::readMail);
      return;
    }
    List<List<Work>> parts = Lists.partition(work, BATCH / own.size());
    for (int i = 0; i < own.size(); i++) {
      own.get(i).scheduler.submit(parts.get(i)).ifPresent(Rejection::raise);
      own.get(i).scheduler.schedule();
    }
  }
}
