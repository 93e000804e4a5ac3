package dev.stowage.store;

import static com.google.common.base.Preconditions.checkState;
import static dev.stowage.store.Fixtures.machine;
import static dev.stowage.store.Fixtures.work;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A process that leads a store, and starts and ends work without pause. It prints what has been
 * acknowledged.
 */
final class Leader implements AutoCloseable {
  final Process process;
  private final Path log;

  Leader(String database, Path folder) throws IOException {
    log = Files.createTempFile(folder, "leader", ".log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // Or JDK 24 and later would write a warning into the log.
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.sqlite.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Leader.class.getName(),
                database)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  public static void main(String[] arguments) throws InterruptedException {
    Store.Builder builder =
        Store.builder(arguments[0])
            .machines(IntStream.range(0, 10).mapToObj(i -> machine("m" + i, 8)).toList())
            .scheduler(
                InstantSource.system(),
                options ->
                    options
                        .holds(false)
                        .listener(
                            event ->
                                say(
                                    event.kind()
                                        + " "
                                        + event.subject()
                                        + " "
                                        + event.container().map(Container::machineId).orElse(""))))
            .lease(Duration.ofSeconds(2))
            .standBy(Duration.ofDays(1));
    while (true) {
      say("standing by");
      try (Store store = builder.open()) {
        say("leading " + store.epoch());
        lead(store);
      } catch (StoreException e) {
        say("ended " + e.kind() + " " + e.getMessage());
        Thread.sleep(300);
      }
    }
  }

  private static void lead(Store store) {
    Random random = new Random(store.epoch());
    Scheduler scheduler = store.scheduler();
    for (int i = 0; ; i++) {
      if (scheduler.figures().queues().get(0).waiting() < 10) {
        Work work = work(store.epoch() + "." + i, 1 + random.nextInt(4));
        checkState(scheduler.submit(work).isEmpty());
        say("SUBMITTED " + work.name());
      } else {
        List<Container> running = store.cluster().snapshot().containers();
        running.stream()
            .skip(random.nextInt(Math.max(1, running.size())))
            .findFirst()
            .ifPresent(
                each -> {
                  say("FINISHING " + each.name());
                  scheduler.finish(ContainerId.of(each));
                });
      }
      scheduler.schedule();
    }
  }

  /** In one write, so that a kill leaves no half line. */
  private static void say(String line) {
    System.out.print(line + "\n");
  }

  List<String> lines() {
    try {
      return Files.readAllLines(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> said(String start) {
    return lines().stream().filter(line -> line.startsWith(start)).toList();
  }

  void awaitMore(String start, int count) throws InterruptedException {
    int wanted = said(start).size() + count;
    for (int i = 0; said(start).size() < wanted; i++) {
      assertThat(i)
          .as(() -> "waiting for " + start + " after " + Iterables.getLast(lines(), ""))
          .isLessThan(3000);
      Thread.sleep(20);
    }
  }

  void awaitAny(String start) throws InterruptedException {
    for (int i = 0; said(start).isEmpty(); i++) {
      assertThat(i)
          .as(() -> "waiting for " + start + " after " + Iterables.getLast(lines(), ""))
          .isLessThan(3000);
      Thread.sleep(20);
    }
  }

  void signal(String name) throws IOException, InterruptedException {
    checkState(
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor()
            == 0);
  }

  /** With SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** Checks a store against all that some leaders, now dead, have said. */
  static void assertNothingLostOrCountedTwice(String database, List<Leader> leaders) {
    List<List<String>> said =
        leaders.stream()
            .flatMap(leader -> leader.lines().stream())
            .map(line -> List.of(line.split(" ", -1)))
            .toList();
    Set<String> ending =
        said.stream()
            .filter(words -> words.get(0).equals("FINISHING"))
            .map(words -> words.get(1))
            .collect(Collectors.toSet());
    try (Store store =
        Store.builder(database)
            .scheduler(InstantSource.system(), options -> {})
            .standBy(Duration.ofSeconds(30))
            .open()) {
      Snapshot cluster = store.cluster().snapshot();
      for (List<String> words : said) {
        String name = words.get(1);
        if (words.get(0).equals("FINISHED")) {
          assertThat(store.scheduler().status(name)).as(name).isEmpty();
        } else if (words.get(0).equals("SUBMITTED") && !ending.contains(name)) {
          assertThat(store.scheduler().status(name)).as(name).isPresent();
        } else if (words.get(0).equals("STARTED") && !ending.contains(name)) {
          assertThat(cluster.container(name).map(Container::machineId))
              .as(name)
              .contains(words.get(2));
        }
      }
      assertThat(
              said.stream()
                  .filter(words -> List.of("STARTED", "leading").contains(words.get(0)))
                  .map(words -> words.subList(0, 2)))
          .doesNotHaveDuplicates();
      assertThat(cluster.machines()).noneMatch(MachineStatus::overcommitted);
      assertThat(store.scheduler().figures().queues().get(0).use())
          .isEqualTo(
              cluster.machines().stream()
                  .map(MachineStatus::reserved)
                  .reduce(Resources.NONE, Resources::plus));
    }
  }
}
