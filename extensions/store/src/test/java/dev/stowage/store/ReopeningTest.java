package dev.stowage.store;

import static dev.stowage.store.Fixtures.machine;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.CalendarEntry;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Window;
import dev.stowage.scheduler.Work;
import dev.stowage.testkit.Generators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** A store that is closed and opened now and then, beside an engine in memory that never is. */
class ReopeningTest {
  private static final List<QueueSpec> QUEUES =
      List.of(
          QueueSpec.builder("a").guarantee(Quota.percent(60)).build(),
          QueueSpec.builder("b").guarantee(Quota.percent(40)).order(QueueSpec.Order.FAIR).build());

  private Path folder;
  private long millis;

  @BeforeTry
  void makeFolder() throws IOException {
    folder = Files.createTempDirectory("stowage");
    millis = 0;
  }

  @AfterTry
  void deleteFolder() throws IOException {
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private Store.Builder builder() {
    return Store.builder(folder.resolve("s.db").toString());
  }

  @Provide
  Arbitrary<List<Machine>> machines() {
    return Generators.machines().list().ofMaxSize(8);
  }

  @Provide
  Arbitrary<List<Request>> requests() {
    return Generators.requests().list().ofMaxSize(60);
  }

  @Property(tries = 25, seed = "1")
  void aClusterIsEqualAndDecidesTheSame(
      @ForAll("machines") List<Machine> machines,
      @ForAll("requests") List<Request> requests,
      @ForAll long seed) {
    Random random = new Random(seed);
    Cluster twin = Cluster.of(List.of());
    Store store = builder().open();
    List<Plan> plans =
        new ArrayList<>(
            machines.stream().map(each -> Plan.builder().addMachine(each).build()).toList());
    for (Request request : requests) {
      String policy = List.of("0", "binpack", "random", "kubernetes").get(random.nextInt(4));
      String other = requests.get(random.nextInt(requests.size())).name();
      plans.add(
          (random.nextInt(5) == 0
                  ? Plan.builder().hold(request, policy)
                  : Plan.builder().place(request, policy))
              .build());
      plans.add(
          List.of(
                  Plan.builder().stop(other),
                  Plan.builder().pause(other),
                  Plan.builder().start(other),
                  Plan.builder().confirm(other),
                  Plan.builder().stop(other).remove(other),
                  Plan.builder().dropMachine("m" + random.nextInt(40)),
                  Plan.builder().cordon("m" + random.nextInt(40)))
              .get(random.nextInt(7))
              .build());
    }
    for (Plan plan : plans) {
      assertThat(store.cluster().commit(plan).isAccepted())
          .isEqualTo(twin.commit(plan).isAccepted());
      if (random.nextInt(15) == 0) {
        store.close();
        store = builder().open();
      }
      assertThat(store.cluster().snapshot()).isEqualTo(twin.snapshot());
    }
    store.close();
  }

  /** In 24 a hold is given up, which leaves room for a promised job to start early. */
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.longs().between(24, 23 + 8L * Integer.getInteger("stowage.scale", 1));
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void aSchedulerIsEqualAndDecidesTheSame(@ForAll("seeds") long seed) {
    Random random = new Random(seed);
    InstantSource clock = () -> Instant.ofEpochMilli(millis);
    List<Machine> machines =
        IntStream.range(0, 3).mapToObj(i -> machine("m" + i, 4 + 2 * i)).toList();
    // The rate limit's debt is not stored.
    Consumer<Scheduler.Builder> options = builder -> builder.queues(QUEUES).preemptionRate(1e6);
    Scheduler.Builder plain = Scheduler.builder(Cluster.of(machines), clock);
    options.accept(plain);
    Scheduler twin = plain.build();
    Store.Builder builder = builder().machines(machines).scheduler(clock, options);
    Store store = builder.open();
    for (int step = 0; step < 60; step++) {
      millis += 1000L * random.nextInt(20);
      Function<Scheduler, Object> change = change(random, step, Instant.ofEpochMilli(millis));
      assertThat(change.apply(store.scheduler())).isEqualTo(change.apply(twin));
      for (Scheduler scheduler : List.of(twin, store.scheduler())) {

        // A larger budget counts as a change. A search that failed is repeated after one, or after
        // a restart.
        assertThat(
                scheduler.register(
                    Application.of("idle", "a").withDisruptionBudget(step), event -> {}))
            .isEmpty();
        do {
          scheduler.schedule();
        } while (scheduler.nextWake().filter(wake -> wake.toEpochMilli() <= millis).isPresent());
      }
      List<Object> state = state(store.scheduler(), step);
      assertThat(state).as("after step %s", step).isEqualTo(state(twin, step));
      if (random.nextInt(8) == 0) {
        Snapshot before = store.cluster().snapshot();
        store.close();
        store = builder.open();
        assertThat(store.cluster().snapshot()).isEqualTo(before);
        assertThat(state(store.scheduler(), step))
            .as("opened after step %s", step)
            .isEqualTo(state);
      }
    }
    store.close();
  }

  /** A call, and its answer. */
  private static Function<Scheduler, Object> change(Random random, int step, Instant now) {
    String earlier = "w" + random.nextInt(step + 1) + "-" + random.nextInt(2);
    int kind = random.nextInt(24);
    String window = "window" + random.nextInt(2);
    if (kind >= 22) {
      Instant start = now.plusSeconds(random.nextInt(150));
      Window asked =
          Window.of(
              Fixtures.request(window, 2),
              1 + random.nextInt(3),
              "a",
              start,
              start.plusSeconds(100));
      return scheduler -> scheduler.reserve(asked);
    }
    if (kind >= 20) {
      Work.Builder work = Work.builder(Fixtures.request("w" + step + "-0", 2));
      Work timed =
          (kind == 20
                  ? work.window(window)
                  : work.queue("a")
                      .timeLimit(Duration.ofSeconds(50))
                      .deadline(now.plusSeconds(300)))
              .build();
      return scheduler -> scheduler.submit(timed);
    }
    if (kind < 10) {
      Work.Builder work =
          Work.builder(Fixtures.request("w" + step, 1 + random.nextInt(5)))
              .priority(random.nextInt(3))
              .queue(random.nextBoolean() ? "a" : "b");
      if (kind < 2) {
        work.gang("g" + step, 2);
      } else if (kind < 5) {
        work.timeLimit(Duration.ofSeconds(10 + random.nextInt(100)));
      } else if (kind == 5) {
        work.queue("b").application("app");
      }
      List<Work> copies = work.build().copies(1 + random.nextInt(2));
      return scheduler -> scheduler.submit(copies);
    }
    String machine = "m" + random.nextInt(3);
    int budget = random.nextInt(3);
    int skipped = random.nextInt(4);
    return switch (kind) {
      case 10 ->
          scheduler ->
              scheduler.register(
                  Application.of("app", "b").withDisruptionBudget(budget), event -> {});
      case 11 ->
          scheduler ->
              scheduler
                  .cluster()
                  .commit(
                      Plan.builder().dropMachine(machine).addMachine(machine(machine, 6)).build())
                  .isAccepted();
      case 12, 13 -> scheduler -> scheduler.cancel(earlier);
      default ->
          scheduler ->
              scheduler.cluster().snapshot().containers().stream()
                  .filter(each -> each.state() == ContainerState.RUNNING)
                  .skip(skipped)
                  .findFirst()
                  .map(each -> scheduler.finish(ContainerId.of(each)));
    };
  }

  /** Without incarnations, of which a hold that is planned afresh uses up more. */
  private static List<Object> state(Scheduler scheduler, int steps) {
    List<Object> state = new ArrayList<>();
    state.add(
        scheduler.calendar().stream()
            .filter(entry -> entry.kind().compareTo(CalendarEntry.Kind.PROMISE) >= 0)
            .collect(toSet()));
    IntStream.range(0, 2 * steps + 2)
        .mapToObj(i -> scheduler.status("w" + i / 2 + "-" + i % 2))
        .flatMap(Optional::stream)
        .forEach(
            status ->
                state.add(
                    List.of(
                        status.work(),
                        status.queue(),
                        status.container().map(Container::machineId),
                        status.evictionTime(),
                        status.disruptionsAllowed(),
                        status.waiting().map(wait -> wait.position() + " since " + wait.since()))));
    scheduler
        .figures()
        .queues()
        .forEach(
            queue ->
                state.add(List.of(queue.path(), queue.use(), queue.guarantee(), queue.waiting())));
    return state;
  }
}
