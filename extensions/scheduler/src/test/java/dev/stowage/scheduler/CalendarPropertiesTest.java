package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.PROMISE_BROKEN;
import static dev.stowage.scheduler.Event.Kind.WINDOW_BROKEN;
import static dev.stowage.scheduler.Host.at;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.limited;
import static dev.stowage.scheduler.Host.queue;
import static dev.stowage.scheduler.Host.specs;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CalendarPropertiesTest {
  private static final int SEEDS = 5 * Integer.getInteger("stowage.scale", 1);

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  /**
   * In the further ones a claim or a hold meets a firm booking, or a ceiling is held for a job that
   * no machine can be held for.
   */
  static IntStream mixedSeeds() {
    return IntStream.concat(
        seeds().map(RandomWorld::someWithLimits), IntStream.of(45, 48, 73, 81, 279, 648));
  }

  private static Work withLimit(Work work, long millis) {
    return work.toBuilder(work.request()).timeLimit(ofMillis(millis)).build();
  }

  /**
   * The earliest that some CPUs are free on any one machine, if all that runs takes its whole
   * limit.
   */
  private static long shadowTime(TimedHistory history, List<Machine> machines, long milliCpu) {
    long earliest = Long.MAX_VALUE;
    for (Machine machine : machines) {
      TreeMap<Long, Long> freed =
          new TreeMap<>(Map.of(history.host.millis(), machine.capacity().milliCpu()));
      history.running.forEach(
          (name, since) -> {
            Work work = history.host.status(name).work();
            if (history.host.where(name).equals(machine.id())) {
              freed.merge(history.host.millis(), -work.request().resources().milliCpu(), Long::sum);
              freed.merge(
                  since + work.timeLimit().orElseThrow().toMillis(),
                  work.request().resources().milliCpu(),
                  Long::sum);
            }
          });
      long free = 0;
      for (Map.Entry<Long, Long> step : freed.entrySet()) {
        free += step.getValue();
        earliest = free >= milliCpu ? Math.min(earliest, step.getKey()) : earliest;
      }
    }
    return earliest;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void backfillNeverDelaysTheFirstInLineAndLeavesNoRoomThatItCouldUse(int seed) {
    Random random = new Random(seed * 31L);
    List<Machine> machines =
        IntStream.range(0, 1 + seed % 3).mapToObj(i -> cpus("m" + i, 16)).toList();
    TimedHistory history = new TimedHistory(new Host(machines.toArray(Machine[]::new)));
    for (int i = 0; i < 80; i++) {
      int limit = 10 + random.nextInt(3000);
      history.submit(
          new TimedHistory.Arrival(
              1000L * i * 200 / machines.size(),
              List.of(
                  limited("j" + i, 1 + random.nextInt(random.nextBoolean() ? 4 : 16), limit)
                      .build()),
              1000L * (1 + random.nextInt(limit))));
    }
    Map<String, Long> owed = new HashMap<>();
    history.afterEachInstant =
        () -> {
          List<Work> waiting =
              history.work().filter(work -> !history.firstStarts.containsKey(work.name())).toList();
          if (waiting.isEmpty()) {
            return;
          }
          long shadow =
              shadowTime(history, machines, waiting.get(0).request().resources().milliCpu());
          owed.merge(waiting.get(0).name(), shadow, Math::min);
          for (Work work :
              machines.size() == 1 ? waiting.subList(1, waiting.size()) : List.<Work>of()) {
            long cpu = work.request().resources().milliCpu();
            boolean harmless =
                history.host.millis() + work.timeLimit().orElseThrow().toMillis() <= shadow
                    || shadowTime(
                            history,
                            machines,
                            cpu + waiting.get(0).request().resources().milliCpu())
                        <= shadow;
            assertThat(harmless && shadowTime(history, machines, cpu) == history.host.millis())
                .as("%s could start at %s", work, history.host.millis())
                .isFalse();
          }
        };
    history.play();
    assertThat(owed)
        .isNotEmpty()
        .allSatisfy(
            (name, shadow) ->
                assertThat(history.firstStarts.get(name)).as(name).isLessThanOrEqualTo(shadow));
    assertThat(history.finishes).hasSize(80);
  }

  /** Nested queues with ceilings, gangs, constraints, deadlines and windows. */
  private static final class Mixed {
    final Random random;
    final RandomWorld world;
    final TimedHistory history;
    final Map<String, Window> windows = new HashMap<>();

    Mixed(int seed, boolean limitsAreTrue) {
      random = new Random(seed * 104_729L);
      world = new RandomWorld(random, seed >= RandomWorld.WITH_LIMITS);
      history =
          new TimedHistory(
              new Host(
                  options ->
                      options
                          .queues(world.queues())
                          .preemption(seed % 4 > 0)
                          .preemptionRate(100)
                          .gracePeriod(ofSeconds(seed % 5 == 1 ? 0 : 30))
                          .policy(seed % 3 == 0 ? "most-free-cpu" : "binpack"),
                  world.machines.toArray(Machine[]::new)));
      RandomWorld.APPLICATIONS.forEach(
          each -> assertThat(history.host.scheduler.register(each, event -> {})).isEmpty());
      IntStream.range(0, 70).forEach(i -> addJob(1000L * i * (5 + seed % 40), limitsAreTrue));
      IntStream.range(0, 4).forEach(this::addWindow);
    }

    void addJob(long time, boolean limitsAreTrue) {
      long limit = 1000L * (10 + random.nextInt(400));
      long duration =
          !limitsAreTrue && random.nextInt(6) == 0
              ? 3 * limit
              : random.nextBoolean() ? limit : 1 + random.nextInt((int) limit);
      long deadline = random.nextInt(3) == 0 ? time + limit * (1 + random.nextInt(5)) : -1;
      List<Work> job =
          world.job().stream()
              .map(
                  work -> {
                    Work limited =
                        work.timeLimit().isPresent() || deadline > 0
                            ? withLimit(work, limit)
                            : work;
                    return deadline < 0 || work.master()
                        ? limited
                        : limited.toBuilder(work.request())
                            .deadline(Instant.ofEpochMilli(deadline))
                            .build();
                  })
              .toList();
      history.submit(new TimedHistory.Arrival(time, job, duration));
    }

    void addWindow(int number) {
      long asked = number < 2 ? 0 : 1000L * random.nextInt(600);
      long start = asked + 1000L * random.nextInt(1500);
      long length = 1000L * (60 + random.nextInt(600));
      Request.Builder container =
          Request.builder("w" + number, Resources.ofUnits(1 + random.nextInt(4), 2));
      Window window =
          Window.of(
              (number == 1 ? container.gpus(GpuRequest.whole(1)) : container).build(),
              1 + random.nextInt(3),
              RandomWorld.LEAVES.get(random.nextInt(4)),
              Instant.ofEpochMilli(start),
              Instant.ofEpochMilli(start + length));
      history.at(
          asked,
          () -> {
            if (history.host.scheduler.reserve(window).isEmpty()) {
              windows.put(window.name(), window);
            }
          });
      for (Work work :
          Work.builder(window.container()).window(window.name()).build().copies(window.count())) {
        history.submit(
            new TimedHistory.Arrival(
                asked + random.nextInt((int) (start + length - asked)),
                List.of(work),
                1 + random.nextInt((int) (2 * length))));
      }
    }

    Stream<Work> late() {
      return history
          .work()
          .filter(
              work ->
                  work.deadline()
                      .filter(
                          deadline ->
                              history.finishes.getOrDefault(work.name(), Long.MAX_VALUE)
                                  > deadline.toEpochMilli())
                      .isPresent());
    }

    void checkAllThatCanRunHas() {
      new Invariants(
              history.host,
              history.work().collect(toMap(Work::name, work -> work)),
              world.machines,
              Duration.ZERO,
              0)
          .checkAllThatCanRunHas();
      assertThat(history.host.scheduler.calendar()).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("mixedSeeds")
  void withTrueLimitsEveryPromiseAndWindowIsKeptAndAllThatCanRunDoes(int seed) {
    Mixed mixed = new Mixed(seed, true);
    TimedHistory history = mixed.history;
    Invariants invariants =
        new Invariants(history.host, Map.of(), mixed.world.machines, Duration.ZERO, 0);
    LongStream.range(0, 20).forEach(i -> history.at(100_500 * i, invariants::checkState));
    history.play();
    assertThat(history.host.subjects(PROMISE_BROKEN)).isEmpty();
    assertThat(history.host.subjects(WINDOW_BROKEN)).isEmpty();
    assertThat(mixed.late()).isEmpty();
    history
        .work()
        .filter(work -> work.window().isPresent())
        .forEach(
            work ->
                assertThat(history.firstStarts.get(work.name()))
                    .as(work.name())
                    .isEqualTo(
                        Math.max(
                            history.accepted.get(work.name()).time(),
                            mixed
                                .windows
                                .get(work.window().orElseThrow())
                                .start()
                                .toEpochMilli())));
    mixed.checkAllThatCanRunHas();
  }

  @ParameterizedTest
  @MethodSource("mixedSeeds")
  void withLostMachinesAndFalseLimitsTheHostIsToldOfEachPromiseThatIsNotKept(int seed) {
    Mixed mixed = new Mixed(seed, false);
    TimedHistory history = mixed.history;
    for (Machine machine : mixed.world.machines) {
      long lost = 1000L * mixed.random.nextInt(3000);
      history.at(lost, () -> history.host.cluster.dropMachine(machine.id()));
      history.at(
          lost + 1000L * mixed.random.nextInt(600), () -> history.host.cluster.addMachine(machine));
    }
    history.play();
    assertThat(
            mixed
                .late()
                .filter(
                    work ->
                        history.accepted.get(work.name()).duration()
                            <= work.timeLimit().orElseThrow().toMillis())
                .map(Work::name))
        .isSubsetOf(history.host.subjects(PROMISE_BROKEN));
    mixed.checkAllThatCanRunHas();
  }

  @Test
  @Tag("slow")
  void askingChangesNothingAndTheSeedsMeetEveryKindOfBooking() {
    Set<String> seen = new HashSet<>();
    for (int seed = 0; seed < 3; seed++) {
      TimedHistory quiet = new Mixed(seed, false).history;
      TimedHistory asked = new Mixed(seed, false).history;
      asked.afterEachInstant =
          () -> {
            asked
                .work()
                .flatMap(
                    work ->
                        asked
                            .host
                            .scheduler
                            .status(work.name())
                            .flatMap(WorkStatus::waiting)
                            .stream())
                .forEach(wait -> seen.add(wait.expectedStartCode()));
            asked.host.scheduler.calendar().forEach(entry -> seen.add(entry.kind().name()));
          };
      quiet.play();
      asked.play();
      assertThat(asked.host.events).isEqualTo(quiet.host.events);
    }
    assertThat(seen)
        .contains(
            "HOLD", "CEILING_HOLD", "PROMISE", "WINDOW", "booked", "estimated", "no-known-end");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aLargeJobDoesNotWaitForTheEndOfAStream(int seed) {
    Random random = new Random(seed * 17L);
    QueueSpec.Order order = List.of(QueueSpec.Order.values()).get(seed % 4);
    boolean limits = seed % 5 > 0 || order == QueueSpec.Order.SHORTEST_FIRST;
    QueueSpec.Builder leaf =
        queue("x").order(order).ceiling(random.nextInt(3) == 0 ? cpuQuota(8) : Quota.NONE);
    QueueSpec.Builder parent =
        queue("p")
            .ceiling(random.nextBoolean() ? cpuQuota(8 + random.nextInt(3)) : Quota.NONE)
            .child(leaf.build())
            .child(queue("y").build());
    boolean preemption = random.nextBoolean();
    TimedHistory history =
        new TimedHistory(
            new Host(
                options -> options.queues(specs(List.of(parent))).preemption(preemption),
                cpus("m1", 8),
                cpus("m2", 4)));
    history.submit(
        new TimedHistory.Arrival(
            200_500, List.of(limited("large", 8, 100).queue("x").build()), 100_000));
    for (int i = 0; i < 400; i++) {
      Work.Builder small =
          cpu("s" + i, 1 + random.nextInt(2))
              .queue(seed % 3 == 0 || (seed % 3 == 1 && random.nextBoolean()) ? "x" : "y");
      if (limits) {
        small.timeLimit(ofSeconds(90));
      }
      history.submit(
          new TimedHistory.Arrival(
              20_000L * i,
              List.of((limits && i % 7 == 0 ? small.deadline(at(20L * i + 400)) : small).build()),
              1000L * (70 + random.nextInt(21))));
    }
    history.play();
    // By the shortest first it is old after 3,000 s, and by size it counts as 600 s later.
    assertThat(history.firstStarts.get("large"))
        .isLessThan(order == QueueSpec.Order.SHORTEST_FIRST ? 3_600_000 : 1_200_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void underOverloadThreeQuartersOfTheDeadlinesArePromisedAndAllAreKept(int seed) {
    Random random = new Random(seed);
    TimedHistory history =
        new TimedHistory(
            new Host(
                IntStream.range(0, 2 << seed)
                    .mapToObj(i -> cpus("m" + i, 16))
                    .toArray(Machine[]::new)));
    int asked = 0;
    for (int i = 0; i < 600; i++) {
      // The work comes one and a half times as fast as the machines can do it.
      long time = i * 1000L * 1395 * 9 / 2 / 24 / (2 << seed);
      int limit = 120 + random.nextInt(3480);
      Work.Builder work = limited("j" + i, 1 + random.nextInt(8), limit);
      if (i % 3 == 0) {
        work.deadline(
            Instant.ofEpochMilli(time + (long) (limit * (2000 + 2000 * random.nextDouble()))));
        asked++;
      }
      history.submit(
          new TimedHistory.Arrival(
              time, List.of(work.build()), limit * (500L + random.nextInt(501))));
    }
    history.play();

    assertThat(history.rejections)
        .hasSizeLessThanOrEqualTo(asked / 4)
        .allMatch(rejection -> rejection.earliestFinish().isPresent());
    assertThat(history.finishes).hasSize(600 - history.rejections.size());
    history
        .work()
        .forEach(
            work ->
                work.deadline()
                    .ifPresent(
                        deadline ->
                            assertThat(history.finishes.get(work.name()))
                                .isLessThanOrEqualTo(deadline.toEpochMilli())));
  }
}
