package dev.stowage.federation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A router and its cells, with a clock that the test moves and messages that it may spoil. */
final class Network implements AutoCloseable {

  /** A scheduler that can be restarted: from a store, or else with its notes left in memory. */
  private final class Durable {
    private final String name;
    private final List<Machine> machines;
    private final List<QueueSpec> queues;
    private Store store;
    Scheduler scheduler;

    Durable(String name, List<Machine> machines, List<QueueSpec> queues) {
      this.name = name;
      this.machines = machines;
      this.queues = queues;
      restart();
    }

    void restart() {
      close();
      Consumer<Scheduler.Builder> options =
          builder -> builder.queues(queues).preemptionRate(Double.POSITIVE_INFINITY);
      if (folder != null) {
        store =
            Store.builder(folder.resolve(name + ".db").toString())
                .machines(machines)
                .scheduler(() -> now, options)
                .open();
        scheduler = store.scheduler();
      } else if (scheduler == null) {
        Scheduler.Builder builder = Scheduler.builder(Cluster.of(machines), () -> now);
        options.accept(builder);
        scheduler = builder.build();
      }
    }

    void close() {
      if (store != null) {
        store.close();
      }
    }
  }

  final class Site {
    final String id;
    private Durable durable;
    private LocalCell cell;

    /** One that is down does nothing. One that is cut off goes on, and hears nothing. */
    boolean down;

    boolean cutOff;

    private Site(String id, List<Machine> machines) {
      this.id = id;
      durable = new Durable(id, machines, List.of(QueueSpec.builder("default").build()));
      cell = new LocalCell(durable.scheduler);
    }

    Scheduler scheduler() {
      return durable.scheduler;
    }

    void restart() {
      cell.close();
      durable.restart();
      cell = new LocalCell(durable.scheduler);
      down = false;
    }

    void loseItsStore() {
      durable.close();
      durable = new Durable(id + " at " + now.toEpochMilli(), durable.machines, durable.queues);
      cell = new LocalCell(durable.scheduler);
      down = false;
    }

    List<Container> running() {
      return scheduler().cluster().snapshot().containers().stream()
          .filter(each -> each.state() == ContainerState.RUNNING)
          .toList();
    }

    private void send(CellOrders orders, Consumer<CellReport> reply) {
      carry(() -> cell.send(orders, report -> carry(() -> reply.accept(report))));
    }

    private void carry(Runnable delivery) {
      for (Duration delay : delays.get()) {
        messages
            .computeIfAbsent(now.plus(delay), unused -> new ArrayList<>())
            .add(
                () -> {
                  if (!down && !cutOff) {
                    delivery.run();
                  }
                });
      }
    }
  }

  Instant now = Instant.parse("2030-01-01T00:00:00Z");
  final Map<String, Site> sites = new TreeMap<>();
  final List<Routing> news = new ArrayList<>();
  Router router;
  Duration lease = ofMinutes(1);

  /** For each message, the delay of each copy that arrives. */
  Supplier<List<Duration>> delays = () -> List.of(Duration.ZERO);

  Runnable afterEachStep = () -> {};

  private final Path folder;
  private final CellRule rule;
  private final Durable books;
  private final NavigableMap<Instant, List<Runnable>> messages = new TreeMap<>();

  /** With no folder there are no stores. */
  Network(Path folder, CellRule rule, QueueSpec... queues) {
    this.folder = folder;
    this.rule = rule;
    books =
        new Durable(
            "router",
            List.of(),
            queues.length == 0 ? List.of(QueueSpec.builder("default").build()) : List.of(queues));
    restartRouter();
  }

  static Work work(String name, long cpus) {
    return Work.of(Request.of(name, Resources.ofUnits(cpus, 0)));
  }

  Scheduler books() {
    return books.scheduler;
  }

  void restartRouter() {
    books.restart();
    router =
        Router.builder(books.scheduler)
            .rule(rule)
            .lease(lease)
            .timeout(ofSeconds(5))
            .listener(news::add)
            .build();
    sites.values().forEach(site -> join(site, 1));
  }

  void join(Site site, double weight) {
    router.join(site.id, site::send, weight);
  }

  @CanIgnoreReturnValue
  Site add(String id, int machines, long cpus) {
    return add(
        id,
        IntStream.range(0, machines)
            .mapToObj(i -> Machine.of(id + i, Resources.ofUnits(cpus, 0)))
            .toList());
  }

  @CanIgnoreReturnValue
  Site add(String id, List<Machine> machines) {
    Site site = new Site(id, machines);
    sites.put(id, site);
    join(site, 1);
    pass(Duration.ZERO);
    return site;
  }

  void submit(List<Work> work) {
    router.submit(work).ifPresent(Rejection::raise);
  }

  /**
   * The cell in which each piece of work runs, among those that are up. It fails if one runs in
   * two.
   */
  Map<String, String> running() {
    Map<String, String> where = new TreeMap<>();
    for (Site site : sites.values()) {
      for (Container each : site.down ? List.<Container>of() : site.running()) {
        assertThat(where.put(each.name(), site.id))
            .as("the other cell of %s, beside %s", each.name(), site.id)
            .isNull();
      }
    }
    return where;
  }

  /** How many run in each cell, by their ids. */
  List<Integer> counts() {
    return sites.values().stream().map(site -> site.running().size()).toList();
  }

  void pass(Duration time) {
    Instant end = now.plus(time);
    for (int steps = 0; ; steps++) {
      assertThat(steps).as("steps").isLessThan(100_000);
      List<Site> up = sites.values().stream().filter(site -> !site.down).toList();
      up.stream()
          .filter(site -> site.cell.nextWake().filter(wake -> !wake.isAfter(now)).isPresent())
          .forEach(site -> site.cell.schedule());
      while (!messages.isEmpty() && !messages.firstKey().isAfter(now)) {
        messages.pollFirstEntry().getValue().forEach(Runnable::run);
      }
      router.route();
      afterEachStep.run();
      Instant next =
          Stream.concat(
                  Stream.of(
                      router.nextWake(), Optional.ofNullable(messages.ceilingKey(Instant.MIN))),
                  up.stream().map(site -> site.cell.nextWake()))
              .flatMap(Optional::stream)
              .min(Comparator.naturalOrder())
              .orElse(Instant.MAX);
      if (next.isAfter(end)) {
        now = end;
        return;
      }
      now = Comparators.max(now, next);
    }
  }

  @Override
  public void close() {
    books.close();
    sites.values().forEach(site -> site.durable.close());
  }
}
